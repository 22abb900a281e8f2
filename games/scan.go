package games

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"
)

// A cursor walks the members of a JSON object, or the items of an array,
// without allocating. On text that is not valid JSON it ends, but may misread.
type cursor []byte

// enter returns a cursor inside raw, if raw begins with the given bracket.
func enter(raw []byte, bracket byte) (cursor, bool) {
	raw = bytes.TrimSpace(raw)
	if len(raw) < 2 || raw[0] != bracket {
		return nil, false
	}
	return raw[1 : len(raw)-1], true
}

// next returns the next key or value as it was written, or nothing at the end.
func (c *cursor) next() []byte {
	text, depth, quoted := *c, 0, false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case quoted:
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		case depth == 0 && (b == ',' || b == ':'):
			*c = text[i+1:]
			return bytes.TrimSpace(text[:i])
		}
	}
	*c = nil
	return bytes.TrimSpace(text)
}

// unquote returns the text of a JSON string, which may be a part of raw.
func unquote(raw []byte) ([]byte, bool) {
	if len(raw) < 2 || raw[0] != '"' {
		return nil, false
	}
	if bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) {
		return raw[1 : len(raw)-1], true
	}
	var text string
	err := json.Unmarshal(raw, &text)
	return []byte(text), err == nil
}

func isNull(raw []byte) bool { return string(raw) == "null" }

const optionsName = "the options"

// optionsObject returns a room's options as a valid JSON object.
func optionsObject(raw []byte) ([]byte, error) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || isNull(raw) {
		return []byte("{}"), nil
	}
	if raw[0] != '{' || !json.Valid(raw) {
		return nil, errors.New(optionsName + " must be an object")
	}
	return raw, nil
}
