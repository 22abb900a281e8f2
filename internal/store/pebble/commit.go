package pebble

import (
	"cmp"
	"fmt"
	"time"

	"github.com/parlor/parlor/internal/store"
)

const (
	// heartbeat is how often the clock is saved, and a failing disk tried again.
	heartbeat = time.Second
	// maxIdleFrame is the largest frame buffer that is kept once commits have stopped.
	maxIdleFrame = 256 << 10
)

// committer is the state that only the goroutine in [Store.run] touches, and
// the channels that lead to it.
type committer struct {
	queue   queue
	tasks   chan func() // run between groups
	stopped chan struct{}

	journal   *journal
	frame     []byte
	nextGroup time.Time // none starts sooner
	idle      bool      // no group since the last heartbeat
	noSpace   error     // as of the last heartbeat
	writeErr  error     // of the last append
	folding
}

func (c *committer) init(foldEvery int) {
	c.queue.ready, c.queue.closing = make(chan struct{}, 1), make(chan struct{})
	c.tasks, c.stopped = make(chan func()), make(chan struct{})
	c.foldEvery = foldEvery
	c.nextSlice = time.NewTimer(0)
}

// run is the committer.
func (s *Store) run() {
	defer close(s.stopped)
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for {
		select {
		case <-s.queue.ready:
			time.Sleep(time.Until(s.nextGroup))
			s.watchdog.watched(s.commitWaiting)
		case <-s.nextSlice.C:
			s.watchdog.watched(func() { s.foldSlice(idleSlice) })
		case <-beat.C:
			s.watchdog.watched(s.beat)
		case task := <-s.tasks:
			s.watchdog.watched(task)
		case <-s.queue.closing:
			s.commitWaiting()
			_ = s.foldAll() // It only speeds up the next start: the journal has everything.
			return
		}
	}
}

// betweenGroups has the committer run task, and returns its error.
func (s *Store) betweenGroups(task func() error) error {
	done := make(chan error, 1)
	select {
	case s.tasks <- func() { done <- task() }:
		return <-done
	case <-s.stopped:
		return errClosed
	}
}

func (s *Store) commitWaiting() {
	g := s.queue.take()
	if g == nil {
		return
	}
	s.idle = false
	s.nextGroup = time.Now().Add(spacingAfter(g.writes, s.Now()))
	g.err = s.writeFrame(g.writes)
	s.letGo(g.writes)
	close(g.done)
	s.keepFolding(len(g.writes))
}

func (s *Store) beat() {
	s.noSpace = s.folder.checkSpace(s.foldEvery)
	_ = s.writeFrame(nil) // a failure is logged, and reported by Check
	if s.idle {
		if cap(s.frame) > maxIdleFrame {
			s.frame = nil
		}
		s.foldWhileIdle()
	}
	s.idle = true
}

// obstacle returns why changes must be refused even if the journal could take them.
func (s *Store) obstacle() error { return cmp.Or(s.noSpace, s.disk.trouble()) }

// writeFrame makes writes durable, and then visible. With none it writes an empty
// frame, which saves the clock and tries the disk.
func (s *Store) writeFrame(writes []write) error {
	if err := s.obstacle(); err != nil && len(writes) > 0 {
		return s.setRefusal(err)
	}

	s.frame = append(s.frame[:0], zeros[:frameHeader]...)
	for _, w := range writes {
		if w.wipe {
			s.frame = appendChange(s.frame, &store.Change{Key: w.Key})
		}
		s.frame = appendChange(s.frame, w.Change)
	}
	if s.writeErr = s.journal.append(s.frame, s.Now()); s.writeErr != nil {
		return s.setRefusal(s.writeErr)
	}
	s.unfolded += len(s.frame)

	index := s.db.NewBatch()
	defer index.Close()
	s.mu.Lock()
	for _, w := range writes {
		if w.wipe {
			s.overlay(w.head, &store.Change{Key: w.Key})
		}
		s.overlay(w.head, w.Change)
		s.stageIndex(index, w)
	}
	s.apply(index)
	s.mu.Unlock()

	_ = s.setRefusal(s.obstacle())
	s.journal.noteLast()
	return nil
}

// setRefusal records, logs and returns the reason why commits fail, or that
// they work again. The clock runs only while they do.
func (s *Store) setRefusal(cause error) (err error) {
	s.clock.Run(cause == nil)
	if cause != nil {
		err = fmt.Errorf("cannot write to the data folder %s: %w", s.folder.dir, cause)
	}
	switch {
	case err == nil && s.refusal == nil:
		return nil
	case err == nil:
		s.log.Info("the data folder takes changes again", "dir", s.folder.dir)
	case s.refusal == nil:
		s.log.Error("refusing changes until the data folder can be written to", "dir", s.folder.dir, "error", cause)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = err
	return err
}
