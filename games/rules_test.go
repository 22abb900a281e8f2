package games_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/internal/playtest"
)

type none = struct{}

// rulesOf returns the least that makes a game: all move at once, for ever, and
// see the whole state.
func rulesOf[O, S, M any](first S, move func(*S, M) error) games.Rules[O, S, M, S] {
	return games.Rules[O, S, M, S]{
		Name: "test", Version: "1", MinPlayers: 1, MaxPlayers: 4,
		Setup:   func(*games.Step[O]) S { return first },
		Active:  func(*S) []int { return []int{0, 1} },
		Move:    func(s *S, _ int, m M, _ *games.Step[O]) error { return move(s, m) },
		Outcome: func(*S) *games.Outcome { return nil },
		View:    func(s *S, _ int) S { return *s },
	}
}

func counter() games.Rules[none, int, none, int] {
	return rulesOf[none](0, func(s *int, _ none) error { *s++; return nil })
}

func Example() {
	type state struct{ Total, Turn int }
	type move struct {
		Add int `json:"add" min:"1" max:"2"`
	}
	game := games.New(games.Rules[struct{}, state, move, state]{
		Name: "count", Version: "1", MinPlayers: 2, MaxPlayers: 2,
		Setup:  func(step *games.Step[struct{}]) state { return state{Turn: step.Opener} },
		Active: func(s *state) []int { return []int{s.Turn} },
		Move: func(s *state, seat int, m move, _ *games.Step[struct{}]) error {
			s.Total, s.Turn = s.Total+m.Add, 1-seat
			return nil
		},
		Outcome: func(s *state) *games.Outcome {
			if s.Total < 10 {
				return nil
			}
			return games.Won(1 - s.Turn)
		},
		View: func(s *state, _ int) state { return *s },
	})

	config, _ := game.Configure(nil)
	first, _ := game.Start(games.Table{Options: config.Options, Seats: []int{0, 1}}, games.Context{})
	next, _ := first.Apply(games.Input{Seat: 0, Move: []byte(`{"add": 2}`)}, games.Context{})
	_, err := next.Apply(games.Input{Seat: 1, Move: []byte(`{"add": 3}`)}, games.Context{})
	fmt.Printf("%s\n%v\n", next.View(games.Spectator), err)
	// Output:
	// {"Total":2,"Turn":1}
	// add must be a whole number from 1 to 2
}

type (
	tree struct {
		Value    int
		Children []*tree
	}
	pile  struct{ Cards []int }
	world struct {
		pile
		Grid  [][]int
		Hands [2][]int
		Named map[string]*pile
		Lists map[string][]int
		Tree  tree
		Spare []int
		None  []int
		When  time.Time
	}
)

func TestStatesAreDeepCopies(t *testing.T) {
	first := world{
		pile: pile{[]int{1}}, Grid: [][]int{{1}}, Hands: [2][]int{{1}, {}}, Named: map[string]*pile{"a": {[]int{1}}, "b": nil},
		Lists: map[string][]int{"a": {1}}, Tree: tree{1, []*tree{{1, []*tree{{Value: 1}}}}}, Spare: make([]int, 0, 100),
	}
	m := playtest.Start(t, games.New(rulesOf[none](first, func(w *world, m struct{ N int }) error {
		w.Cards[0], w.Grid[0][0], w.Hands[0][0], w.Named["a"].Cards[0], w.Lists["a"][0] = m.N, m.N, m.N, m.N, m.N
		w.Tree.Children[0].Children[0].Value, w.Lists["new"], w.Spare = m.N, nil, append(w.Spare, m.N)
		if m.N%2 == 1 {
			return games.Illegal("odd")
		}
		return nil
	})), `{}`, 1, 0, 1)
	before := string(m.View(0))

	var wg sync.WaitGroup
	next := make([]games.State, 8)
	for n := range next {
		wg.Go(func() { next[n], _ = m.Apply(games.Input{Move: fmt.Appendf(nil, `{"N":%d}`, n)}, games.Context{}) })
	}
	wg.Wait()

	if after, _ := json.Marshal(games.Peek[world](m.State)); string(after) != before {
		t.Errorf("the first state went from %s\nto %s", before, after)
	}
	for n := 0; n < len(next); n += 2 {
		if w := games.Peek[world](next[n]); w.Spare[0] != n || w.Grid[0][0] != n || w.None != nil || w.Hands[1] == nil {
			t.Errorf("move %d led to %+v", n, w)
		}
	}
	if games.Peek[tree](m.State) != nil {
		t.Error("Peek found a state of another type")
	}
}

func TestLeavingForfeits(t *testing.T) {
	m := playtest.Start(t, games.New(counter()), `{}`, 1, 0, 1, 3)
	m.Leave(1)
	m.Reload()
	m.Ended(`{"winners":[0,3],"reason":"forfeit"}`)
	m.Refuse(0, `{}`, "The match is over")
}

