package socketio

import "strings"

// A scanner checks JSON and finds where its values end, in one pass and with
// a limit on depth, which encoding/json does not offer. FuzzScanner holds it to
// what json.Valid accepts.
type scanner struct {
	text []byte
	pos  int
}

// peek skips space and returns the next byte, or zero at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.text); s.pos++ {
		if c := s.text[s.pos]; c != ' ' && c != '\t' && c != '\n' && c != '\r' {
			return c
		}
	}
	return 0
}

func (s *scanner) atEnd() bool {
	s.peek()
	return s.pos == len(s.text)
}

// take skips space and then c, if c comes next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.pos++
	return true
}

// oneOf skips the very next byte, if it is in set.
func (s *scanner) oneOf(set string) bool {
	if s.pos == len(s.text) || strings.IndexByte(set, s.text[s.pos]) < 0 {
		return false
	}
	s.pos++
	return true
}

// value skips and returns one value, in which containers may nest depth deep.
func (s *scanner) value(depth int) ([]byte, error) {
	first := s.peek()
	start, ok := s.pos, true
	switch first {
	case '[', '{':
		if err := s.container(first, depth); err != nil {
			return nil, err
		}
	case '"':
		ok = s.quoted()
	case 't':
		ok = s.word("true")
	case 'f':
		ok = s.word("false")
	case 'n':
		ok = s.word("null")
	default:
		ok = s.number()
	}
	if !ok {
		return nil, errJSON
	}
	return s.text[start:s.pos:s.pos], nil
}

func (s *scanner) container(opening byte, depth int) error {
	if depth == 0 {
		return errDepth
	}
	closing := byte(']')
	if opening == '{' {
		closing = '}'
	}
	s.pos++
	for first := true; !s.take(closing); first = false {
		if !first && !s.take(',') {
			return errJSON
		}
		if opening == '{' && (!s.quoted() || !s.take(':')) {
			return errJSON
		}
		if _, err := s.value(depth - 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) quoted() bool {
	if !s.take('"') {
		return false
	}
	for s.pos < len(s.text) {
		c := s.text[s.pos]
		s.pos++
		if c == '"' {
			return true
		}
		if c < ' ' || (c == '\\' && !s.escape()) {
			return false
		}
	}
	return false
}

func (s *scanner) escape() bool {
	if !s.oneOf("u") {
		return s.oneOf(`"\/bfnrt`)
	}
	for range 4 {
		if !s.oneOf("0123456789abcdefABCDEF") {
			return false
		}
	}
	return true
}

func (s *scanner) word(word string) bool {
	end := s.pos + len(word)
	if end > len(s.text) || string(s.text[s.pos:end]) != word {
		return false
	}
	s.pos = end
	return true
}

func (s *scanner) number() bool {
	s.oneOf("-")
	if !s.oneOf("0") && !s.digits() {
		return false
	}
	if s.oneOf(".") && !s.digits() {
		return false
	}
	if s.oneOf("eE") {
		s.oneOf("+-")
		return s.digits()
	}
	return true
}

func (s *scanner) digits() bool {
	start := s.pos
	s.pos = skipDigits(s.text, start)
	return s.pos > start
}

func skipDigits(text []byte, pos int) int {
	for pos < len(text) && isDigit(text[pos]) {
		pos++
	}
	return pos
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
