package tictactoe

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/parlor/parlor/games"
)

// BenchmarkMove is all that the server asks of the game for one move, averaged
// over a drawn match.
func BenchmarkMove(b *testing.B) {
	for _, seconds := range []int{0, 60} {
		b.Run(fmt.Sprint("turnSeconds=", seconds), func(b *testing.B) {
			options := fmt.Appendf(nil, `{"size":3,"winLength":3,"turnSeconds":%d}`, seconds)
			first, err := New().Start(games.Table{Options: options, Seats: []int{0, 1}}, games.Context{Now: 1})
			if err != nil {
				b.Fatal(err)
			}
			var inputs []games.Input
			for turn, cell := range []int{0, 1, 2, 4, 3, 5, 7, 6, 8} {
				inputs = append(inputs, games.Input{Seat: turn % 2, Move: fmt.Appendf(nil, `{"cell":%d}`, cell)})
			}
			var saved []byte
			s, turn := first, 0
			b.ReportAllocs()
			for b.Loop() {
				if s, err = s.Apply(inputs[turn], games.Context{Now: 1}); err != nil {
					b.Fatal(err)
				}
				saved, _ = s.Save(saved[:0])
				s.View(0)
				s.View(1)
				if turn++; s.Status().Outcome != nil {
					s, turn = first, 0
				}
			}
		})
	}
}

// BenchmarkEncoding compares the game's own encoders with the default.
func BenchmarkEncoding(b *testing.B) {
	s := &state{Size: 3, WinLength: 3, Played: []int{0, 1, 2, 4, 3}}
	v := s.view(0)
	b.Run("own", func(b *testing.B) {
		for saved := []byte(nil); b.Loop(); {
			saved, _ = s.AppendBinary(saved[:0])
			v.appendJSON(nil)
		}
	})
	b.Run("json", func(b *testing.B) {
		for b.Loop() {
			_, _ = json.Marshal(s)
			_, _ = json.Marshal(v)
		}
	})
}

func BenchmarkHardBot(b *testing.B) {
	for _, options := range []string{`{"size":3}`, `{"size":15,"winLength":5}`, `{"size":25}`} {
		b.Run(options, func(b *testing.B) {
			m := play(b, options, 4)
			for b.Loop() {
				m.Think(1, games.Hard)
			}
		})
	}
}
