package script_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/script"
)

// QuickJS is some 45 times slower under the race detector, so only this file's
// tests run there.

const now = 1767225600000 // 2026-01-01, midnight UTC

const countToTen = `export default {
  title: "Count to ten",
  players: { min: 2, max: 2 },
  setup: (ctx) => ({ total: 0, turn: ctx.opener }),
  active: (state) => [state.turn],
  move(state, seat, move, ctx) {
    if (move.add !== 1 && move.add !== 2) return ctx.illegal("Add 1 or 2");
    state.total += move.add;
    state.turn = 1 - seat;
  },
  outcome: (state) => (state.total >= 10 ? { winners: [1 - state.turn] } : null),
  view: (state, seat) => state,
};`

func compile(tb testing.TB, rules string) games.Game {
	tb.Helper()
	game, err := script.Compile(script.Source{Name: "test", Rules: []byte(rules)})
	if err != nil {
		tb.Fatal(err)
	}
	return game
}

func start(tb testing.TB, game games.Game, seats ...int) (games.State, games.Table) {
	tb.Helper()
	config, err := game.Configure(nil)
	if err != nil {
		tb.Fatal(err)
	}
	table := games.Table{Options: config.Options, Seats: seats, Opener: seats[0]}
	state, err := game.Start(table, games.Context{Now: now})
	if err != nil {
		tb.Fatal(err)
	}
	return state, table
}

func try(state games.State, seat int, move string) (games.State, error) {
	return state.Apply(games.Input{Kind: games.Move, Seat: seat, Move: json.RawMessage(move)}, games.Context{Now: now})
}

func play(tb testing.TB, state games.State, seat int, move string) games.State {
	tb.Helper()
	next, err := try(state, seat, move)
	if err != nil {
		tb.Fatal(err)
	}
	return next
}

func equal(tb testing.TB, got any, want string) {
	tb.Helper()
	if text, err := json.Marshal(got); err != nil || string(text) != want {
		tb.Errorf("got  %s (%v)\nwant %s", text, err, want)
	}
}

// failed checks for a game's failure, which is not a refusal.
func failed(tb testing.TB, err error, want string) {
	tb.Helper()
	if _, refusal := errors.AsType[games.Illegal](err); err == nil || refusal || !strings.Contains(err.Error(), want) {
		tb.Errorf("got %T %v, want a failure with %q", err, err, want)
	}
}

func TestAWholeGame(t *testing.T) {
	state, _ := start(t, compile(t, countToTen), 0, 1)
	if _, err := try(state, 0, `{"add":3}`); !errors.Is(err, games.Illegal("Add 1 or 2")) {
		t.Errorf("adding 3: %v", err)
	}
	for turn := range 5 {
		equal(t, state.Status().Active, fmt.Sprintf("[%d]", turn%2))
		state = play(t, state, turn%2, `{"add":2}`)
	}
	equal(t, state.Status().Outcome, `{"winners":[0],"reason":"win"}`)
	equal(t, state.View(games.Spectator), `{"total":10,"turn":1}`)
}

func TestOneStateServesManyGoroutines(t *testing.T) {
	state, _ := start(t, compile(t, countToTen), 0, 1)
	var wg sync.WaitGroup
	for i := range 6 {
		wg.Go(func() {
			next, err := try(state, 0, fmt.Sprintf(`{"add":%d}`, 1+i%2))
			if err != nil {
				t.Error(err)
				return
			}
			equal(t, next.View(1), fmt.Sprintf(`{"total":%d,"turn":1}`, 1+i%2))
		})
	}
	wg.Wait()
	equal(t, state.View(0), `{"total":0,"turn":0}`)
}
