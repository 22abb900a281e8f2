// Package fastjson appends the parts of a view, for games whose views are made
// too often for encoding/json. It escapes nothing, so it is not for users' text.
package fastjson

import "strconv"

// List appends an array, or null for a nil list.
func List[T any](dst []byte, list []T, item func([]byte, T) []byte) []byte {
	if list == nil {
		return append(dst, "null"...)
	}
	dst = append(dst, '[')
	for i, v := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = item(dst, v)
	}
	return append(dst, ']')
}

// Int appends a number.
func Int(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }

// Letters appends a string that is known to hold only letters.
func Letters(dst []byte, s string) []byte { return append(append(append(dst, '"'), s...), '"') }
