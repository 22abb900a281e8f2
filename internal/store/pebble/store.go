// Package pebble is the default [store.Store]: a folder on disk, which one
// process has to itself. It knows nothing of what its records mean.
//
// Writing each change to Pebble would cost more than all the rest of a move,
// so a change gets there in two steps:
//
//  1. One goroutine, the committer, appends all waiting changes to a journal
//     with one write and one sync. It then shows them to readers, in an overlay
//     in memory, and acknowledges them.
//  2. Every few megabytes it folds the overlay into Pebble: one snapshot and
//     one chunk of log for each record, however often that changed. Once Pebble
//     has flushed them, that part of the journal is used again.
//
// The committer reads nothing, and nobody reads the disk under a lock that it
// needs, so a slow read delays only the call that makes it.
//
// The journal takes the place of Pebble's write-ahead log, whose errors would
// end the process. After a crash Pebble holds some prefix of what it was given,
// and Open replays the journal over that; applying a change twice is harmless.
package pebble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/internal/store/uptime"
)

var errClosed = errors.New("the store is closed")

// Options configure a Store. The zero Options are the ones for production.
type Options struct {
	Logger *slog.Logger // nil logs nothing
	FS     vfs.FS       // nil is the operating system's

	foldEvery, maxHeads int // lowered by tests
}

// A Store keeps records in a data folder.
type Store struct {
	log    *slog.Logger
	folder *folder
	disk   *disk
	db     *pebble.DB

	clock        uptime.Clock
	watchdog     watchdog
	stopWatching func()

	calls    sync.WaitGroup // calls that may be reading Pebble
	mu       sync.Mutex     // never held while the disk is read or written
	released sync.Cond      // some heads are no longer held
	heads    map[string]*head
	maxHeads int
	counts   map[string]int // by kind
	dueFloor dueFloor
	refusal  error // why commits fail at present
	closed   bool

	committer
	backingUp sync.Mutex
	close     func() error
}

// Open opens the data folder, or makes one if dir is absent or holds no data.
// It leaves a folder that it refuses as it was. Its errors are written for the
// person who runs the server.
func Open(dir string, opts Options) (*Store, error) {
	f, err := lockFolder(cmp.Or(opts.FS, vfs.Default), dir)
	if err != nil {
		return nil, err
	}
	s := newStore(f, opts)
	s.init(cmp.Or(opts.foldEvery, s.folder.foldEvery()))
	if err := s.recover(); err != nil {
		_ = s.release() // The first error is the one to act on.
		return nil, err
	}
	s.disk.serving.Store(true)
	s.close = sync.OnceValue(s.shutDown)
	s.stopWatching = s.clock.Watch(s.log, s.checkProgress)
	go s.run()
	return s, nil
}

func newStore(f *folder, opts Options) *Store {
	s := &Store{
		log:      limits.Logger(cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))),
		folder:   f,
		disk:     newDisk(f.fs, f.path(tablesName)),
		heads:    map[string]*head{},
		maxHeads: cmp.Or(opts.maxHeads, maxHeads),
		counts:   map[string]int{},
	}
	s.released.L = &s.mu
	return s
}

// Close finishes the commits under way and unlocks the folder. Later calls of
// other methods fail. A full disk does not hold it up, and loses nothing.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	s.queue.close()
	<-s.stopped
	s.stopWatching()
	s.mu.Lock()
	s.closed, s.refusal = true, errClosed
	s.mu.Unlock()
	s.calls.Wait()
	if err := s.release(); err != nil {
		return fmt.Errorf("closing the data folder %s: %w", s.folder.dir, err)
	}
	return nil
}

// release closes whatever is open.
func (s *Store) release() error {
	s.disk.serving.Store(false)
	err := s.closeTables()
	if s.journal != nil {
		err = errors.Join(err, s.journal.close())
	}
	return errors.Join(err, s.folder.lock.Close())
}

// Now implements [store.Store]. Each journal frame records the clock, and one
// is written every second at least, so a crash sets it back by no more. It
// stands still while changes are refused, the disk stalls or the process is suspended.
func (s *Store) Now() int64 { return s.clock.Now() }

// SetClock implements [store.Store]. It folds the journal, since replaying an
// older frame would move the clock forward again.
func (s *Store) SetClock(_ context.Context, now int64) error {
	return s.betweenGroups(func() error {
		s.clock.Set(now)
		return s.foldAll()
	})
}

// Check implements [store.Store].
func (s *Store) Check(context.Context) error {
	if s.watchdog.stalled.Load() {
		return fmt.Errorf("cannot write to the data folder %s: the disk has stalled", s.folder.dir)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refusal
}

// Bus implements [store.Store]. There is never another node.
func (s *Store) Bus() store.Bus { return nil }
