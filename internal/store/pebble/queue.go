package pebble

import (
	"runtime"
	"sync"
)

// A group is the commits that share a frame of the journal, and so an outcome.
type group struct {
	writes []write
	done   chan struct{} // closed once err is set
	err    error
}

// A queue gathers commits into groups.
type queue struct {
	ready   chan struct{} // holds a token when there may be a group
	closing chan struct{}

	mu       sync.Mutex
	waiting  *group // nil if no commit is
	lastSize int    // of a group, as a guess at the next
	closed   bool
}

// push returns the group that a commit has joined, or nil if the store has closed.
func (q *queue) push(writes []write) *group {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil
	}
	if q.waiting == nil {
		q.waiting = &group{writes: make([]write, 0, q.lastSize), done: make(chan struct{})}
		select {
		case q.ready <- struct{}{}:
		default:
		}
	}
	q.waiting.writes = append(q.waiting.writes, writes...)
	return q.waiting
}

// take returns the waiting group, or nil.
//
// The first commit wakes the committer ahead of every other goroutine, which
// on one core would make each group a group of one. So take gives way for as
// long as that brings in commits.
func (q *queue) take() (g *group) {
	const turns = 8
	for turn, before := 0, q.len(); turn < turns; turn++ {
		runtime.Gosched()
		after := q.len()
		if after == before {
			break
		}
		before = after
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if g, q.waiting = q.waiting, nil; g != nil {
		q.lastSize = len(g.writes)
	}
	return g
}

func (q *queue) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting == nil {
		return 0
	}
	return len(q.waiting.writes)
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	close(q.closing)
}
