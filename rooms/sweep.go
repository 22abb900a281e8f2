package rooms

import (
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/parlor/parlor/internal/store"
)

const (
	sweepEvery   = 250 * time.Millisecond
	sweepBatch   = 64
	maxSweepWait = 30 * time.Second // before a record that failed is tried again
)

// A sweeper handles the records that the store has down as due. Every node
// sweeps, and compare-and-set sees that each thing happens once.
type sweeper struct {
	s *Service
	// A record that cannot be handled stays due. It is set aside, for longer
	// each time, so that it neither hides the rest nor takes up the node's time.
	failed map[string]failure
}

type failure struct {
	retryAt time.Time
	wait    time.Duration
}

func newSweeper(s *Service) *sweeper { return &sweeper{s, map[string]failure{}} }

func (w *sweeper) sweep() {
	s := w.s
	s.trackSkew()
	s.clients.retryResumes()
	for handled := map[string]bool{}; s.ctx.Err() == nil; {
		limit := sweepBatch + len(w.failed)
		due, err := s.store.Due(s.ctx, s.store.Now(), limit)
		if err != nil {
			return
		}
		var batch []string
		for _, key := range due {
			if len(batch) < sweepBatch && !handled[key] && !time.Now().Before(w.failed[key].retryAt) {
				batch, handled[key] = append(batch, key), true
			}
		}
		// While the store takes no changes every record would fail, through no fault of its own.
		if len(batch) == 0 || !w.handleAll(batch) && s.store.Check(s.ctx) != nil || len(due) < limit && len(batch) < sweepBatch {
			break
		}
	}
	maps.DeleteFunc(w.failed, func(_ string, f failure) bool { return time.Since(f.retryAt) > maxSweepWait })
}

// handleAll handles keys side by side, so that their commits share a sync. It
// reports whether all went well.
func (w *sweeper) handleAll(keys []string) bool {
	errs := make([]error, len(keys))
	var wg sync.WaitGroup
	for i, key := range keys {
		wg.Go(func() { errs[i] = w.handle(key) })
	}
	wg.Wait()
	for i, key := range keys {
		if errs[i] == nil {
			delete(w.failed, key)
			continue
		}
		wait := min(max(2*w.failed[key].wait, sweepEvery), maxSweepWait)
		w.failed[key] = failure{time.Now().Add(wait), wait}
	}
	return errors.Join(errs...) == nil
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
