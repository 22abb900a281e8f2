package rooms

import (
	"cmp"
	"context"
	"time"

	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/rooms/bots"
	"github.com/parlor/parlor/rooms/presence"
	"github.com/parlor/parlor/rooms/room"
)

// In milliseconds.
const (
	retryDelay = 250
	// debtDelay is how long a timeout waits if the room's creator has stored too much.
	debtDelay = 1000
	// botTakeover is how long a bot's turn may go unplayed before any node plays it.
	botTakeover = 5000
	// startupGrace is how long after a start no room expires, so that clients can return.
	startupGrace = 60_000
	// longestTurn is how much longer than any TTL a deadline can keep its room.
	longestTurn = 14 * 24 * 3600 * 1000
)

// pending is what a room in memory is waiting for. Most rooms have none, and
// so no timer. Rooms that are not in memory are woken by the sweep.
type pending struct {
	timer   *time.Timer
	armedAt int64 // when timer fires; 0 if it is not running

	pushAt   int64 // presence is to be pushed
	visited  int64 // the last watcher left, and that is not stored yet
	graceAt  int64 // a grace period ends
	bots     bots.Team
	holdOff  int64 // nothing is tried again before this
	failures int   // of the timeout for failedAt
	failedAt int64 // a deadline
}

func (l *Live) waiting() *pending {
	if l.pending == nil {
		l.pending = new(pending)
	}
	return l.pending
}

func (p *pending) needsMemory() bool {
	return p != nil && (p.graceAt != 0 || len(p.bots) > 0 || p.visited != 0)
}

func (p *pending) stop() {
	if p == nil {
		return
	}
	if p.timer != nil {
		p.timer.Stop()
	}
	p.bots.Stop()
}

// restart begins every wait afresh.
func (p *pending) restart(now int64) {
	if p != nil {
		p.armedAt, p.holdOff, p.pushAt = 0, 0, min(p.pushAt, now)
	}
}

// stopWaiting forgets all that a room waited for, which must not pass to the
// next room of its id.
func (l *Live) stopWaiting() {
	l.pending.stop()
	l.pending, l.used = nil, 0
}

func (e *Engine) ttlOf(r *room.Room) int64 { return cmp.Or(r.Policy.TTL, e.ttl) }

// slack is how out of date a room's stored time of its last visit may be. Expiry
// waits that much longer, so that few visits have to be stored.
func (e *Engine) slack(r *room.Room) int64 { return e.ttlOf(r) / 16 }

// visitSlack is how stale that record may be once everyone has gone. A grace
// period that outlasts what the nodes remember is counted from it.
func (e *Engine) visitSlack(r *room.Room) int64 {
	if e.graceOf(r) > e.grace {
		return min(e.slack(r), e.grace)
	}
	return e.slack(r)
}

// expiry returns when a room goes if nobody uses it. A running clock is left to run out first.
func (e *Engine) expiry(r *room.Room) int64 {
	ttl := e.ttlOf(r)
	timeout := min(r.NextTimeout(), r.Touched+e.maxTTL+longestTurn)
	return max(r.Touched+ttl+e.slack(r), e.node.Since()+min(ttl, startupGrace), timeout)
}

// wakeTime is when some node must look at a room, even if none has it in memory.
func (e *Engine) wakeTime(r *room.Room) int64 {
	expiry := e.expiry(r)
	if expiry <= r.Clock { // a finished room, which only a connection still keeps
		expiry = r.Clock + e.slack(r)
	}
	wake := earliest(expiry, r.NextTimeout())
	if r.ActiveBots() != 0 {
		wake = min(wake, r.Clock+botTakeover)
	}
	return max(wake, r.Clock+1)
}

