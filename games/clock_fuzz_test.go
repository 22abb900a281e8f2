package games_test

import (
	"bytes"
	"math"
	"reflect"
	"testing"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/internal/playtest"
)

// Whatever loads must save to bytes that load the same, and must time out.
func FuzzSavedClocks(f *testing.F) {
	m := playtest.Start(f, puppetGame(), `{"turnSeconds":10}`, 1, 0, 1, 2, 3)
	save := func(tb testing.TB, s games.State) []byte {
		saved, err := s.Save(nil)
		if err != nil {
			tb.Fatal(err)
		}
		return saved
	}
	first := save(f, m.State)
	f.Add(first)
	f.Add(append([]byte{0, 0, 1, 0}, first[6:]...)) // its one clock, of three bytes, set to zero
	m.Play(0, `{"active":[1,2]}`)
	m.Leave(3)
	f.Add(save(f, m.State))
	m.Timeout()
	f.Add(save(f, m.State))
	f.Add([]byte("\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7f"))

	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := m.Game.Load(m.Table, data)
		if err != nil {
			return
		}
		saved, status := save(t, s), s.Status()
		again, err := m.Game.Load(m.Table, saved)
		if err != nil || !bytes.Equal(save(t, again), saved) || !reflect.DeepEqual(again.Status(), status) {
			t.Fatalf("%q does not load as it was saved: %v", saved, err)
		}
		if len(status.Active) == 0 {
			return
		}
		if status.Deadline <= 0 {
			t.Fatalf("no clock runs in %+v", status)
		}
		if _, err := s.Apply(games.Input{Kind: games.Timeout}, games.Context{Now: math.MaxInt64}); err != nil {
			t.Errorf("time never runs out in %+v: %v", status, err)
		}
	})
}