func TestInputsOutsideTheContractAreRefused(t *testing.T) {
	m := playtest.Start(t, games.New(counter()), `{}`, 1, 0, 1, 2)
	for _, in := range []games.Input{{Seat: 2, Move: []byte(`{}`)}, {Kind: games.Timeout}, {Kind: games.Leave, Seat: 3}, {Kind: games.Join, Seat: 3}, {Kind: games.Action}} {
		if _, err := m.Apply(in, games.Context{}); !errors.As(err, new(games.Illegal)) {
			t.Errorf("%+v: got %v", in, err)
		}
	}
	if _, err := m.Apply(games.Input{Kind: 99}, games.Context{}); err == nil || errors.As(err, new(games.Illegal)) {
		t.Errorf("an unknown kind of input: got %v", err)
	}
	for _, saved := range []string{"", "\x00", "\x00{", "\x091", "\x80"} {
		if _, err := m.Game.Load(m.Table, []byte(saved)); err == nil {
			t.Errorf("%q loads", saved)
		}
	}
}

func TestWinnersAreNeverNil(t *testing.T) {
	rules := counter()
	rules.Outcome = func(*int) *games.Outcome { return &games.Outcome{Reason: games.Aborted} }
	playtest.Start(t, games.New(rules), `{}`, 1, 0).Ended(`{"winners":[],"reason":"aborted"}`)
}

func TestPanicsFailTheStep(t *testing.T) {
	inMove, inView := counter(), counter()
	inMove.Move = func(*int, int, none, *games.Step[none]) error { panic(games.Illegal("oops")) }
	inView.View = func(s *int, _ int) int { return []int{0}[*s] }
	for _, rules := range []games.Rules[none, int, none, int]{inMove, inView} {
		m := playtest.Start(t, games.New(rules), `{}`, 1, 0, 1)
		_, err := m.Apply(games.Input{Move: []byte(`{}`)}, games.Context{})
		var traced interface{ Stack() []byte }
		if errors.As(err, new(games.Illegal)) || !errors.As(err, &traced) || !strings.Contains(string(traced.Stack()), "rules_test.go") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRandContinuesWithinAStep(t *testing.T) {
	rules := counter()
	rules.Setup = func(step *games.Step[none]) int { a := step.Rand().Int(); return a - step.Rand().Int() }
	if m := playtest.Start(t, games.New(rules), `{}`, 1, 0); string(m.View(0)) == "0" {
		t.Error("two draws were equal")
	}
}

func TestListedMovesMakeABot(t *testing.T) {
	type move struct{ N int }
	rules := rulesOf[none](7, func(*int, move) error { return nil })
	if g := games.New(rules); g.Info().Bots {
		t.Error("a game without moves has bots")
	} else if _, err := g.(games.Thinker).Think(t.Context(), games.Turn{}); err == nil {
		t.Error("a game without moves thinks")
	}

	rules.Moves = func(view, seat int) []move { return []move{{view}, {seat}} }
	m := playtest.Start(t, games.Clocked(games.New(rules)), `{}`, 1, 0, 1, 2)
	seen := map[string]bool{}
	for range 30 {
		seen[string(m.Think(1, games.Easy).Move)] = true
	}
	if !m.Game.Info().Bots || len(seen) != 2 || !seen[`{"N":7}`] || !seen[`{"N":1}`] || m.Moves(2) != nil {
		t.Errorf("the bot played %v, and a seat that is not active may play %s", seen, m.Moves(2))
	}
	hurried := games.BotTurn[struct{}, struct{}]{Left: 100 * time.Millisecond, Rand: rand.New(rand.NewPCG(1, 0))}
	if pause := hurried.Pause(); pause >= hurried.Left {
		t.Errorf("it pauses %v of %v", pause, hurried.Left)
	}
}

func TestNewNamesTheMistake(t *testing.T) {
	type badDefault struct {
		N int `default:"1" min:"2"`
	}
	type badTag struct {
		S string `max:"2"`
	}
	for want, build := range map[string]func(){
		"needs a Name":         func() { games.New(games.Rules[none, int, none, int]{}) },
		"needs Setup":          func() { r := counter(); r.View = nil; games.New(r) },
		"<= MaxPlayers":        func() { r := counter(); r.MaxPlayers = 65; games.New(r) },
		"Deadline and Timeout": func() { r := counter(); r.Deadline = func(*int) int64 { return 1 }; games.New(r) },
		"Leave for Stay":       func() { r := counter(); r.Stay = 1; games.New(r) },
		"another Version":      func() { r := counter(); r.Replaces = games.New(r); games.New(r) },
		`"say" is taken`:       func() { r := partyRules(); r.Actions = append(r.Actions, r.Actions...); games.New(r) },
		"must be exported":     func() { games.New(rulesOf[none, struct{ n int }, none](struct{ n int }{1}, nil)) },
		"would not survive":    func() { games.New(rulesOf[none, []any, none](nil, nil)) },
		"int is not a struct":  func() { games.New(rulesOf[none, int, int](0, nil)) },
		"contains itself":      func() { games.New(rulesOf[none, int, tree](0, nil)) },
		"field N: the default": func() { games.New(rulesOf[badDefault, int, none](0, nil)) },
		"field S: the tag max": func() { games.New(rulesOf[badTag, int, none](0, nil)) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s", got)
				}
			}()
			build()
		})
	}
}
