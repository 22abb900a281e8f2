package wordgrid

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

func sampleView() view {
	s := state{Phase: inRound, Round: 2, Board: roll(rand.New(rand.NewPCG(1, 2))), Players: make([]player, 8)}
	s.Players[0] = player{Playing: true, Done: true, Score: 12, Words: []string{"tone", "stone", "quiet"}}
	return s.view(0)
}

func TestViewsAreWhatEncodingJSONWrites(t *testing.T) {
	scored := sampleView()
	scored.Results, scored.Missed = [][]result{{{Word: "tone", Points: 1}}, {}, nil}, []string{"stones"}
	for _, v := range []view{{}, {Words: []string{}, Missed: []string{}}, sampleView(), scored} {
		if want, _ := json.Marshal(v); string(v.appendJSON(nil)) != string(want) {
			t.Errorf("got  %s\nwant %s", v.appendJSON(nil), want)
		}
	}
}

func BenchmarkViews(b *testing.B) {
	v := sampleView()
	b.Run("own", func(b *testing.B) {
		for b.Loop() {
			v.appendJSON(nil)
		}
	})
	b.Run("json", func(b *testing.B) {
		for b.Loop() {
			_, _ = json.Marshal(v)
		}
	})
}
