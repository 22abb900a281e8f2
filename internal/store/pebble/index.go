package pebble

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/parlor/parlor/internal/store"
)

// indexAfter returns the index that a change gives its record, if it gives it one.
func indexAfter(c *store.Change) *store.Index {
	switch {
	case c.To == noRecord:
		return nil
	case c.From == noRecord && c.Index == nil:
		return &store.Index{}
	}
	return c.Index
}

// stageIndex adds a change's effect on tags, deadlines and counts to the batch.
// These change seldom, so they skip the overlay and go to Pebble with each group.
// It works from what Pebble holds, and so is right however much of the journal
// Pebble has seen. After an error the batch is as it was.
func (s *Store) stageIndex(batch *pebble.Batch, c *store.Change) error {
	after := indexAfter(c)
	if after == nil && c.To != noRecord {
		return nil
	}
	s.unfolded += readWeight
	key := plainKey(spaceIndex, c.Key)
	var before *store.Index
	if err := s.get(batch, key, func(d *decoder) { before = d.index() }); err != nil {
		return err
	}
	if (before == nil) != (after == nil) {
		kind, _, _ := strings.Cut(c.Key, "/")
		count, err := s.count(batch, kind)
		if err != nil {
			return err
		}
		if after == nil {
			count--
		} else {
			count++
		}
		put(batch, plainKey(spaceCount, kind), binary.AppendUvarint(nil, uint64(count)))
	}

	if after == nil {
		remove(batch, key)
	} else {
		put(batch, key, appendIndex(nil, after))
	}
	stale, fresh := pointers(c.Key, before), pointers(c.Key, after)
	for _, p := range stale {
		if !slices.Contains(fresh, p) {
			// A pointer is only ever set while absent, so it may be deleted in the
			// way that leaves no tombstone for later scans to step over.
			must(batch.SingleDelete([]byte(p), nil))
		}
	}
	for _, p := range fresh {
		if !slices.Contains(stale, p) {
			put(batch, []byte(p), nil)
		}
	}
	return nil
}

// pointers returns, once each, the Pebble keys by which an index leads to its record.
func pointers(key string, index *store.Index) (keys []string) {
	if index == nil {
		return nil
	}
	for _, tag := range index.Tags {
		keys = append(keys, string(tagKey(tag, key)))
	}
	if index.Due != 0 {
		keys = append(keys, string(dueKey(index.Due, key)))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (s *Store) count(from pebble.Reader, kind string) (n int, err error) {
	err = s.get(from, plainKey(spaceCount, kind), func(d *decoder) { n = int(d.number()) })
	return n, err
}

// Count implements [store.Store].
func (s *Store) Count(_ context.Context, kind string) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return 0, errClosed
	}
	return s.count(s.db, kind)
}

// Tagged implements [store.Store].
func (s *Store) Tagged(_ context.Context, tag, after string, limit int) (keys []string, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	prefix := tagKey(tag, "")
	err = s.scan(tagKey(tag, after+"\x00"), prefixEnd(prefix), func(key, _ []byte) bool {
		if len(keys) < limit {
			keys = append(keys, string(key[len(prefix):]))
		}
		return len(keys) < limit
	})
	return keys, err
}

// A dueFloor is a time before which nothing is due. It spares each poll a walk
// over the tombstones of past deadlines. Readers raise it and the committer
// lowers it, each under its side of [Store.mu].
type dueFloor struct{ atomic.Int64 }

func (f *dueFloor) lower(at int64) { f.Store(min(f.Load(), at)) }

// Due implements [store.Store].
func (s *Store) Due(_ context.Context, now int64, limit int) (keys []string, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	floor, end := s.dueFloor.Load(), min(now, math.MaxInt64-1)+1
	if floor >= end || limit <= 0 {
		return nil, nil
	}
	earliest := end
	err = s.scan(dueKey(floor, ""), dueKey(end, ""), func(b, _ []byte) bool {
		at, key := splitDueKey(b)
		earliest, keys = min(earliest, at), append(keys, key)
		return len(keys) < limit
	})
	if err == nil {
		s.dueFloor.Store(earliest)
	}
	return keys, err
}