// earliest treats 0 as never.
func earliest(a, b int64) int64 {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

func (l *Live) keptBy(m presence.Members) bool { return l.room.KeptBy(m.Seats, m.Any()) }

// noteLastVisit restarts a room's TTL as the last connection that kept it from expiring leaves this node.
func (l *Live) noteLastVisit() {
	if now := l.e.store.Now(); l.room != nil && now-l.room.LastVisit() > l.e.visitSlack(l.room) {
		l.waiting().visited = now
	}
}

// schedule sets the room's timer and bots going for its present state.
func (l *Live) schedule() {
	if l.room == nil {
		l.stopWaiting()
		return
	}
	now := l.e.store.Now()
	l.trackAbsence()
	l.used = now
	if l.pending != nil || l.room.ActiveBots() != 0 {
		l.waiting().bots = l.e.bots.Update(l.waiting().bots, l.room)
	}
	at := l.nextWake(now)
	if at == 0 {
		if !l.pending.needsMemory() {
			l.pending.stop()
			l.pending = nil
		}
		return
	}
	// A timer that is too early is left to fire, so most moves need not reset it.
	if p := l.waiting(); p.armedAt == 0 || at < p.armedAt {
		if p.timer != nil {
			p.timer.Stop()
		}
		e, id := l.e, l.ID()
		p.armedAt, p.timer = at, e.tasks.After(millis(max(at-now, 1)), func() {
			e.With(id, func(l *Live) {
				l.waiting().armedAt = 0
				_ = l.wake() // the timer is set to try again
			})
		})
	}
}

// nextWake returns when the room next needs looking at, or 0.
func (l *Live) nextWake(now int64) int64 {
	if p := l.pending; p != nil && p.graceAt != 0 && p.graceAt <= now && l.here.Any() {
		l.pushSoon() // clients see a grace period end, even if nothing follows from it
	}
	graceAt := l.nextGraceEnd(now)
	if graceAt != 0 || l.pending != nil {
		l.waiting().graceAt = graceAt
	}
	at := earliest(graceAt, l.room.NextTimeout())
	if l.room.Overdue(l.presenceAt(now)) != nil {
		at = now
	}
	if !l.fresh && l.here.Any() {
		at = now + retryDelay
	}
	if p := l.pending; p != nil {
		if at = earliest(at, p.visited); at != 0 {
			at = max(at, p.holdOff)
		}
		at = earliest(at, p.pushAt)
	}
	return at
}

// nextGraceEnd leaves out grace periods whose end nobody is there to see, unless it closes the room.
func (l *Live) nextGraceEnd(now int64) int64 {
	switch {
	case l.away == nil || !l.present().Any() && !l.room.Policy.Basic:
		return 0
	case !l.e.node.InTouch():
		return now + retryDelay
	}
	return l.away.nextEnd(now)
}

// wakeRoom is the [store.DueHandler] of rooms.
func (e *Engine) wakeRoom(_ context.Context, key string) (err error) {
	id, _ := IDOf(key)
	e.With(id, func(l *Live) {
		l.fresh = l.fresh && !e.node.InCluster() // another node may have handled it
		err = l.wake()
	})
	return err
}

// wake does whatever is due in the room.
func (l *Live) wake() error {
	now, p := l.e.store.Now(), l.waiting()
	if p.pushAt != 0 && p.pushAt <= now && l.room != nil {
		l.trackAbsence()
		l.push(Push{At: l.Snapshot(), PresenceOnly: true})
	}
	if r := l.room; r != nil && r.Status.Deadline != r.Status.TurnClock {
		if err := l.e.cfg.Accounts.ByID(r.Origin).Spend(limits.Storage, 0); err != nil {
			p.holdOff = now + debtDelay
			return err
		}
	}
	if err := l.catchUp(room.PlayerID{}); err != nil || l.room == nil {
		return err
	}
	visited := p.visited
	if l.keptBy(l.present()) && now-l.room.LastVisit() > l.e.slack(l.room) && l.room.Due <= now {
		visited = now
	}
	if visited == 0 && l.room.Due > now {
		return nil
	}
	// A room with a short TTL needs this all the time, so it waits if its creator has stored too much.
	_, err := l.apply(&Request{Command: room.Touch{Visited: visited, Stalled: now-l.room.Clock >= botTakeover}, Deferrable: true})
	if err != nil {
		p.holdOff = now + retryDelay
	}
	if !room.Is(err, room.Unavailable) && !room.Is(err, room.RateLimited) {
		p.visited = 0
	}
	return err
}
