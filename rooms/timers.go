package rooms

import (
	"errors"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/bots"
	"github.com/parlor/parlor/internal/room"
)

// In milliseconds, but for the counts.
const (
	retryDelay = 250
	// timeoutTries is how often a game may fail at a timeout before its match is aborted.
	timeoutTries = 3
	// maxTimeoutsAtOnce keeps a game that is always due from holding its room.
	maxTimeoutsAtOnce = 8
	// botPatience is how long a bot's turn may stand before any node takes it up.
	botPatience = 5000
	// comeback is how long after a start no room expires, so that clients can return.
	comeback = 60_000
)

// pending is what a room in memory is waiting for. Most rooms have none, and
// so no timer. Rooms that are not in memory are woken by the sweep.
type pending struct {
	timer   *time.Timer
	armedAt int64 // when timer fires; 0 if it is not running

	pushAt   int64              // presence is to be pushed
	visited  int64              // the last watcher left, and that is not stored yet
	away     map[PlayerID]int64 // since when
	bots     bots.Team
	holdOff  int64 // nothing is tried again before this
	failures int   // of the timeout for failedAt
	failedAt int64 // a deadline
}

func (l *liveRoom) waiting() *pending {
	if l.pending == nil {
		l.pending = new(pending)
	}
	return l.pending
}

func (p *pending) needsMemory() bool {
	return p != nil && (len(p.away) > 0 || len(p.bots) > 0 || p.visited != 0)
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
		p.away, p.armedAt, p.holdOff, p.pushAt = nil, 0, 0, min(p.pushAt, now)
	}
}

// stopWaiting forgets all that a room waited for, which must not pass to the
// next room of its id.
func (l *liveRoom) stopWaiting() {
	l.pending.stop()
	l.pending, l.used = nil, 0
}

// slack is how stale a room's record of its last visit may be. Expiry waits
// that much longer, so that presence need hardly ever be stored.
func (s *Service) slack() int64 { return s.ttl / 16 }

func (s *Service) expiry(r *room.Room) int64 {
	return max(r.Touched+s.ttl+s.slack(), s.presence.Since()+min(s.ttl, comeback))
}

