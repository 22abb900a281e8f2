package rooms

import (
	"strings"
	"sync"
	"time"

	"github.com/parlor/parlor/internal/room"
	"github.com/parlor/parlor/internal/store"
)

const (
	sweepEvery = 250 * time.Millisecond
	sweepBatch = 64
)

// A sweeper handles the records that the store has down as due. Every node
// sweeps, and compare-and-set sees that each thing happens once.
type sweeper struct {
	s *Service
	// Rooms that this release cannot read are never rewritten, so they stay
	// due. They must not hide the rest.
	skipped map[string]bool
}

func newSweeper(s *Service) *sweeper { return &sweeper{s, map[string]bool{}} }

func (w *sweeper) sweep() {
	s := w.s
	s.trackSkew()
	s.clients.retryResumes()
	for last := ""; s.ctx.Err() == nil; {
		limit := sweepBatch + len(w.skipped)
		keys, err := s.store.Due(s.ctx, s.store.Now(), limit)
		if err != nil || len(keys) == 0 || keys[len(keys)-1] == last {
			return
		}
		if !w.handleAll(keys) || len(keys) < limit {
			return
		}
		last = keys[len(keys)-1]
	}
}

// handleAll handles keys side by side, so that their commits share a sync. It
// reports whether all went well.
func (w *sweeper) handleAll(keys []string) bool {
	errs := make([]error, len(keys))
	var wg sync.WaitGroup
	for i, key := range keys {
		if !w.skipped[key] {
			wg.Go(func() { errs[i] = w.handle(key) })
		}
	}
	wg.Wait()
	ok := true
	for i, err := range errs {
		if err != nil && room.Unreadable(err) {
			w.skipped[keys[i]] = true
		} else if err != nil {
			ok = false
		}
	}
	return ok
}

// handle wakes a room, or deletes a side record.
func (w *sweeper) handle(key string) (err error) {
	s := w.s
	if id, ok := strings.CutPrefix(key, roomPrefix); ok {
		s.cache.with(id, func(l *liveRoom) {
			l.fresh = l.fresh && !s.shared // another node may have seen to it
			err = l.wake()
		})
		return err
	}
	side, err := store.LoadSide(s.ctx, s.store, key)
	if err != nil || !side.Found() || side.Until > s.store.Now() {
		return err
	}
	if inUse, err := s.rules.Renew(s.ctx, key, side); inUse || err != nil {
		return err
	}
	return store.Delete(s.ctx, s.store, key, side.Rev)
}
