package load

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// maxWarmUp lets Node's compiler and both collectors settle before a window.
const maxWarmUp = 2 * time.Second

// A table is a room with its players connected.
type table interface {
	// move returns when the mover has any reply and every player has the push.
	move() error
	// renew waits for any spectators, starts the next match or round if it is
	// time, and says how many changes that took.
	renew() (changes int, err error)
}

// A Game seats the players of the nth room.
type Game func(r *run, n int) (table, error)

// Closed has every room move again as soon as its last move has arrived.
func Closed(rooms int, game Game) Workload {
	return func(r *run) error { return r.play(rooms, game, 0) }
}

// Paced has every room move once in each period, spread evenly over it.
func Paced(rooms int, period time.Duration, game Game) Workload {
	return func(r *run) error { return r.play(rooms, game, period) }
}

// A session is the time during which tables play.
type session struct {
	*run
	pace      time.Duration
	recording atomic.Bool
	recorded  chan struct{} // holds a value once a move has been recorded
	stop      chan struct{}
}

func (r *run) play(rooms int, game Game, pace time.Duration) error {
	tables, err := several(r, rooms, game)
	if err != nil {
		return err
	}
	s := &session{run: r, pace: pace, recorded: make(chan struct{}, 1), stop: make(chan struct{})}
	var playing sync.WaitGroup
	start := time.Now()
	for i, t := range tables {
		r.spawn(&playing, func() error {
			if err := s.drive(t, start.Add(pace*time.Duration(i)/time.Duration(rooms))); err != nil {
				return fmt.Errorf("room %d: %w", i, err)
			}
			return nil
		})
	}
	r.sleep(min(r.window/2, maxWarmUp))
	if err := r.server.Measure(s.observe); err != nil {
		r.end(err)
	}
	close(s.stop)
	return r.wait(&playing) // each move that was sent must still arrive
}

// observe records for the length of the window, and at least one move.
func (s *session) observe() {
	s.recording.Store(true)
	defer s.recording.Store(false)
	s.sleep(s.window)
	select {
	case <-s.recorded:
	case <-s.ended:
	}
}

func (s *session) drive(t table, due time.Time) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ; ; due = due.Add(s.pace) {
		began, ok := s.await(timer, due)
		if !ok {
			return nil
		}
		if err := t.move(); err != nil {
			return err
		}
		latency := time.Since(began)
		extra, err := t.renew()
		if err != nil {
			return err
		}
		if s.recording.Load() {
			s.record(latency, 1+extra)
			select {
			case s.recorded <- struct{}{}:
			default:
			}
		}
	}
}

// await waits until a move is due, and returns the time that its latency counts
// from. A move held up by the one before is late by that much too, so that a
// stall is not hidden by the moves that it prevented.
func (s *session) await(timer *time.Timer, due time.Time) (from time.Time, ok bool) {
	select {
	case <-s.stop:
		return from, false
	default:
	}
	now := time.Now()
	if s.pace == 0 {
		return now, true
	}
	if now.After(due) {
		return due, true
	}
	timer.Reset(due.Sub(now))
	select {
	case <-s.stop:
		return from, false
	case <-timer.C:
		return time.Now(), true
	}
}
