package rooms_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/rooms"
)

type tally struct {
	Total, Turn int
	Deadline    int64
}

type tallyMove struct {
	Crash bool `json:"crash,omitempty"`
}

// counter is a game whose source says what a move adds, and how it goes wrong.
func counter(source string) games.Game {
	type step = games.Step[struct{}]
	g := games.New(games.Rules[struct{}, tally, tallyMove, tally]{
		Name: "counter", Version: source, MinPlayers: 2, MaxPlayers: 2,
		Setup:  func(s *step) tally { return tally{Deadline: s.Now + 1000} },
		Active: func(s *tally) []int { return []int{s.Turn} },
		Move: func(s *tally, seat int, m tallyMove, at *step) error {
			if s.Total += len(source); m.Crash {
				return errors.New("the secret is 42")
			}
			s.Turn, s.Deadline = 1-seat, at.Now+1000
			return nil
		},
		Outcome: func(*tally) *games.Outcome { return nil },
		View:    func(s *tally, _ int) tally { return *s },
		Deadline: func(s *tally) int64 {
			if strings.Contains(source, "timeout") {
				return s.Deadline
			}
			return 0
		},
		Timeout: func(s *tally, at *step) {
			if strings.Contains(source, "at once") {
				s.Deadline = max(s.Deadline+1, at.Now-5)
			}
			if strings.Contains(source, "each second") {
				s.Deadline += 1000
			}
			if strings.Contains(source, "panics") {
				panic("oops")
			}
		},
	})
	info := *g.Info()
	info.Source = []byte(source)
	return sourced{g, &info}
}

type sourced struct {
	games.Game
	info *games.Info
}

func (s sourced) Info() *games.Info { return s.info }

func reviving(cfg *rooms.Config) {
	cfg.Revive = func(_ string, source []byte) (games.Game, error) { return counter(string(source)), nil }
}

func TestAMatchKeepsItsRulesAndARematchTakesTheNewest(t *testing.T) {
	bubble(t, "restart", func(t *testing.T) {
		store := newStore(t)
		n := start(t, store, reviving)
		n.games.Put(counter("1"))
		match(n, n, "counter", "{}")
		pass(2 * ttl) // the stored source comes up for deletion, and is in use
		n.Close()

		n = start(t, store, reviving)
		n.games.Put(counter("four"))
		ada, bob := n.connect("ada"), n.connect("bob")
		accepted(t, ada.move("{}"))
		same(t, "by the old rules", ada.sees().View["Total"], 1)
		accepted(t, errOf(ada.Reset(room)))
		accepted(t, errOf(bob.Reset(room)))
		accepted(t, ada.move("{}"))
		same(t, "by the new rules", ada.sees().View["Total"], 4)

		pass(ttl + time.Second)
		kept, _ := store.Count(t.Context(), "rules")
		same(t, "sources kept", kept, 1)
	})
}

func TestAMatchWhoseRulesAreGoneIsKeptAndCanBeLeft(t *testing.T) {
	bubble(t, "restart", func(t *testing.T) {
		store := newStore(t)
		n := start(t, store)
		n.games.Put(counter("1"))
		ada, _ := match(n, n, "counter", "{}")
		accepted(t, ada.move("{}"))
		n.Close()

		n = start(t, store)
		ada, bob := n.connect("ada"), n.connect("bob")
		refused(t, bob.move("{}"), rooms.GameFailed)
		accepted(t, errOf(ada.Reset(room))) // a commit, which must carry the match along
		n.games.Put(counter("1"))
		accepted(t, bob.move("{}"))
		same(t, "total", ada.sees().View["Total"], 2)
	})
}

func TestAFailingMoveChangesAndRevealsNothing(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		n.games.Put(counter("1"))
		ada, _ := match(n, n, "counter", "{}")
		err := ada.move(`{"crash":true}`)
		refused(t, err, rooms.GameFailed)
		if text, _ := json.Marshal(err); strings.Contains(string(text), "42") {
			t.Errorf("the refusal is %s", text)
		}
		accepted(t, ada.move("{}"))
		same(t, "total", ada.sees().View["Total"], 1)
	})
}

func TestATimeoutThatKeepsFailingAbortsItsMatch(t *testing.T) {
	for _, source := range []string{"timeout panics", "timeout keeps its deadline"} {
		bubble(t, source, func(t *testing.T) {
			n := lone(t)
			n.games.Put(counter(source))
			ada, _ := match(n, n, "counter", "{}")
			pass(1100 * time.Millisecond)
			same(t, "after one failure", ada.sees().Status, rooms.Playing)
			pass(time.Second)
			same(t, "outcome", ada.sees().Outcome, outcome(games.Aborted))
		})
	}
}

