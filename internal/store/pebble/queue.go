package pebble

import (
	"runtime"
	"sync"

	"github.com/parlor/parlor/internal/store"
)

// A request is a change on its way through the committer.
type request struct {
	change *store.Change
	head   *head
	done   chan error
}

// A queue gathers requests into groups.
type queue struct {
	ready   chan struct{} // holds a token when there may be requests
	closing chan struct{}
	idle    sync.Pool // of *request

	mu      sync.Mutex
	waiting []*request
	closed  bool
}

// submit queues a change and waits for the answer.
func (q *queue) submit(c *store.Change) error {
	r, ok := q.idle.Get().(*request)
	if !ok {
		r = &request{done: make(chan error, 1)}
	}
	r.change = c
	q.push(r)
	err := <-r.done
	r.change, r.head = nil, nil
	q.idle.Put(r)
	return err
}

// push sees to it that r is answered.
func (q *queue) push(r *request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		r.done <- errClosed
		return
	}
	if q.waiting = append(q.waiting, r); len(q.waiting) == 1 {
		select {
		case q.ready <- struct{}{}:
		default:
		}
	}
}

// take returns all waiting requests, and keeps spare for the next ones.
//
// The first request wakes the committer ahead of every other goroutine, which
// on one core would make each group a group of one. So take gives way for as
// long as that brings in requests. It never waits for work that is yet to come.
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
