package session

import (
	"context"
	"time"

	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/rooms"
	"github.com/parlor/parlor/rooms/room"
)

// maxTurnWait is how long a request waits while its address is over its CPU budget.
const maxTurnWait = 10 * time.Second

// A Ref names the room that a request is for, as the client gave it.
type Ref struct {
	ID   string
	Door room.Door
	// Guard is as in [rooms.Request].
	Guard func(*rooms.Snapshot) error
}

// Do applies a command of the client's player, as [rooms.Engine.Submit] does.
func (c *Client) Do(ref Ref, cmd room.Command) (*rooms.Snapshot, error) { return c.do(ref, cmd, nil) }

// do also calls then, if the command is accepted, before the room is unlocked.
func (c *Client) do(ref Ref, cmd room.Command, then func(*audience) error) (*rooms.Snapshot, error) {
	if id := c.sharedID(ref.ID); id != "" { // the fast path, which every move takes
		return c.submitInTurn(id, c.request(ref, cmd), then)
	}
	return c.inRoom(ref, func(id string) (*rooms.Snapshot, error) { return c.submitInTurn(id, c.request(ref, cmd), then) })
}

func (c *Client) request(ref Ref, cmd room.Command) rooms.Request {
	return rooms.Request{Command: cmd, Door: ref.Door, Guard: ref.Guard, Player: c.player, By: c, Account: c.share.Account, Deferrable: true}
}

// inRoom finds the room that a client means, and calls try with its exact id.
//
// Any refusal tells a stranger something about a room, so each costs a guess.
// With none left, a stranger gets one answer whether or not the room is there.
// The guess is paid first, or a burst would get through before its first refusal.
func (c *Client) inRoom(ref Ref, try func(id string) (*rooms.Snapshot, error)) (*rooms.Snapshot, error) {
	if c.In(ref.ID) {
		return try(ref.ID)
	}
	id, err := c.hub.engine.Find(ref.ID, ref.Door)
	if err != nil {
		return nil, err
	}
	if c.In(id) {
		return try(id)
	}
	if limited := c.Spend(limits.Guesses, 1); limited != nil {
		if at, _ := c.hub.engine.Peek(id); !c.seatedIn(at) {
			return nil, limited
		}
		return try(id)
	}
	at, err := try(id)
	if err == nil || room.Is(err, room.Unavailable) || c.seatedIn(at) {
		c.share.Refund(limits.Guesses, 1)
	}
	return at, err
}

func (c *Client) isOverBudget() bool { return c.share.Account.Spend(limits.CPU, 0) != nil }

// InTurn calls work. While the client's address is over its CPU budget, its
// requests to one game's rooms go one at a time, each followed by a rest. The id
// is of the room, or "" for a new one. Call it with nothing locked, so that nobody else waits too.
func (c *Client) InTurn(id string, work func() (*rooms.Snapshot, error)) (at *rooms.Snapshot, err error) {
	if !c.isOverBudget() {
		return work()
	}
	game := ""
	if at, _ := c.hub.engine.Peek(id); at != nil {
		game = at.Game()
	}
	ctx, cancel := context.WithTimeout(c.hub.tasks.Context(), maxTurnWait)
	defer cancel()
	if busy := c.share.TakeTurn(ctx, limits.CPU, game, func() { at, err = work() }); busy != nil {
		return nil, c.hub.engine.Refusal(busy)
	}
	return at, err
}

func (c *Client) submitInTurn(id string, req rooms.Request, then func(*audience) error) (*rooms.Snapshot, error) {
	if !c.isOverBudget() { // spares nearly every move two stack frames
		return c.submit(id, req, then)
	}
	return c.InTurn(id, func() (*rooms.Snapshot, error) { return c.submit(id, req, then) })
}

// submit applies a request to the room with exactly this id.
func (c *Client) submit(id string, req rooms.Request, then func(*audience) error) (at *rooms.Snapshot, err error) {
	c.hub.engine.With(id, func(l *rooms.Live) {
		at, err = l.Submit(req)
		a := audienceOf(l)
		if a == nil {
			return
		}
		if err == nil && then != nil {
			err = then(a)
			at = l.Snapshot() // it may have let the client in
		}
		a.deliverTo(c) // a reply follows the pushes that led up to it
	})
	c.resumeIfUnsure(id, err)
	return at, err
}

// resumeIfUnsure follows a request that may have seated the client, though it failed.
func (c *Client) resumeIfUnsure(id string, err error) {
	if room.Is(err, room.Unavailable) && !c.In(id) {
		c.hub.resumeLater(c)
	}
}

func (c *Client) seatedIn(at *rooms.Snapshot) bool {
	return at != nil && hasPlace(at.Room(), c.player)
}

func (c *Client) requireInRoom(a *audience) error {
	if r := a.live.Room(); !hasPlace(r, c.player) && !c.In(r.ID) {
		return room.Refuse(room.NotInRoom, "You are not in this room")
	}
	return nil
}
