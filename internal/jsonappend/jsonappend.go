// Package jsonappend writes the parts of a JSON text, for states and views,
// which are made too often for encoding/json.
package jsonappend

import (
	"encoding/json"
	"strconv"
)

// Int appends a number.
func Int(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }

// Text appends a string, escaped where JSON needs it.
func Text(dst []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string always marshals
			return append(dst, quoted...)
		}
	}
	return append(append(append(dst, '"'), text...), '"')
}

// Raw appends a value that is JSON already, or null for an empty one.
func Raw(dst []byte, value json.RawMessage) []byte {
	if len(value) == 0 {
		return append(dst, "null"...)
	}
	return append(dst, value...)
}

// List appends an array, which is empty for a nil list.
func List[T any](dst []byte, list []T, item func([]byte, T) []byte) []byte {
	dst = append(dst, '[')
	for i, v := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = item(dst, v)
	}
	return append(dst, ']')
}

// ListOrNull is [List], but appends null for a nil list, as encoding/json does.
func ListOrNull[T any](dst []byte, list []T, item func([]byte, T) []byte) []byte {
	if list == nil {
		return append(dst, "null"...)
	}
	return List(dst, list, item)
}
