package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/parlor/parlor/games/wordgrid/internal/lexicon"
)

func TestGraphIsUpToDate(t *testing.T) {
	levels, err := readWords(debianLists)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	for word, level := range levels {
		if p, _ := lexicon.Root().Add(word); p.Level() != level {
			t.Fatalf("%s has level %d, want %d", word, p.Level(), level)
		}
	}
	graph, err := os.ReadFile("../words.bin")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(graph, build(levels)) {
		t.Error("words.bin is stale: run go generate, and give word grid a new Version if the words changed")
	}
}
