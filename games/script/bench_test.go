package script_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/parlor/parlor/games"
)

func example(tb testing.TB, name string) games.Game {
	tb.Helper()
	rules, err := os.ReadFile("../../examples/plugins/" + name + "/game.js")
	if err != nil {
		tb.Fatal(err)
	}
	return compile(tb, string(rules))
}

// BenchmarkMove is a whole step: restoring the heap, the move, the status, every
// view and the listed moves, and saving the result.
func BenchmarkMove(b *testing.B) {
	for _, c := range []struct {
		name, move string
		game       games.Game
		seats      []int
	}{
		{"count-to-ten", `{"add":1}`, compile(b, countToTen), []int{0, 1}},
		{"connect4", `{"column":3}`, example(b, "connect4"), []int{0, 1}},
		{"lowball-8-players", `{"pick":3}`, example(b, "lowball"), []int{0, 1, 2, 3, 4, 5, 6, 7}},
	} {
		b.Run(c.name, func(b *testing.B) {
			state, _ := start(b, c.game, c.seats...)
			in := games.Input{Kind: games.Move, Move: json.RawMessage(c.move)}
			var saved []byte
			for b.Loop() {
				next, err := state.Apply(in, games.Context{Now: now})
				if err != nil {
					b.Fatal(err)
				}
				if saved, err = next.Save(saved[:0]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkCompile is what loading a game costs, and so a step that finds no engine idle.
func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		example(b, "lowball")
	}
}
