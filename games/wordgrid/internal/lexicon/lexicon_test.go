package lexicon

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"
)

func TestHas(t *testing.T) {
	for word := range strings.FieldsSeq("word words colour color quizzes aardvark zymurgy") {
		if !Has(word) {
			t.Errorf("%s is missing", word)
		}
	}
	for _, word := range []string{"", "cat", "aardvar", "wordss", "london", "London", "isn't", "café", "{"} {
		if Has(word) {
			t.Errorf("%q is a word", word)
		}
	}
}

func TestLevelsRiseWithRarity(t *testing.T) {
	common, _ := Root().Add("house")
	rare, _ := Root().Add("zymurgy")
	if common.Level() != 10 || rare.Level() != 60 {
		t.Errorf("the levels are %d and %d", common.Level(), rare.Level())
	}
}

func TestOffensive(t *testing.T) {
	// Inflections of slurs, in ROT13 like the list itself.
	const slurs = "avttref snttbgf xvxrf qnexvrf tlccrq ergneqrq fcnfgvpf fdhnjf jubevat jrgonpxf"
	rot13 := func(r rune) rune { return 'a' + (r-'a'+13)%26 }
	for word := range strings.FieldsSeq(slurs) {
		if p, _ := Root().Add(strings.Map(rot13, word)); !p.Offensive() {
			t.Errorf("%s (in ROT13) is not marked", word)
		}
	}
	for word := range strings.FieldsSeq("assess class spice spicy title grape jewel raccoon going cooling") {
		if p, _ := Root().Add(word); p.Level() == 0 || p.Offensive() {
			t.Errorf("%s is marked or missing", word)
		}
	}
}

// Matches of word grid's first version are judged by these words.
func TestTheWordsStayAsReleased(t *testing.T) {
	sum, count := crc32.NewIEEE(), 0
	var walk func(p Prefix, word string)
	walk = func(p Prefix, word string) {
		if p.Level() != 0 {
			count++
			sum.Write(fmt.Appendln(nil, word, p.Level(), p.Offensive()))
		}
		for letter := 'a'; letter <= 'z'; letter++ {
			if next, ok := p.Add(string(letter)); ok {
				walk(next, word+string(letter))
			}
		}
	}
	walk(Root(), "")
	if count != 114537 || sum.Sum32() != 3032923141 {
		t.Errorf("%d words, with the checksum %d", count, sum.Sum32())
	}
}

func TestVariants(t *testing.T) {
	for word := range strings.FieldsSeq("cafe cafes saute sauteed jalapeno facade donut donuts intro prelim") {
		if Has(word) == HasVariant(word) {
			t.Errorf("%s is missing, or is both a word and a variant", word)
		}
	}
	for _, word := range []string{"", "caf", "café", "govt", "pres", "house", "resume"} {
		if HasVariant(word) {
			t.Errorf("%q is a variant", word)
		}
	}
}
