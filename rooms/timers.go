package rooms

import (
	"errors"
	"time"
)

// In milliseconds, but for the count.
const (
	retryDelay = 250
	// timeoutTries is how often a game may fail at a timeout before its match is aborted.
	timeoutTries = 3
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
	bots     map[botTurn]*bot
	holdOff  int64 // nothing is tried again before this
	failures int   // of the timeout for failedAt
	failedAt int64 // a deadline
}

func (h *hotRoom) waiting() *pending {
	if h.pending == nil {
		h.pending = new(pending)
	}
	return h.pending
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
	for _, b := range p.bots {
		b.cancel()
	}
}

// stopWaiting forgets all that a room waited for, which must not pass to the
// next room of its id.
func (h *hotRoom) stopWaiting() {
	h.pending.stop()
	h.pending, h.used = nil, 0
}

// slack is how stale a room's record of its last visit may be. Expiry waits
// that much longer, so that presence need hardly ever be stored.
func (s *Service) slack() int64 { return s.ttl / 16 }

func (s *Service) expiry(r *room) int64 {
	return max(r.touched+s.ttl+s.slack(), s.awake.Load()+min(s.ttl, comeback))
}

// wakeTime is when some node must look at a room, even if none has it in memory.
func (s *Service) wakeTime(r *room, now int64) int64 {
	wake := earliest(s.expiry(r), r.status.Deadline)
	if r.activeBots() != 0 {
		wake = min(wake, now+botPatience)
	}
	return max(wake, now+1)
}

// earliest treats 0 as never.
func earliest(a, b int64) int64 {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

// lastOut starts a room's time to live when its last watcher leaves.
func (s *Service) lastOut(h *hotRoom) {
	if now := s.store.Now(); h.room != nil && now-h.room.touched > s.slack() {
		h.waiting().visited = now
	}
}

// schedule sets the room's timer and bots going for its present state.
func (s *Service) schedule(h *hotRoom) {
	if h.room == nil {
		h.stopWaiting()
		return
	}
	now := s.store.Now()
	s.trackAbsence(h, now)
	s.directBots(h)
	h.used = now

	_, at := s.graceEnds(h)
	at = earliest(at, h.room.status.Deadline)
	if !h.fresh && len(h.watchers) > 0 {
		at = now + retryDelay
	}
	p := h.pending
	if p != nil {
		if at = earliest(at, p.visited); at != 0 {
			at = max(at, p.holdOff)
		}
		at = earliest(at, p.pushAt)
	}
	if at == 0 {
		if !p.needsMemory() {
			p.stop()
			h.pending = nil
		}
		return
	}
	// A timer that is set too early is left to fire, which spares most moves a reset.
	if p = h.waiting(); p.armedAt == 0 || at < p.armedAt {
		if p.timer != nil {
			p.timer.Stop()
		}
		id := h.id
		p.armedAt, p.timer = at, s.after(millis(max(at-now, 1)), func() { _ = s.wake(id, false) })
	}
}

// wake does whatever is due in a room. The sweep passes indexed, as the store
// has the room down as due.
func (s *Service) wake(id string, indexed bool) error {
	h := s.lock(id)
	defer s.unlock(h)
	now, p := s.store.Now(), h.waiting()
	if !indexed {
		p.armedAt = 0
	}
	if p.pushAt != 0 && p.pushAt <= now && h.room != nil {
		h.push(s.snapshot(h, h.room), h.watchers, Presence, nil)
	}
	if indexed && s.bus != nil {
		h.fresh = false
	}
	if err := s.settle(h); err != nil || h.room == nil {
		return err
	}
	visited := p.visited
	if h.present() != (attendance{}) && now-h.room.touched > s.slack() && h.room.due <= now {
		visited = now
	}
	if visited == 0 && h.room.due > now {
		return nil
	}
	if _, err := s.apply(h, order{command: upkeep{visited}}); err != nil {
		p.holdOff = now + retryDelay
		return err
	}
	p.visited = 0
	return nil
}

// settle loads a room and applies what the clock has brought, so that a late
// timer never lets in a late move. It fails only if the store does.
func (s *Service) settle(h *hotRoom) error {
	if !h.fresh || h.room != nil && h.room.lost() {
		if err := s.load(h); err != nil {
			h.waiting().holdOff = s.store.Now() + retryDelay
			return err
		}
	}
	if h.room == nil || h.pending == nil && h.room.status.Deadline == 0 && len(h.watchers) > 0 {
		return nil // nothing can be due
	}
	now := s.store.Now()
	cmd := s.overdue(h, now)
	if cmd == nil {
		return nil
	}
	p := h.waiting()
	// Losing a race brings in another room, or news of who is connected.
	_, err := s.apply(h, order{command: cmd, guard: func(*Snapshot) error {
		if s.overdue(h, now) != cmd {
			return errOvertaken
		}
		return nil
	}})
	switch {
	case err == nil || is(err, RoomNotFound) || errors.Is(err, errOvertaken):
		p.failures = 0
		p.holdOff = now + 10 // a game whose every deadline is at once must not spin
		return nil
	case is(err, GameFailed):
		p.failures, p.failedAt = p.failures+1, h.room.status.Deadline
		err = nil
	}
	p.holdOff = now + retryDelay
	return err
}

var errOvertaken = Refuse(WrongState, "That is no longer due")

// overdue returns the command that the clock calls for, or nil.
func (s *Service) overdue(h *hotRoom, now int64) command {
	s.trackAbsence(h, now)
	r, p := h.room, h.pending
	if p != nil && p.failedAt != r.status.Deadline {
		p.failures = 0
	}
	if p != nil && p.failures > 0 && now < p.holdOff {
		return nil
	}
	// The earliest goes first, or a game that is always due would keep its room for ever.
	who, vanishAt := s.graceEnds(h)
	var expireAt int64
	if h.present() == (attendance{}) && (p == nil || p.visited == 0) {
		expireAt = s.expiry(r)
	}
	absenceAt := earliest(vanishAt, expireAt)
	if absenceAt != 0 && absenceAt <= now && s.bus != nil && s.peers.deaf(now) {
		// Out of touch with the other nodes, this one cannot tell who is there.
		absenceAt, h.waiting().holdOff = 0, now+retryDelay
	}
	switch at := earliest(r.status.Deadline, absenceAt); {
	case at == 0 || at > now:
		return nil
	case at == r.status.Deadline:
		return timeout{giveUp: p != nil && p.failures >= timeoutTries-1}
	case at == vanishAt:
		return vanish{who}
	}
	return expire{r.touched}
}
