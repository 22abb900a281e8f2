package pebble

import (
	"cmp"
	"context"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/parlor/parlor/internal/store"
)

// A write is a change, and what it replaces.
type write struct {
	*store.Change
	head   *head
	before *store.Index // as Pebble has it; read only if the change replaces it
	wipe   bool         // the record that is there is deleted first
}

// Commit implements [store.Store]. The changes share a frame of the journal,
// which survives a crash whole or not at all. It waits for the disk whatever
// becomes of the context, because until then the committer is reading them.
//
// The caller's goroutine holds the records and reads what they replace, so that
// a slow read delays no other commit.
func (s *Store) Commit(_ context.Context, changes ...*store.Change) error {
	if len(changes) == 0 {
		return nil
	}
	writes := make([]write, len(changes))
	for i, c := range changes {
		writes[i].Change = c
	}
	if err := s.hold(writes); err != nil {
		return err
	}
	err := s.prepare(writes)
	s.calls.Done()
	if err == nil {
		if g := s.queue.push(writes); g != nil {
			<-g.done
			return g.err
		}
	}
	s.letGo(writes)
	return cmp.Or(err, errClosed)
}

// hold waits until no other commit has any of these records, and takes them
// until [Store.letGo]. It begins a call, as [Store.enter] does.
func (s *Store) hold(writes []write) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	isHeld := func(w write) bool { return w.head != nil && w.head.held }
	for {
		for i, w := range writes {
			writes[i].head = s.heads[w.Key]
		}
		if !slices.ContainsFunc(writes, isHeld) {
			break
		}
		s.released.Wait()
	}
	if s.closed {
		return errClosed
	}
	s.calls.Add(1)
	for i, w := range writes {
		if w.head == nil {
			writes[i].head = s.addHead(w.Key)
		}
		writes[i].head.held = true
	}
	if len(s.heads) > s.maxHeads {
		s.evict()
	}
	return nil
}

// prepare reads what writes replace, and compares their revisions.
func (s *Store) prepare(writes []write) error {
	for i := range writes {
		w := &writes[i]
		if err := s.read(s.db, w); err != nil {
			return err
		}
		if !w.Overwrite && w.head.rev != w.From {
			return store.ErrConflict
		}
		w.wipe = w.Overwrite && w.head.rev != noRecord
		if w.Index != nil && w.Index.KeepTags && w.before != nil && !w.wipe {
			// The journal holds whole indexes, since it is replayed over any earlier state.
			whole := *w.Change
			whole.Index = &store.Index{Tags: w.before.Tags, Due: w.Index.Due}
			w.Change = &whole
		}
	}
	return nil
}

// read loads a write's head if need be, and the index that it replaces.
func (s *Store) read(indexes pebble.Reader, w *write) error {
	if !w.head.loaded {
		var stored header
		if err := s.get(s.db, plainKey(spaceRecord, w.Key), func(d *decoder) { stored = d.header() }); err != nil {
			return err
		}
		s.mu.Lock()
		w.head.header, w.head.loaded = stored, true
		s.mu.Unlock()
	}
	if !replacesIndex(w.Change) {
		return nil
	}
	return s.get(indexes, plainKey(spaceIndex, w.Key), func(d *decoder) { w.before = d.index() })
}

// letGo releases the records that [Store.hold] took.
func (s *Store) letGo(writes []write) {
	s.mu.Lock()
	for _, w := range writes {
		w.head.held = false
	}
	s.mu.Unlock()
	s.released.Broadcast()
}
