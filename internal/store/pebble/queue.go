package pebble

import (
	"runtime"
	"sync"
)

// A queue gathers requests into groups.
type queue struct {
	ready   chan struct{} // holds a token when there may be requests
	closing chan struct{}

	mu      sync.Mutex
	waiting []*request
	closed  bool
}

// push reports whether the committer will answer r, as it does until the store closes.
func (q *queue) push(r *request) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false
	}
	q.waiting = append(q.waiting, r)
	if len(q.waiting) == 1 {
		select {
		case q.ready <- struct{}{}:
		default:
		}
	}
	return true
}

// take returns all waiting requests, and keeps spare for the next ones.
//
// The first request wakes the committer ahead of every other goroutine, which
// on one core would make each group a group of one. So take gives way for as
// long as that brings in requests.
func (q *queue) take(spare []*request) (group []*request) {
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
	group, q.waiting = q.waiting, spare[:0]
	return group
}

func (q *queue) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	close(q.closing)
}
