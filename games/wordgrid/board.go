package wordgrid

import (
	"cmp"
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/parlor/parlor/games/wordgrid/internal/lexicon"
)

const side = 5

var dice = [side * side]string{
	"aaafrs", "aaeeee", "aafirs", "adennn", "aeeeem",
	"aeegmu", "aegmnn", "afirsy", "bjkqxz", "ccnstw",
	"ceiilt", "ceilpt", "ceipst", "ddlnor", "dhhlor",
	"dhhnot", "dhlnor", "eiiitt", "emottt", "ensssu",
	"fiprsy", "gorrvw", "hiprry", "nootuw", "ooottu",
}

// A board is the faces of the dice, row by row. Sets of its cells are bit masks.
type board []string

func roll(r *rand.Rand) board {
	b := make(board, len(dice))
	for cell, die := range r.Perm(len(dice)) {
		face := r.IntN(len(dice[die]))
		if b[cell] = dice[die][face : face+1]; b[cell] == "q" {
			b[cell] = "qu"
		}
	}
	return b
}

const everyCell = 1<<len(dice) - 1

// around returns a cell and its neighbours.
func around(cell int) uint32 {
	row := uint32(0b111<<(cell%side)>>1) & (1<<side - 1)
	rows := uint64(row | row<<side | row<<(2*side))
	return uint32(rows << (cell / side * side) >> side & everyCell)
}

// cells iterates over a set of cells.
func cells(set uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for set != 0 && yield(bits.TrailingZeros32(set)) {
			set &= set - 1
		}
	}
}

// spells reports whether word runs through neighbouring cells, none twice.
func (b board) spells(word string) bool { return b.trace(word, everyCell, 0) }

func (b board) trace(word string, reach, used uint32) bool {
	for cell := range cells(reach &^ used) {
		rest, ok := strings.CutPrefix(word, b[cell])
		if ok && (rest == "" || b.trace(rest, around(cell), used|1<<cell)) {
			return true
		}
	}
	return false
}

// A find is a dictionary word on a board.
type find struct {
	word  string
	level int // how rare it is
}

// solve returns the words on the board that the game may offer, which leaves
// out the offensive ones: longest first, then commonest.
func (b board) solve() []find {
	var (
		found  []find
		search func(prefix lexicon.Prefix, letters []byte, reach, used uint32)
	)
	search = func(prefix lexicon.Prefix, letters []byte, reach, used uint32) {
		if prefix.Level() != 0 && !prefix.Offensive() {
			found = append(found, find{string(letters), prefix.Level()})
		}
		for cell := range cells(reach &^ used) {
			if next, ok := prefix.Add(b[cell]); ok {
				search(next, append(letters, b[cell]...), around(cell), used|1<<cell)
			}
		}
	}
	search(lexicon.Root(), make([]byte, 0, len(dice)+1), everyCell, 0)
	slices.SortFunc(found, func(a, b find) int {
		return cmp.Or(len(b.word)-len(a.word), a.level-b.level, strings.Compare(a.word, b.word))
	})
	return slices.Compact(found)
}
