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

// applyInTurn is apply for a client's request.
func (l *liveRoom) applyInTurn(req request) (res result, err error) {
	e, origin := &l.s.effort, req.by.origin()
	if !e.spent.InDebt(origin) {
		return l.apply(req)
	}
	key := effortKey{origin: origin}
	if l.room != nil {
		key.game = l.room.GameName
	}
	ctx, cancel := context.WithTimeout(l.s.ctx, effortPatience)
	defer cancel()
	if e.turns.Do(ctx, key, func() { res, err = l.apply(req) }) != nil {
		return result{}, errTooCostly
	}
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
