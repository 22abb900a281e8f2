package rooms

import (
	"errors"
	"time"

	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms/room"
)

// apply is the one path by which a room changes: step, commit, push.
//
// Nothing is cached, pushed or returned before its commit is done.
func (l *Live) apply(req *Request) (*Snapshot, error) {
	current := !l.e.node.InCluster() // on a single node the cache is always current
	for range store.MaxAttempts {
		if !l.fresh {
			if err := l.load(); err != nil {
				return nil, err
			}
			current = true
		}
		d, err := l.step(req)
		if err == nil && d.Effect != room.Unchanged {
			at, err := l.save(d, req)
			if errors.Is(err, store.ErrConflict) && req.With == nil {
				continue
			}
			return at, err
		}
		// Nothing is committed, so no compare-and-set would reveal a stale cache. Check it here.
		if rev := l.rev; !current {
			if err := l.load(); err != nil {
				return nil, err
			}
			if current = true; l.rev != rev {
				continue
			}
		}
		return l.answer(req, d, err)
	}
	return nil, l.e.Refusal(store.ErrContended)
}

// step applies a command to the cached room, if the request's door and guard let it.
func (l *Live) step(req *Request) (*room.Draft, error) {
	if _, creating := req.Command.(*room.Create); l.room != nil && !creating {
		if !l.room.VisibleTo(req.Door) {
			return nil, room.ErrNoRoom
		}
		if req.Guard != nil {
			if err := req.Guard(l.Snapshot()); err != nil {
				return nil, err
			}
		}
	}
	defer req.chargeTimeSince(req.startTiming())
	now := l.e.store.Now()
	return room.Apply(l.room, req.Command, room.Env{Now: now, Skew: l.e.skew.Load(), Presence: l.presenceAt(now), Games: l.e.cfg.Games})
}

// answer is for a request that stores nothing.
func (l *Live) answer(req *Request, d *room.Draft, refusal error) (at *Snapshot, err error) {
	if l.room != nil && (refusal == nil || l.room.VisibleTo(req.Door)) {
		at = l.Snapshot()
	}
	if refusal == nil {
		at.repeated = d.Repeated
	} else if room.Is(refusal, room.GameFailed) {
		l.e.logFailure(l.gameOf(req), refusal)
	}
	return at, refusal
}

// logFailure logs the cause of a game's failure, which its players are not told.
func (e *Engine) logFailure(game string, failure error) {
	e.log.Error("a game failed", "game", game, "error", room.Cause(failure))
}

func (l *Live) gameOf(req *Request) string {
	if create, ok := req.Command.(*room.Create); ok {
		return create.Rules.GameName
	}
	return l.room.GameName
}

// save commits a draft, and then publishes it.
func (l *Live) save(d *room.Draft, req *Request) (*Snapshot, error) {
	w := new(write)
	if err := w.prepare(l, d, req); room.Is(err, room.Unavailable) {
		return nil, err
	} else if err != nil {
		return l.answer(req, nil, err)
	}
	if err := l.e.commit(w); err != nil {
		return nil, err
	}
	defer req.chargeTimeSince(req.startTiming())
	return w.publish(), nil
}

// commit stores writes, all or none. Its error is [store.ErrConflict], or a refusal.
func (e *Engine) commit(all ...*write) error {
	changes := all[0].changes
	for _, w := range all[1:] {
		changes = append(changes, w.changes...)
	}
	began := sinceStart()
	err := e.store.Commit(e.ctx, changes...)
	if e.cfg.OnCommit != nil {
		e.cfg.OnCommit(sinceStart() - began)
	}
	conflict := errors.Is(err, store.ErrConflict)
	if err == nil || !conflict && store.WasStored(e.ctx, e.store, changes[0]) {
		return nil
	}
	for _, w := range all {
		if conflict {
			w.live.readInbox() // so that the audience sees the winner's changes one by one
		}
		w.live.fresh = false
	}
	if conflict {
		return store.ErrConflict
	}
	// The commit may still succeed, so it is not retried. The client is told that the outcome is unknown.
	return e.Refusal(err)
}

// No count of requests bounds what they cost: one may run a script for a second,
// or greet hundreds of connections. So an account is charged for the time that
// its steps and their pushes take.

var processStart = time.Now()

// sinceStart reads the monotonic clock alone, which is cheaper than [time.Now].
func sinceStart() time.Duration { return time.Since(processStart) }

func (req *Request) isMetered() bool { return req.Account != nil && req.Account.ID() != "" }

func (req *Request) startTiming() time.Duration {
	if !req.isMetered() {
		return 0
	}
	return sinceStart()
}

func (req *Request) chargeTimeSince(began time.Duration) {
	if req.isMetered() {
		req.Account.Charge(limits.CPU, int((sinceStart() - began).Microseconds()))
	}
}
