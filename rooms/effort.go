package rooms

import (
	"context"
	"math"
	"time"

	"github.com/parlor/parlor/internal/throttle"
)

// No count of requests bounds what they cost: one may run a script for a second,
// or greet hundreds of connections. So an origin is charged for the time that its
// steps and their pushes take. While it is in debt, its requests to a game's
// rooms go one at a time, each followed by a rest.

// effortRate is in microseconds: a quarter of one core.
var effortRate = throttle.Rate{Burst: 1e6, Every: 4 * time.Microsecond}

const effortPatience = 10 * time.Second

var errTooCostly = Refuse(RateLimited, "Your address keeps this game too busy; wait a moment")

type effort struct {
	spent throttle.Ledger
	turns throttle.Slots[effortKey]
}

type effortKey struct{ origin, game string }

func (e *effort) init() {
	e.spent.Rate = effortRate
	// Each connection has one request under way at most, which bounds the queue.
	e.turns = throttle.Slots[effortKey]{Total: math.MaxInt, PerKey: 1, Queue: math.MaxInt}
}

// paced calls work, in its turn if the client's origin is in debt. The id is of
// the room that it is for, or "" for a new one. It is called with nothing locked,
// so that nobody else waits with it.
func (c *Client) paced(id string, work func() error) (err error) {
	e, key := &c.s.effort, effortKey{origin: c.origin()}
	if !e.spent.InDebt(key.origin) {
		return work()
	}
	if at, _ := c.s.Peek(id); at != nil {
		key.game = at.Game()
	}
	ctx, cancel := context.WithTimeout(c.s.ctx, effortPatience)
	defer cancel()
	if e.turns.Do(ctx, key, func() { err = work() }) != nil {
		return errTooCostly
	}
	return err
}

// runPaced is run, in the client's turn.
func (c *Client) runPaced(id string, req request, then func(*liveRoom) error) (res result, err error) {
	if !c.s.effort.spent.InDebt(c.origin()) { // spares nearly every move two frames
		return c.run(id, req, then)
	}
	err = c.paced(id, func() (err error) {
		res, err = c.run(id, req, then)
		return err
	})
	return res, err
}

// timed calls work, and charges its time to the request's client, if it has one.
func (e *effort) timed(req request, work func()) {
	if req.by == nil || req.by.origin() == "" {
		work()
		return
	}
	began := time.Since(processStart)
	work()
	e.spent.Charge(req.by.origin(), int((time.Since(processStart) - began).Microseconds()))
}
