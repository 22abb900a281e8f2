// Package jsonscan finds the parts of a JSON text without copying them. It is
// for the path of a move, where encoding/json would cost as much as the rules.
// Its fuzz test holds it to what encoding/json accepts and finds.
package jsonscan

import (
	"errors"
	"strings"
)

// The errors of [Scanner.Value] quote nothing of the text, which may hold a secret.
var (
	ErrSyntax = errors.New("invalid JSON")
	ErrDepth  = errors.New("JSON nested too deep")
)

// A Scanner checks JSON and finds where its values end, in one pass and with
// a limit on depth.
type Scanner struct {
	text []byte
	pos  int
}

// New returns a scanner at the start of text.
func New(text []byte) Scanner { return Scanner{text: text} }

// Peek skips space and returns the next byte, or zero at the end.
func (s *Scanner) Peek() byte {
	for ; s.pos < len(s.text); s.pos++ {
		if c := s.text[s.pos]; c > ' ' || c != ' ' && c != '\t' && c != '\n' && c != '\r' {
			return c
		}
	}
	return 0
}

// AtEnd reports whether only space is left.
func (s *Scanner) AtEnd() bool {
	s.Peek()
	return s.pos == len(s.text)
}

// Take skips space and then c, if c comes next.
func (s *Scanner) Take(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.pos++
	return true
}

// literal skips space and then word, if word comes next.
func (s *Scanner) literal(word string) bool {
	s.Peek()
	end := s.pos + len(word)
	if end > len(s.text) || string(s.text[s.pos:end]) != word {
		return false
	}
	s.pos = end
	return true
}

// Value skips and returns one value, in which containers may nest depth deep.
func (s *Scanner) Value(depth int) ([]byte, error) {
	first := s.Peek()
	start, ok := s.pos, true
	switch first {
	case '[', '{':
		if err := s.container(first, depth); err != nil {
			return nil, err
		}
	case '"':
		ok = s.quoted()
	case 't':
		ok = s.literal("true")
	case 'f':
		ok = s.literal("false")
	case 'n':
		ok = s.literal("null")
	default:
		ok = s.number()
	}
	if !ok {
		return nil, ErrSyntax
	}
	return s.text[start:s.pos:s.pos], nil
}

func (s *Scanner) container(opening byte, depth int) error {
	if depth == 0 {
		return ErrDepth
	}
	closing := byte(']')
	if opening == '{' {
		closing = '}'
	}
	s.pos++
	for first := true; !s.Take(closing); first = false {
		if !first && !s.Take(',') {
			return ErrSyntax
		}
		if opening == '{' && (!s.quoted() || !s.Take(':')) {
			return ErrSyntax
		}
		if _, err := s.Value(depth - 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scanner) quoted() bool {
	if !s.Take('"') {
		return false
	}
	for {
		rest, plain := s.text[s.pos:], 0
		for plain < len(rest) && rest[plain] >= ' ' && rest[plain] != '"' && rest[plain] != '\\' {
			plain++
		}
		if s.pos += plain; s.skip('"') {
			return true
		}
		if !s.skip('\\') || !s.escape() {
			return false
		}
	}
}

func (s *Scanner) escape() bool {
	if !s.skip('u') {
		return s.skipOneOf(`"\/bfnrt`)
	}
	for range 4 {
		if !s.skipOneOf("0123456789abcdefABCDEF") {
			return false
		}
	}
	return true
}

func (s *Scanner) number() bool {
	s.skip('-')
	if !s.skip('0') && !s.digits() {
		return false
	}
	if s.skip('.') && !s.digits() {
		return false
	}
	if s.skip('e') || s.skip('E') {
		s.skipOneOf("+-")
		return s.digits()
	}
	return true
}

func (s *Scanner) digits() bool {
	start := s.pos
	for s.pos < len(s.text) && '0' <= s.text[s.pos] && s.text[s.pos] <= '9' {
		s.pos++
	}
	return s.pos > start
}

// skip skips the very next byte, if it is c.
func (s *Scanner) skip(c byte) bool {
	if s.pos == len(s.text) || s.text[s.pos] != c {
		return false
	}
	s.pos++
	return true
}

func (s *Scanner) skipOneOf(set string) bool {
	if s.pos == len(s.text) || strings.IndexByte(set, s.text[s.pos]) < 0 {
		return false
	}
	s.pos++
	return true
}
