package rooms_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/parlor/parlor/rooms"
)

func TestReplaysAreOfFinishedMatchesForThoseInTheRoom(t *testing.T) {
	everywhere(t, func(t *testing.T, a, b *node) {
		ada, bob := match(a, b, "marbles", `{"marbles":2}`)
		accepted(t, ada.move(`{"hide":1}`))
		refused(t, errOf(bob.Replay(room, 0, 0)), rooms.WrongState)
		refused(t, errOf(bob.Replay(room, 1, 0)), rooms.WrongState)
		accepted(t, bob.move(`{"bet":2}`))
		accepted(t, bob.move(`{"guess":"odd"}`))
		accepted(t, errOf(ada.Reset(room)))
		accepted(t, errOf(bob.Reset(room)))
		accepted(t, bob.move(`{"hide":2}`))

		eve := b.connect("eve")
		refused(t, errOf(eve.Replay(room, 0, 0)), rooms.NotInRoom)
		accepted(t, eve.watch())
		replay, err := eve.Replay(room, 0, 0)
		accepted(t, err)
		var steps []struct{ Seat, Move any }
		text, _ := json.Marshal(replay.Steps)
		accepted(t, json.Unmarshal(text, &steps))
		same(t, "steps", fmt.Sprint(steps), "[{<nil> <nil>} {0 map[hide:1]} {1 map[bet:2]} {1 map[guess:odd]}]")
		refused(t, errOf(eve.Replay(room, 2, 0)), rooms.WrongState)
	})
}

func TestEndlessRematchesKeepABoundedHistory(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		ada, bob := match(n, n, "tictactoe", "{}")
		for range 100 {
			win(ada, bob)
			accepted(t, errOf(ada.Reset(room)))
			accepted(t, errOf(bob.Reset(room)))
			ada, bob = bob, ada
		}
		if log, _ := n.store.Log(t.Context(), "room/room", 0, 1000); len(log) > 32*6 {
			t.Errorf("the log has %d entries", len(log))
		}
		refused(t, errOf(ada.Replay(room, 1, 0)), rooms.WrongState)
		replay, err := ada.Replay(room, 85, 0)
		accepted(t, err)
		same(t, "steps", len(replay.Steps), 6)
	})
}

func TestALongReplayComesInPieces(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		n.games.Put(counter("1"))
		ada, bob := match(n, n, "counter", "{}")
		for turn := range 600 {
			accepted(t, []*person{ada, bob}[turn%2].move(fmt.Sprintf("{%8000s}", "")))
		}
		accepted(t, errOf(bob.Leave(room)))
		var pieces, steps int
		for next := new(uint64); next != nil; pieces++ {
			replay, err := ada.Replay(room, 0, *next)
			accepted(t, err)
			steps, next = steps+len(replay.Steps), replay.Next
		}
		same(t, "pieces and steps", []int{pieces, steps}, []int{3, 602})
	})
}
