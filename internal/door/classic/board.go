package classic

import (
	"bytes"
	"encoding/binary"

	"github.com/parlor/parlor/internal/jsonscan"
)

const (
	minSize, maxSize = 3, 25
	maxCells         = maxSize * maxSize
	// maxBoardBytes leaves the largest board room for any sensible spacing.
	maxBoardBytes = 16 << 10
	marks         = "XO" // by seat, and by turn: seat 0 always opens
)

// A board is its cells, row by row: 'X', 'O' or 0.
type board []byte

// parseBoard reads a flat array of cells, or an array of equal rows, from valid JSON.
func parseBoard(text []byte) (b board, ok bool) {
	s := jsonscan.New(text)
	if len(text) > maxBoardBytes || !s.Take('[') {
		return nil, false
	}
	b = make(board, 0, len(text)/3)
	if s.Peek() != '[' {
		return b.appendCells(&s)
	}
	var rows, width int
	for s.Take('[') {
		b, ok = b.appendCells(&s)
		rows++
		if rows == 1 {
			width = len(b)
		}
		if !ok || len(b) != rows*width {
			return nil, false
		}
		s.Take(',')
	}
	return b, s.Take(']') && rows == width
}

// appendCells reads the rest of an array of cells.
func (b board) appendCells(s *jsonscan.Scanner) (_ board, ok bool) {
	for more := s.Peek() != ']'; more; more = s.Take(',') {
		switch cell, _ := s.Value(0); string(cell) {
		case "null", `""`:
			b = append(b, 0)
		case `"X"`, `"O"`:
			b = append(b, cell[1])
		default:
			return nil, false
		}
	}
	return b, s.Take(']')
}

// compare checks b against the cells played so far. It returns how many marks b has
// on other cells, the last of those cells, and whether b lacks or contradicts any that were played.
func (b board) compare(played []int) (extra, lastExtra int, stale bool) {
	var taken [maxCells/64 + 1]uint64
	for turn, cell := range played {
		taken[cell/64] |= 1 << (cell % 64)
		stale = stale || cell >= len(b) || b[cell] != marks[turn%2]
	}
	for cell, mark := range b[:min(len(b), maxCells)] {
		if mark != 0 && taken[cell/64]&(1<<(cell%64)) == 0 {
			extra, lastExtra = extra+1, cell
		}
	}
	return extra, lastExtra, stale
}

// A memo is what the door stores with a room, so that any node can echo what a
// page sent just as it was sent. Its layout is part of the stored format.
type memo struct {
	size     int
	sizeText []byte
	// boardText is the last board accepted: that of this many moves into this match.
	match     uint64
	moves     int
	boardText []byte
}

func (m memo) encode() []byte {
	b := make([]byte, 0, 8+len(m.sizeText)+len(m.boardText))
	b = append(append(b, byte(m.size), byte(len(m.sizeText))), m.sizeText...)
	b = binary.AppendUvarint(binary.AppendUvarint(b, m.match), uint64(m.moves))
	return append(b, m.boardText...)
}

func decodeMemo(b []byte) (m memo) {
	m.size, m.sizeText, b = int(b[0]), b[2:2+b[1]], b[2+b[1]:]
	match, n := binary.Uvarint(b)
	moves, k := binary.Uvarint(b[n:])
	m.match, m.moves, m.boardText = match, int(moves), b[n+k:]
	return m
}

// boardJSON returns the board after some moves of a match: as it was sent if
// that is known, and otherwise in the same format as the last board that was.
func (m memo) boardJSON(match uint64, played []int) []byte {
	if m.match == match && m.moves == len(played) {
		return m.boardText
	}
	nested, blank := bytes.Count(m.boardText, []byte("[")) > 1, "null"
	if bytes.Contains(m.boardText, []byte(`""`)) {
		blank = `""`
	}
	b := make(board, m.size*m.size)
	for turn, cell := range played {
		b[cell] = marks[turn%2]
	}
	dst := append(make([]byte, 0, 6*len(b)), '[')
	for cell, mark := range b {
		if cell > 0 {
			dst = append(dst, ',')
		}
		if nested && cell%m.size == 0 {
			dst = append(dst, '[')
		}
		if mark == 0 {
			dst = append(dst, blank...)
		} else {
			dst = append(dst, '"', mark, '"')
		}
		if nested && cell%m.size == m.size-1 {
			dst = append(dst, ']')
		}
	}
	return append(dst, ']')
}
