package tictactoe

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/parlor/parlor/internal/jsonappend"
)

// With rules this cheap, encoding/json would be most of a move, so the state
// and the view are written without it. BenchmarkEncoding shows the gain.

// AppendBinary writes the size, the winning length and the opener in a byte
// each, then every cell played as a varint.
func (s *state) AppendBinary(dst []byte) ([]byte, error) {
	dst = append(dst, byte(s.Size), byte(s.WinLength), byte(s.Opener))
	for _, cell := range s.Played {
		dst = binary.AppendUvarint(dst, uint64(cell))
	}
	return dst, nil
}

var errDamaged = errors.New("the board is damaged")

func (s *state) UnmarshalBinary(data []byte) error {
	if len(data) < 3 {
		return errDamaged
	}
	s.Size, s.WinLength, s.Opener = int(data[0]), int(data[1]), int(data[2])
	if s.Size > maxSize || s.WinLength < 3 || s.WinLength > s.Size || s.Opener > 1 {
		return errDamaged
	}
	for data = data[3:]; len(data) > 0; {
		cell, n := binary.Uvarint(data)
		if n <= 0 || cell >= uint64(s.Size*s.Size) || slices.Contains(s.Played, int(cell)) {
			return errDamaged
		}
		s.Played, data = append(s.Played, int(cell)), data[n:]
	}
	s.Line = s.winningLine()
	return nil
}

func (v view) appendJSON(dst []byte) []byte {
	dst = slices.Grow(dst, 80+5*len(v.Board)+4*len(v.Line))
	dst = jsonappend.Int(append(dst, `{"size":`...), v.Size)
	dst = jsonappend.Int(append(dst, `,"winLength":`...), v.WinLength)
	dst = jsonappend.ListOrNull(append(dst, `,"board":`...), v.Board, appendMark)
	dst = jsonappend.ListOrNull(append(dst, `,"marks":`...), v.Marks[:], appendMark)
	dst = jsonappend.ListOrNull(append(dst, `,"line":`...), v.Line, jsonappend.Int)
	if v.Last == nil {
		return append(dst, `,"last":null}`...)
	}
	return append(jsonappend.Int(append(dst, `,"last":`...), *v.Last), '}')
}

func appendMark(dst []byte, m mark) []byte {
	switch m {
	case x:
		return append(dst, `"X"`...)
	case o:
		return append(dst, `"O"`...)
	default:
		return append(dst, "null"...)
	}
}

func (m *mark) UnmarshalJSON(text []byte) error {
	switch string(text) {
	case `"X"`:
		*m = x
	case `"O"`:
		*m = o
	}
	return nil
}
