package pebble

import (
	"bytes"
	"context"

	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/internal/store/packed"
)

// Load implements [store.Store].
func (s *Store) Load(_ context.Context, key string) (r store.Record, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return r, errClosed
	}
	if h := s.heads[key]; h != nil && h.dirty {
		return store.Record{Rev: h.rev, Value: bytes.Clone(h.value)}, nil
	}
	err = s.get(s.db, plainKey(spaceRecord, key), func(d *decoder) {
		r.Rev = d.header().rev
		r.Value = bytes.Clone(d.rest)
	})
	return r, err
}

// Log implements [store.Store].
func (s *Store) Log(_ context.Context, key string, from uint64, limit int) (entries []store.Entry, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	h := s.heads[key]
	if h == nil {
		if h, err = s.readHead(key); err != nil {
			return nil, err
		}
	}
	if from = max(from, h.logStart); from < h.logEnd {
		err = s.scan(logKey(key, from), logKey(key, h.logEnd), func(_, chunk []byte) bool {
			entries = packed.Log(chunk).From(from).Collect(entries, limit)
			return len(entries) < limit
		})
		if err != nil {
			return nil, err
		}
	}
	return h.log.From(from).Collect(entries, limit), nil
}
