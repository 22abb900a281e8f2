package rooms

import (
	"fmt"
	"sync"
	"time"
)

const (
	tidyEvery = 5 * time.Second

	// In milliseconds.
	linger = 10_000 // a room stays in memory with nobody connected
	// In case a hint was lost, a cluster checks a room against the store soon
	// after it falls quiet, and now and then while it stays so.
	recheckSoon, recheckLater = 5000, 30_000
)

// A hotRoom is a room in memory: its last known value, and all that is not
// stored. Its lock serialises this node's work on the room.
type hotRoom struct {
	id, key string

	// Guarded by Service.mu.
	holds   int
	mail    []Message
	mailing bool

	mu         sync.Mutex
	room       *room // nil if there is none
	rev        Revision
	fresh      bool // room is the store's, as far as this node knows
	subscribed bool
	used       int64 // when it was last worked on
	recheckAt  int64

	watchers    []watcher
	here, there attendance // on this node, and on the others
	announced   *report    // what the census was last told
	chat        []ChatLine

	pending *pending // nil unless something is waiting on the clock
}

// lock returns a room's place in memory, locked. The room itself may not have
// been loaded, or exist.
func (s *Service) lock(id string) *hotRoom {
	s.mu.Lock()
	h := s.hot[id]
	if h == nil {
		key := roomPrefix + id
		h = &hotRoom{id: key[len(roomPrefix):], key: key}
		s.hot[h.id] = h
	}
	h.holds++
	hasMail := len(h.mail) > 0
	s.mu.Unlock()

	h.mu.Lock()
	if hasMail {
		s.readMail(h)
	}
	return h
}

// unlock acts on whatever has changed, and lets go of the room.
func (s *Service) unlock(h *hotRoom) {
	s.announce(h)
	s.schedule(h)
	h.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if h.holds--; h.holds == 0 && h.room == nil {
		s.evict(h)
	}
}

// evict drops a room that nobody holds. s.mu is held.
func (s *Service) evict(h *hotRoom) {
	delete(s.hot, h.id)
	h.pending.stop()
	if h.subscribed {
		s.bus.Unsubscribe(h.key)
	}
}

// load brings the cached room up to date with the store.
func (s *Service) load(h *hotRoom) error {
	h.fresh = false
	if s.bus != nil && !h.subscribed {
		// Subscribing first leaves no moment in which a change goes unheard.
		if err := s.bus.Subscribe(s.ctx, h.key); err != nil {
			s.bus.Unsubscribe(h.key)
			return s.unavailable(err)
		}
		h.subscribed = true
	}
	rec, err := s.store.Load(s.ctx, h.key)
	if err != nil {
		return s.unavailable(err)
	}
	if rec.Rev == h.rev && (h.room == nil || !h.room.lost()) {
		h.fresh, h.recheckAt = true, s.store.Now()+recheckLater
		return nil
	}
	return s.adopt(h, rec)
}

// adopt installs a record that this node did not just write.
func (s *Service) adopt(h *hotRoom, rec Record) error {
	if h.room != nil && rec.Rev.Epoch != h.rev.Epoch {
		s.install(h, h.room, Revision{}, Closed, nil)
	}
	if rec.Rev == (Revision{}) {
		return nil
	}
	r, err := s.open(rec.Value, h.room)
	if err != nil {
		h.fresh = false
		return s.unavailable(fmt.Errorf("opening a room: %w", err))
	}
	s.install(h, r, rec.Rev, "", nil)
	return nil
}

// hotIDs returns the rooms in memory that pass a test, which may read only
// what Service.mu guards.
func (s *Service) hotIDs(test func(*hotRoom) bool) (ids []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, h := range s.hot {
		if test(h) {
			ids = append(ids, id)
		}
	}
	return ids
}

// tidy evicts idle rooms, and rechecks quiet ones.
func (s *Service) tidy() {
	now := s.store.Now()
	quiet := s.hotIDs(func(h *hotRoom) bool {
		switch {
		case h.holds > 0:
		case len(h.watchers) == 0 && now-h.used > linger && !h.pending.needsMemory():
			s.evict(h)
		default: // with no holds, nobody has the room's lock
			return s.bus != nil && len(h.watchers) > 0 && now >= h.recheckAt
		}
		return false
	})
	s.recheck(quiet, func(*hotRoom) {})
	s.census.forget(now - s.grace)
}

func (s *Service) recheck(ids []string, then func(*hotRoom)) {
	for _, id := range ids {
		if s.ctx.Err() != nil {
			return
		}
		h := s.lock(id)
		_ = s.load(h) // a room that fails to load is left stale, and retries by itself
		then(h)
		s.unlock(h)
	}
}
