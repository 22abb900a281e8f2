package jsonscan

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"
)

// maxDepth is that of encoding/json, so whatever it calls valid can be walked.
const maxDepth = 10000

// Members yields the name, unquoted, and the value of each member of an object.
// It stops where the text stops being one.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		s := New(object)
		for more := s.Take('{'); more; more = s.Take(',') {
			if name, value, ok := s.member(); !ok || !yield(name, value) {
				return
			}
		}
	}
}

func (s *Scanner) member() (name, value []byte, ok bool) {
	s.Peek()
	start := s.pos
	if !s.quoted() {
		return nil, nil, false
	}
	name, ok = Unquote(s.text[start:s.pos])
	if !ok || !s.Take(':') {
		return nil, nil, false
	}
	value, err := s.Value(maxDepth)
	return name, value, err == nil
}

// Items yields each item of an array. It stops where the text stops being one.
func Items(array []byte) iter.Seq[[]byte] {
	return func(yield func(item []byte) bool) {
		s := New(array)
		for more := s.Take('['); more; more = s.Take(',') {
			if item, err := s.Value(maxDepth); err != nil || !yield(item) {
				return
			}
		}
	}
}

// Unquote returns the text of a valid JSON value, if that is a string. The text
// may be a part of value.
func Unquote(value []byte) (text []byte, ok bool) {
	if len(value) < 2 || value[0] != '"' {
		return nil, false
	}
	if text = value[1 : len(value)-1]; bytes.IndexByte(text, '\\') < 0 && utf8.Valid(text) {
		return text, true
	}
	var decoded string
	err := json.Unmarshal(value, &decoded)
	return []byte(decoded), err == nil
}

// IsNull reports whether a value is null.
func IsNull(value []byte) bool { return string(value) == "null" }