// wakeTime is when some node must look at a room, even if none has it in memory.
func (s *Service) wakeTime(r *room.Room) int64 {
	wake := earliest(s.expiry(r), r.Status.Deadline)
	if r.ActiveBots() != 0 {
		wake = min(wake, r.Clock+botPatience)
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

// noteLastVisit starts a room's time to live when its last watcher leaves.
func (l *liveRoom) noteLastVisit() {
	s := l.s
	if now := s.store.Now(); l.room != nil && now-l.room.Touched > s.slack() {
		l.waiting().visited = now
	}
}

// schedule sets the room's timer and bots going for its present state.
func (l *liveRoom) schedule() {
	s := l.s
	if l.room == nil {
		l.stopWaiting()
		return
	}
	now := s.store.Now()
	l.trackAbsence(now)
	if l.pending != nil || l.room.ActiveBots() != 0 {
		l.waiting().bots = s.bots.Update(l.waiting().bots, l.room)
	}
	l.used = now

	_, at := l.graceEnds()
	at = earliest(at, l.room.Status.Deadline)
	if !l.fresh && len(l.watchers) > 0 {
		at = now + retryDelay
	}
	p := l.pending
	if p != nil {
		if at = earliest(at, p.visited); at != 0 {
			at = max(at, p.holdOff)
		}
		at = earliest(at, p.pushAt)
	}
	if at == 0 {
		if !p.needsMemory() {
			p.stop()
			l.pending = nil
		}
		return
	}
	// A timer that is set too early is left to fire, which spares most moves a reset.
	if p = l.waiting(); p.armedAt == 0 || at < p.armedAt {
		if p.timer != nil {
			p.timer.Stop()
		}
		id := l.id()
		p.armedAt, p.timer = at, s.tasks.After(millis(max(at-now, 1)), func() {
			s.cache.with(id, func(l *liveRoom) {
				l.waiting().armedAt = 0
				_ = l.wake() // it sets the timer to try again
			})
		})
	}
}

// wake does whatever is due in the room.
func (l *liveRoom) wake() error {
	s := l.s
	now, p := s.store.Now(), l.waiting()
	if p.pushAt != 0 && p.pushAt <= now && l.room != nil {
		l.push(l.snapshot(l.room), l.watchers, Presence, nil)
	}
	if err := l.catchUp(); err != nil || l.room == nil {
		return err
	}
	visited := p.visited
	if l.present().Any() && now-l.room.Touched > s.slack() && l.room.Due <= now {
		visited = now
	}
	if visited == 0 && l.room.Due > now {
		return nil
	}
	if _, err := l.apply(request{command: room.Touch{Visited: visited}}); err != nil {
		p.holdOff = now + retryDelay
		return err
	}
	p.visited = 0
	return nil
}

// catchUp loads the room and applies all that the clock has brought, so that a
// late timer never lets in a late move. It fails only if the store does.
func (l *liveRoom) catchUp() error {
	if !l.fresh || l.room != nil && l.room.Lost() {
		if err := l.load(); err != nil {
			l.waiting().holdOff = l.s.store.Now() + retryDelay
			return err
		}
	}
	if l.room == nil || l.pending == nil && l.room.Status.Deadline == 0 && len(l.watchers) > 0 {
		return nil // nothing can be due
	}
	now := l.s.store.Now()
	for timeouts, rest := 0, 0; l.room != nil && timeouts < maxTimeoutsAtOnce && rest < 2*games.MaxSeats; {
		cmd := l.overdue(now)
		if cmd == nil {
			break
		}
		if _, isTimeout := cmd.(room.Timeout); isTimeout {
			timeouts++
		} else {
			rest++
		}
		if err := l.applyOverdue(cmd, now); err != nil {
			return err
		}
	}
	return nil
}

// applyOverdue fails only if the store does.
func (l *liveRoom) applyOverdue(cmd room.Command, now int64) error {
	p := l.waiting()
	// Losing a race brings in another room, or news of who is connected.
	_, err := l.apply(request{command: cmd, guard: func(*Snapshot) error {
		if l.overdue(now) != cmd {
			return errOvertaken
		}
		return nil
	}})
	switch {
	case err == nil || room.Is(err, RoomNotFound) || errors.Is(err, errOvertaken):
		p.failures = 0
		p.holdOff = now + 10 // a game whose every deadline is at once must not spin
		return nil
	case room.Is(err, GameFailed):
		p.failures, p.failedAt = p.failures+1, l.room.Status.Deadline
		err = nil
	}
	p.holdOff = now + retryDelay
	return err
}

var errOvertaken = Refuse(WrongState, "That is no longer due")

// overdue returns the command that the clock calls for, or nil.
func (l *liveRoom) overdue(now int64) room.Command {
	s := l.s
	l.trackAbsence(now)
	r, p := l.room, l.pending
	if p != nil && p.failedAt != r.Status.Deadline {
		p.failures = 0
	}
	if p != nil && p.failures > 0 && now < p.holdOff {
		return nil
	}
	if p != nil && p.failures >= timeoutTries && !l.present().Any() && s.expiry(r) <= now {
		return room.Expire{Touched: r.Touched} // not even its abort can be stored
	}
	// The earliest goes first, or a game that is always due would keep its room for ever.
	who, forfeitAt := l.graceEnds()
	var expireAt int64
	if !l.present().Any() && (p == nil || p.visited == 0) {
		expireAt = s.expiry(r)
	}
	absenceAt := earliest(forfeitAt, expireAt)
	if absenceAt != 0 && absenceAt <= now && !s.presence.InTouch() {
		// Out of touch with the other nodes, this one cannot tell who is there.
		absenceAt, l.waiting().holdOff = 0, now+retryDelay
	}
	switch at := earliest(r.Status.Deadline, absenceAt); {
	case at == 0 || at > now:
		return nil
	case at == r.Status.Deadline:
		return room.Timeout{GiveUp: p != nil && p.failures >= timeoutTries-1}
	case at == forfeitAt:
		return room.Forfeit{Who: who}
	}
	return room.Expire{Touched: r.Touched}
}
