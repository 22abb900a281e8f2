package tictactoe

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/internal/playtest"
)

// The bot breaks ties at random, so no number of matches would be every case.
// This shows instead that, in every position, the search gives each cell its
// true result: whatever the order of the cells, the best is then a right one.
func TestHardIsPerfectOnThreeByThree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	results := map[[9]mark]int{}
	// visit returns the result for whoever moves next: 1, 0 or -1.
	var visit func(s state) int
	visit = func(s state) int {
		if outcome := s.outcome(); outcome != nil {
			return -len(outcome.Winners)
		}
		v, seat := s.view(0), s.seatOf(len(s.Played))
		if result, ok := results[[9]mark(v.Board)]; ok {
			return result
		}
		best, byCell := -1, map[int]int{}
		for _, m := range v.moves(seat) {
			next := s
			next.Played = slices.Clone(s.Played)
			if err := next.move(seat, m, nil); err != nil {
				t.Fatal(err)
			}
			byCell[m.Cell] = -visit(next)
			best = max(best, byCell[m.Cell])
			if next.Line != nil {
				continue
			}
			value := newPosition(v).try(t.Context(), m.Cell, v.Marks[seat], 9, -2*won, 2*won)
			if int(value/won) != byCell[m.Cell] {
				t.Fatalf("after %v, cell %d is valued %d but its result is %d", s.Played, m.Cell, value, byCell[m.Cell])
			}
		}
		m, _ := think(t.Context(), games.BotTurn[options, view]{Seat: seat, Level: games.Hard, View: v, Rand: r})
		if result, legal := byCell[m.Cell]; !legal || best >= 0 && result != best {
			t.Fatalf("after %v the bot plays %d; the results are %v", s.Played, m.Cell, byCell)
		}
		results[[9]mark(v.Board)] = best
		return best
	}
	if result := visit(state{Size: 3, WinLength: 3}); result != 0 || len(results) != 4520 {
		t.Errorf("the game's result is %d over %d unfinished positions, want a draw over 4520", result, len(results))
	}
}

func TestTacticsOnALargeBoard(t *testing.T) {
	for name, c := range map[string]struct {
		cells []int
		want  []string
	}{
		"wins, and does not block": {[]int{0, 30, 1, 31, 2, 32, 3, 33}, []string{`{"cell":4}`}},
		"wins in a gap":            {[]int{14, 0, 28, 2, 56, 4, 70, 6}, []string{`{"cell":42}`}},
		"blocks a four":            {[]int{112, 96, 128, 0, 144, 14, 160}, []string{`{"cell":176}`}},
		"blocks an open three":     {[]int{111, 0, 112, 14, 113}, []string{`{"cell":110}`, `{"cell":114}`}},
		"blocks a split three":     {[]int{67, 0, 82, 14, 112}, []string{`{"cell":52}`, `{"cell":97}`, `{"cell":127}`}},
		"makes an open four":       {[]int{111, 31, 112, 32, 113, 33}, []string{`{"cell":110}`, `{"cell":114}`}},
	} {
		m := play(t, `{"size":15,"winLength":5}`, c.cells...)
		if got := m.Think(len(c.cells)%2, games.Hard); !slices.Contains(c.want, string(got.Move)) {
			t.Errorf("%s: got %s, want one of %s", name, got.Move, c.want)
		}
	}
}

func TestBotIsSeededAndPauses(t *testing.T) {
	const options = `{"size":25,"winLength":12}`
	first, again := play(t, options, 312).Think(1, games.Hard), play(t, options, 312).Think(1, games.Hard)
	if string(first.Move) != string(again.Move) || first.Pause != again.Pause {
		t.Errorf("first %s after %v, then %s after %v", first.Move, first.Pause, again.Move, again.Pause)
	}
	if first.Pause < 300*time.Millisecond || first.Pause > 700*time.Millisecond {
		t.Errorf("it pauses for %v", first.Pause)
	}
}

func TestSearchStops(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, limit := range map[context.Context]int{cancelled: budget / 20, t.Context(): budget + budget/20} {
		p := newPosition((&state{Size: 25, WinLength: 5, Played: []int{312}}).view(0))
		cells, _ := p.candidates(o, nil)
		if cell := p.best(ctx, o, cells, 1); p.board[cell] != empty || p.work > limit {
			t.Errorf("chose cell %d after %d work; the limit is %d", cell, p.work, limit)
		}
	}
}

func TestLevelsAreInOrder(t *testing.T) {
	playtest.Tournament(t, New(), `{}`, 300)
	playtest.Tournament(t, New(), `{"size":15,"winLength":5}`, 10)
}
