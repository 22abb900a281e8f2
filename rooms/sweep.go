package rooms

import (
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/parlor/parlor/internal/store"
)

const (
	sweepEvery = 250 * time.Millisecond
	sweepBatch = 64
)

// startSweeping attends to the records that the store has down as due. Every
// node sweeps, and compare-and-set sees that each thing happens once.
func (s *Service) startSweeping() {
	// Rooms that this release cannot read are never rewritten, so they stay
	// due. They must not hide the rest.
	skipped := map[string]bool{}
	s.every(sweepEvery, func() {
		s.trackSkew()
		s.retryResumes()
		for last := ""; s.ctx.Err() == nil; {
			limit := sweepBatch + len(skipped)
			keys, err := s.store.Due(s.ctx, s.store.Now(), limit)
			if err != nil || len(keys) == 0 || keys[len(keys)-1] == last {
				return
			}
			if !s.sweep(keys, skipped) || len(keys) < limit {
				return
			}
			last = keys[len(keys)-1]
		}
	})
}

// sweep attends to keys side by side, so that their commits share a sync. It
// reports whether all went well.
func (s *Service) sweep(keys []string, skipped map[string]bool) bool {
	errs := make([]error, len(keys))
	var wg sync.WaitGroup
	for i, key := range keys {
		if !skipped[key] {
			wg.Go(func() { errs[i] = s.attend(key) })
		}
	}
	wg.Wait()
	ok := true
	for i, err := range errs {
		if err == nil {
			continue
		}
		if unreadable(err) {
			skipped[keys[i]] = true
		} else {
			ok = false
		}
	}
	return ok
}

func (s *Service) attend(key string) error {
	if id, ok := strings.CutPrefix(key, roomPrefix); ok {
		return s.wake(id, true)
	}
	rec, c, err := s.loadSide(key)
	if err != nil || rec.Rev == (Revision{}) {
		return err
	}
	if c.until > s.store.Now() {
		return nil // renewed since the sweep began
	}
	if strings.HasPrefix(key, rulesPrefix) {
		if users, err := s.store.Tagged(s.ctx, key, "", 1); err != nil {
			return err
		} else if len(users) > 0 {
			return ignoreConflict(s.putSide(key, rec.Rev, c.data, s.rulesLease()))
		}
	}
	return ignoreConflict(s.store.Commit(s.ctx, &Change{Key: key, From: rec.Rev}))
}

// A side record is one that is no room: a script's source, a quick-match
// ticket or a notice. The sweep deletes it when its time is up.
type side struct {
	until int64
	data  []byte
}

func (v *side) code(c *coder) {
	number(c, &v.until)
	c.bytes(&v.data)
}

func (s *Service) loadSide(key string) (Record, side, error) {
	var v side
	rec, err := s.store.Load(s.ctx, key)
	if err != nil || rec.Rev == (Revision{}) {
		return rec, v, err
	}
	c := reader(rec.Value)
	v.code(&c)
	return rec, v, c.err
}

func (s *Service) putSide(key string, from Revision, data []byte, lifetime int64) error {
	v, c := side{s.store.Now() + lifetime, data}, writer(nil)
	v.code(&c)
	return s.store.Commit(s.ctx, &Change{Key: key, From: from, To: store.Next(from), Value: c.buf, Index: &Index{Due: v.until}})
}

// forceSide writes a side record over whatever is there.
func (s *Service) forceSide(key string, data []byte, lifetime int64) error {
	for range maxAttempts {
		rec, _, err := s.loadSide(key)
		if err == nil {
			err = s.putSide(key, rec.Rev, data, lifetime)
		}
		if !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return errContended
}

func ignoreConflict(err error) error {
	if errors.Is(err, ErrConflict) {
		return nil
	}
	return err
}
