package rooms_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/rooms"
)

// ponder is a game in which each move takes the rules a second to refuse.
var ponder = games.New(games.Rules[struct{}, int, struct{}, int]{
	Name: "ponder", Version: "1", MinPlayers: 1, MaxPlayers: 1,
	Setup:  func(*partyStep) int { return 0 },
	Active: func(*int) []int { return []int{0} },
	Move: func(*int, int, struct{}, *partyStep) error {
		time.Sleep(time.Second)
		return games.Illegal("No")
	},
	Outcome: func(*int) *games.Outcome { return nil },
	View:    func(s *int, _ int) int { return *s },
})

// ponderAtOnce has so many players of an address each make a move, and returns how long all took.
func (n *node) ponderAtOnce(addr string, players int) (took time.Duration, refusals map[rooms.Code]int) {
	var moves sync.WaitGroup
	began, errs := time.Now(), make([]error, players)
	for i := range players {
		p := n.connectFrom(rooms.NewToken(), addr)
		at, err := p.Create(rooms.CreateRequest{Game: "ponder"})
		accepted(n.t, err)
		moves.Go(func() { _, _, errs[i] = p.Move(rooms.Ref{ID: at.ID()}, rooms.MoveRequest{Move: []byte("{}")}) })
	}
	moves.Wait()
	refusals = map[rooms.Code]int{}
	for _, err := range errs {
		refusals[rooms.Refusal(err).Code]++
	}
	return time.Since(began), refusals
}

func TestAnAddressThatTakesMuchTimeTakesTurns(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t, limited)
		n.games.Put(ponder)
		took, _ := n.ponderAtOnce("192.0.2.1", 10)
		same(t, "the first moves", took, time.Second)
		took, _ = n.ponderAtOnce("192.0.2.1", 3)
		same(t, "the next, with rests between", took, 5*time.Second)

		began := time.Now()
		win(match(n, n, "tictactoe", "{}"))
		same(t, "another game of that address", time.Since(began), 0)
		took, _ = n.ponderAtOnce("192.0.2.2", 3)
		same(t, "that game for another address", took, time.Second)

		pass(100 * time.Millisecond)
		if _, refusals := n.ponderAtOnce("192.0.2.1", 10); refusals[rooms.RateLimited] < 4 {
			t.Errorf("a long queue got %v", refusals)
		}
	})
}

func TestAnAddressThatWaitsItsTurnHoldsUpNobodyElse(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t, limited)
		n.games.Put(ponder)
		ada := n.connectFrom("ada", "192.0.2.2")
		ada.create("ponder", "{}")
		n.ponderAtOnce("192.0.2.1", 10)
		n.ponderAtOnce("192.0.2.1", 1) // the address now rests for a second

		eve, began := n.connectFrom("eve", "192.0.2.1"), time.Now()
		watching := make(chan error)
		go func() { watching <- eve.watch() }()
		synctest.Wait()
		accepted(t, ada.Say(room, "hi"))
		same(t, "ada's wait", time.Since(began), 0)
		accepted(t, <-watching)
		same(t, "eve's", time.Since(began), time.Second)
	})
}
