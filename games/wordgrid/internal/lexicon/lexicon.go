// Package lexicon is word grid's dictionary: SCOWL's American and British words
// of four letters or more, to level 70. It knows nothing of boards or scores.
//
// The words are a graph of letters in which equal endings are shared. It is
// read where it lies in the binary, so it costs no start-up time and no heap.
package lexicon

import _ "embed"

//go:generate go run ./generate

// graph is a list of little-endian 32-bit edges. Those that leave one node lie
// together, in the order of their letters. Edge 0 leads to the first letters.
//
//go:embed words.bin
var graph string

// A Prefix is the first letters of some word. It is the edge of its last letter:
//
//	bits 0-4   the letter, a being 0
//	bit  5     set on the last edge of a node
//	bit  6     set on an offensive word
//	bits 7-10  the word's level over 5, or 0 if these letters are no word
//	bit  11    set on a variant
//	bits 12-31 the index of the first edge onward, or 0 for none
type Prefix uint32

// The layout of a [Prefix], for the program that writes the graph.
const (
	LastBit      = 1 << 5
	OffensiveBit = 1 << 6
	LevelShift   = 7
	LevelStep    = 5
	VariantBit   = 1 << 11
	NextShift    = 12

	fourBits = 1<<4 - 1
	fiveBits = 1<<5 - 1
)

func edge(i int) Prefix {
	b := graph[4*i : 4*i+4]
	return Prefix(b[0]) | Prefix(b[1])<<8 | Prefix(b[2])<<16 | Prefix(b[3])<<24
}

// Root returns the prefix of no letters.
func Root() Prefix { return edge(0) }

// Add extends a prefix, and reports whether any word begins that way.
func (p Prefix) Add(letters string) (Prefix, bool) {
	for _, letter := range []byte(letters) {
		i := int(p >> NextShift)
		if i == 0 {
			return 0, false
		}
		for p = edge(i); 'a'+byte(p&fiveBits) != letter; p = edge(i) {
			if i++; p&LastBit != 0 {
				return 0, false
			}
		}
	}
	return p, true
}

// Level is SCOWL's measure of how rare the word is, from 10 to 70, or 0 if the
// prefix is not a whole word, or is only a variant.
func (p Prefix) Level() int { return int(p>>LevelShift&fourBits) * LevelStep }

// Offensive reports a slur or an obscenity, which the game must never offer.
func (p Prefix) Offensive() bool { return p&OffensiveBit != 0 }

// Has reports whether a lower-case word is in the dictionary.
func Has(word string) bool {
	p, _ := Root().Add(word)
	return p.Level() != 0
}

// HasVariant reports whether a word is another way to write one: without its
// accents (cafe), in a less usual spelling (donut), or clipped (intro).
func HasVariant(word string) bool {
	p, _ := Root().Add(word)
	return p&VariantBit != 0
}
