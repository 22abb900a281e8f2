package games_test

import (
	"slices"
	"testing"

	"github.com/parlor/parlor/games"
)

func TestRegistry(t *testing.T) {
	game := func(name, version string, source []byte) games.Game {
		return &described{info: games.Info{Name: name, Version: version, Source: source}}
	}
	compiled, script := game("a", "1", nil), game("b", "1", []byte("source"))
	newCompiled, newScript := game("a", "2", nil), game("b", "2", []byte("source"))
	var r games.Registry
	for _, g := range []games.Game{compiled, script, newScript, newCompiled} {
		r.Put(g)
	}
	if !slices.Equal(r.List(), []games.Game{newCompiled, newScript}) || r.Get("a") != newCompiled {
		t.Error("the newest versions are not on offer in the order first put")
	}
	if r.Version("a", "1") != compiled || r.Version("a", "2") != newCompiled {
		t.Error("a compiled version was lost")
	}
	if r.Version("b", "1") != nil {
		t.Error("a version that its source can rebuild was kept")
	}
	if r.Remove("b"); r.Get("b") != nil || len(r.List()) != 1 {
		t.Error("a removed game is on offer")
	}
}

func TestAGameBringsTheVersionsThatItReplaces(t *testing.T) {
	var versions []games.Game
	var last games.Game
	for _, version := range []string{"1", "2", "3"} {
		rules := counter()
		rules.Version, rules.Replaces = version, last
		last = games.Clocked(games.New(rules))
		versions = append(versions, last)
	}
	var r games.Registry
	r.Put(last)
	got := []games.Game{r.Version("test", "1"), r.Version("test", "2"), r.Get("test")}
	if !slices.Equal(got, versions) || len(r.List()) != 1 || r.Version("test", "4") != nil {
		t.Errorf("got %v, want %v", got, versions)
	}
}
