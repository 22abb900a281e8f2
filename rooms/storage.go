package rooms

import (
	"maps"
	"sync"
	"time"
)

// What one address may have stored, in bytes. A room's value replaces the last,
// so it counts for less than a log entry, which stays.
const (
	storageBurst     = 32 << 20
	storagePerSecond = 256 << 10
	valueDiscount    = 8
	minCharge        = 1 << 10 // for the commit itself
)

var errStoredTooMuch = Refuse(RateLimited, "Your address is storing too much; wait a moment")

// storage charges each commit to an origin: that of the client that asked, or
// for timeouts and bots that of the room's creator. The size of a commit is known
// only once it is made, so an origin may run into debt, and then has to wait.
type storage struct {
	mu     sync.Mutex
	paidAt map[string]time.Time // when each origin will have its whole burst again
}

func (s *storage) inDebt(origin string) bool {
	if origin == "" {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Until(s.paidAt[origin]) > storageBurst/storagePerSecond*time.Second
}

func (s *storage) charge(origin string, w *write) {
	if origin == "" {
		return
	}
	size := len(w.change.Value)/valueDiscount + len(w.change.Entry.Data)
	for _, p := range w.puts {
		size += len(p.Value)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paidAt == nil {
		s.paidAt = map[string]time.Time{}
	}
	now := time.Now()
	s.paidAt[origin] = now.Add(max(s.paidAt[origin].Sub(now), 0) + time.Duration(max(size, minCharge))*time.Second/storagePerSecond)
}

func (s *storage) prune() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.paidAt, func(_ string, at time.Time) bool { return time.Until(at) <= 0 })
}
