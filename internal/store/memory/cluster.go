package memory

import (
	"bytes"
	"context"
	"sync"

	"github.com/parlor/parlor/internal/store"
)

// A Cluster stands in for a shared store, so that a test can run several
// nodes in one process. Its bus loses nothing.
type Cluster struct {
	table *table

	mu    sync.Mutex // also guards the fields of every bus
	buses map[*bus]struct{}
}

// NewCluster returns an empty Cluster.
func NewCluster() *Cluster { return &Cluster{table: newTable(), buses: map[*bus]struct{}{}} }

// Node returns a new handle on the Cluster's data, with a bus of its own.
func (c *Cluster) Node() *Store {
	b := &bus{cluster: c, topics: map[string]struct{}{}, changed: sync.NewCond(&c.mu)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buses[b] = struct{}{}
	return &Store{table: c.table, bus: b}
}

// send queues a message for its topic's subscribers, but for skip.
func (c *Cluster) send(m store.Message, skip *bus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for b := range c.buses {
		if _, ok := b.topics[m.Topic]; ok && b != skip {
			own := m
			own.Data = bytes.Clone(m.Data)
			b.queue = append(b.queue, own)
			b.changed.Signal()
		}
	}
}

type bus struct {
	cluster  *Cluster
	listener sync.WaitGroup
	changed  *sync.Cond // queue or closed
	topics   map[string]struct{}
	queue    []store.Message
	closed   bool
}

func (b *bus) Listen(receive func(store.Message)) {
	b.listener.Go(func() {
		for batch := b.next(); batch != nil; batch = b.next() {
			for _, m := range batch {
				receive(m)
			}
		}
	})
}

// next waits for messages, and returns nil once the bus is closed.
func (b *bus) next() (batch []store.Message) {
	b.cluster.mu.Lock()
	defer b.cluster.mu.Unlock()
	for b.queue == nil && !b.closed {
		b.changed.Wait()
	}
	batch, b.queue = b.queue, nil
	return batch
}

func (b *bus) Subscribe(_ context.Context, topic string) error {
	b.cluster.mu.Lock()
	defer b.cluster.mu.Unlock()
	b.topics[topic] = struct{}{}
	return nil
}

func (b *bus) Unsubscribe(topic string) {
	b.cluster.mu.Lock()
	defer b.cluster.mu.Unlock()
	delete(b.topics, topic)
}

func (b *bus) Publish(_ context.Context, topic string, data []byte) error {
	b.cluster.send(store.Message{Kind: store.Note, Topic: topic, Data: data}, nil)
	return nil
}

func (b *bus) hint(c *store.Change) {
	b.cluster.send(store.Message{Kind: store.Hint, Topic: c.Key, From: c.From, To: c.To, Data: c.Value}, b)
}

func (b *bus) close() {
	b.cluster.mu.Lock()
	delete(b.cluster.buses, b)
	b.queue, b.closed = nil, true
	b.changed.Signal()
	b.cluster.mu.Unlock()
	b.listener.Wait()
}
