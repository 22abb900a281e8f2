package script_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/parlor/parlor/games"
)

// Whatever loads must name only seats at the table, and save to bytes that load the same.
func FuzzSavedState(f *testing.F) {
	game := compile(f, countToTen)
	first, table := start(f, game, 0, 1)
	save := func(tb testing.TB, s games.State) []byte {
		saved, err := s.Save(nil)
		if err != nil {
			tb.Fatal(err)
		}
		return saved
	}
	f.Add(save(f, first))
	for _, head := range []string{`{"active":[1],"deadline":5,"left":[0]}`, `{"active":[7]}`, `{"outcome":{"winners":[-1]}}`} {
		f.Add([]byte(head + "\n{}\n[1]\n2\n\n\n[3]"))
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := game.Load(table, data)
		if err != nil {
			return
		}
		saved := save(t, s)
		again, err := game.Load(table, saved)
		if err != nil || !bytes.Equal(save(t, again), saved) {
			t.Fatalf("%q does not load as it was saved: %v", saved, err)
		}
		for _, seat := range []int{games.Spectator, 0, 1, 7} {
			if !bytes.Equal(s.View(seat), again.View(seat)) || len(s.Moves(seat)) != len(again.Moves(seat)) {
				t.Errorf("seat %d sees something else after saving", seat)
			}
		}
		named := s.Status().Active
		if outcome := s.Status().Outcome; outcome != nil {
			named = slices.Concat(named, outcome.Winners)
		}
		for _, seat := range named {
			if !slices.Contains(table.Seats, seat) {
				t.Errorf("seat %d is not at the table", seat)
			}
		}
	})
}
