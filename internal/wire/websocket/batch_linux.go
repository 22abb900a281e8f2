package websocket

import (
	"runtime"
	"sync"
)

const (
	// busyWorkers is how many handlers must be running for a write to wait.
	busyWorkers = 8
	// maxBatch bounds the waiting writes. Any more are made at once, so that a
	// sender to a crowd still spends the time that its pushes take.
	maxBatch = 128
)

// A batch is the connections whose writes wait for each other, on a busy server.
type batch struct {
	mu    sync.Mutex // taken after a Conn's lock
	conns []*Conn
}

func (l *parked) flushLater(c *Conn) bool {
	return l.poller.serving.Load() >= busyWorkers && l.poller.batch.add(c)
}

// add reports false if the batch is full. A batch is flushed as it fills, or else
// once the goroutines that are ready to run have had their turn.
func (b *batch) add(c *Conn) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch len(b.conns) {
	case 0:
		b.conns = make([]*Conn, 0, maxBatch)
		go func() {
			runtime.Gosched()
			b.flush()
		}()
	case maxBatch - 1:
		go b.flush()
	case maxBatch:
		return false
	}
	b.conns = append(b.conns, c)
	return true
}

func (b *batch) flush() {
	b.mu.Lock()
	conns := b.conns
	b.conns = nil
	b.mu.Unlock()
	for _, c := range conns {
		c.Flush()
	}
}