func TestAGameThatIsAlwaysDueCanStillBeAbandoned(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t, func(cfg *rooms.Config) { cfg.GracePeriod, cfg.RoomTTL = 2*time.Second, 2*time.Second })
		n.games.Put(counter("timeout again at once"))
		ada, bob := match(n, n, "counter", "{}")
		bob.Close()
		pass(3 * time.Second)
		same(t, "outcome", ada.sees().Outcome, outcome(games.Forfeit, 0))

		accepted(t, n.connect("eve").join())
		for _, p := range n.people {
			p.Close()
		}
		pass(3 * time.Second)
		count, _ := n.Count()
		same(t, "rooms", count, 0)
	})
}

func TestEachDeadlineHasItsOwnTries(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		n.games.Put(counter("timeout panics"))
		ada, _ := match(n, n, "counter", "{}")
		pass(1300 * time.Millisecond) // two failures
		accepted(t, ada.move("{}"))
		pass(1100 * time.Millisecond)
		same(t, "after the next deadline's first", ada.sees().Status, rooms.Playing)
	})
}

func TestARematchKeepsRulesThatItsBotsCanPlay(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		ada := n.connect("ada")
		ada.create("tictactoe", "{}")
		accepted(t, errOf(ada.AddBot(room, "")))
		g := n.games.Get("tictactoe")
		info := *g.Info()
		info.Version, info.Bots = "without bots", false
		n.games.Put(sourced{g, &info})
		accepted(t, errOf(ada.Reset(room)))
		pass(10 * time.Second)
		same(t, "active once the bot has opened", ada.sees().Active, []int{0})
	})
}

// reckless is a game with none of the care that typed rules take.
type reckless struct{ games.Game }

type recklessState struct{ games.State }

func (g reckless) Start(table games.Table, ctx games.Context) (games.State, error) {
	s, err := g.Game.Start(table, ctx)
	return recklessState{s}, err
}

func (recklessState) Apply(games.Input, games.Context) (games.State, error) { panic("oops") }

func TestAPanicInAGameEndsOnlyItsMatch(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		n.games.Put(reckless{counter("timeout")})
		ada, _ := match(n, n, "counter", "{}")
		refused(t, ada.move("{}"), rooms.GameFailed)
		pass(3 * time.Second)
		same(t, "outcome", ada.sees().Outcome, outcome(games.Aborted))
	})
}

// spy records what a game's bots are shown.
type spy struct {
	games.Game
	mu    sync.Mutex
	views []string
}

func (s *spy) Think(ctx context.Context, turn games.Turn) (games.Thought, error) {
	s.mu.Lock()
	s.views = append(s.views, string(turn.View))
	s.mu.Unlock()
	return s.Game.(games.Thinker).Think(ctx, turn)
}

func TestABotMovesOnceAndSeesNoSecret(t *testing.T) {
	everywhere(t, func(t *testing.T, a, b *node) {
		game := &spy{Game: a.games.Get("marbles")}
		a.games.Put(game)
		ada, eve := a.connect("ada"), b.connect("eve")
		ada.create("marbles", `{"marbles":100}`)
		accepted(t, eve.watch())
		refused(t, errOf(ada.AddBot(room, "genius")), rooms.BadRequest)
		accepted(t, errOf(ada.AddBot(room, games.Hard)))
		accepted(t, ada.move(`{"hide":1}`))
		pass(10 * time.Second)

		replay, _, err := a.Steps(heard(eve, &eve.updates)[0].Snapshot, 0, 1<<40)
		accepted(t, err)
		if st := eve.sees(); st.Status == rooms.Playing {
			same(t, "set-up, hide, then bet, guess and hide", len(replay), 5)
		} else {
			same(t, "set-up, hide, then bet and guess", len(replay), 4)
		}
		game.mu.Lock()
		defer game.mu.Unlock()
		for _, view := range game.views {
			if !strings.Contains(view, `"hidden":null`) {
				t.Errorf("the bot saw %s", view)
			}
		}
		same(t, "the bot thought", len(game.views) > 0, true)
	})
}

func TestABotCarriesOnAfterARestart(t *testing.T) {
	bubble(t, "restart", func(t *testing.T) {
		store := newStore(t)
		n := start(t, store)
		ada := n.connect("ada")
		ada.create("tictactoe", "{}")
		accepted(t, errOf(ada.AddBot(room, "")))
		accepted(t, ada.move(`{"cell":4}`))
		n.Close()

		n = start(t, store)
		pass(10 * time.Second) // with nobody connected
		same(t, "active", n.connect("ada").sees().Active, []int{0})
	})
}

func TestWordBotsPlayTogether(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		ada := lone(t).connect("ada")
		ada.create("wordgrid", `{"players":3,"roundSeconds":60,"preRoundSeconds":0}`)
		accepted(t, errOf(ada.AddBot(room, games.Hard)))
		accepted(t, errOf(ada.AddBot(room, games.Hard)))
		players := ada.sees().Players
		same(t, "names", []string{players[1].Name, players[2].Name}, []string{"Hard bot", "Hard bot 2"})
		pass(59 * time.Second)
		for seat, count := range ada.sees().View["counts"].([]any)[1:] {
			if n := count.(float64); n < 1 || n > 60 {
				t.Errorf("bot %d entered %v words in a minute", seat+1, n)
			}
		}
	})
}
