package wordgrid

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parlor/parlor/games/wordgrid/internal/lexicon"
)

func TestAround(t *testing.T) {
	for a := range dice {
		var want []int
		for b := range dice {
			if rows, cols := a/side-b/side, a%side-b%side; rows*rows <= 1 && cols*cols <= 1 {
				want = append(want, b)
			}
		}
		if got := slices.Collect(cells(around(a))); !slices.Equal(got, want) {
			t.Errorf("cell %d: got %v, want %v", a, got, want)
		}
	}
}

func TestRollUsesEachDieOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	seen := map[string]bool{}
	for range 500 {
		b := roll(r)
		// These letters are on one die alone, and make up all its faces.
		rare := slices.DeleteFunc(slices.Clone(b), func(face string) bool { return !strings.ContainsAny(face, "bjkqxz") })
		if len(b) != 25 || len(rare) != 1 {
			t.Fatalf("rolled %v", b)
		}
		seen[b[0]], seen[rare[0]] = true, true
	}
	if len(seen) != 26 || !seen["qu"] || seen["q"] {
		t.Errorf("the faces seen were %v", seen)
	}
}

// dictionary lists the words that may be offered.
func dictionary(p lexicon.Prefix, letters string) (words []string) {
	if p.Level() != 0 && !p.Offensive() {
		words = append(words, letters)
	}
	for letter := range strings.SplitSeq("abcdefghijklmnopqrstuvwxyz", "") {
		if next, ok := p.Add(letter); ok {
			words = append(words, dictionary(next, letters+letter)...)
		}
	}
	return words
}

func TestSolveFindsWhatCanBeTraced(t *testing.T) {
	all := dictionary(lexicon.Root(), "")
	for _, b := range []board{fixed, roll(rand.New(rand.NewPCG(1, 0)))} {
		var got []string
		for _, f := range b.solve() {
			got = append(got, f.word)
		}
		slices.Sort(got)
		want := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return !b.spells(word) })
		if len(want) < 50 || !slices.Equal(got, want) {
			t.Errorf("%v: solved %d words, but %d can be traced", b, len(got), len(want))
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	for b.Loop() {
		roll(r).solve()
	}
}
