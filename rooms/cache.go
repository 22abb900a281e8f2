package rooms

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/parlor/parlor/internal/store"
)

const (
	tidyEvery = 5 * time.Second
	// linger is how long, in milliseconds, a room stays in memory with nobody connected.
	linger = 10_000
	// maxInbox bounds a room's unread messages.
	maxInbox = 256
)

// The cache holds the rooms that are in memory, and hands each to one goroutine at a time.
type cache struct {
	e *Engine

	mu    sync.Mutex // taken after a room's lock, never before
	rooms map[string]*Live
	// left says when the last player left each room that was lately evicted.
	left map[string]int64
}

// A slot is the part of a live room that the cache's lock guards.
type slot struct {
	holds   int32 // goroutines that have the room's lock, or wait for it
	reading bool  // one is on its way to read the inbox
	inbox   []store.Message
}

func (c *cache) init(e *Engine) {
	c.e, c.rooms, c.left = e, map[string]*Live{}, map[string]int64{}
}

// With calls f on a room, locked. The room may not have been loaded, or exist.
// Messages from other nodes are read first, and afterwards the room's presence,
// timer and bots are brought in line with whatever has changed.
func (e *Engine) With(id string, f func(*Live)) {
	l, unread := e.cache.hold(id)
	defer e.cache.release(l)
	l.mu.Lock()
	defer l.mu.Unlock()
	if unread {
		l.readInbox()
	}
	f(l)
	l.schedule()
	l.announce()
}

func (c *cache) hold(id string) (l *Live, unread bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l = c.rooms[id]; l == nil {
		l = &Live{e: c.e, key: roomPrefix + id}
		c.rooms[l.ID()] = l
	}
	l.holds++
	return l, len(l.inbox) > 0
}

func (c *cache) release(l *Live) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l.holds--
	if l.holds == 0 && l.room == nil {
		c.evict(l)
	}
}

// evict drops a room that nobody holds. c.mu is held.
func (c *cache) evict(l *Live) {
	delete(c.rooms, l.ID())
	if left := l.away.latest(); left != 0 {
		c.left[l.ID()] = left
	}
	l.pending.stop()
	if l.subscribed {
		c.e.node.Bus.Unsubscribe(l.key)
	}
}

// post queues a message for a room, if it is in memory. It does not wait for the room.
func (c *cache) post(id string, m store.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.rooms[id]
	if l == nil || len(l.inbox) >= maxInbox {
		return
	}
	l.inbox = append(l.inbox, m)
	if !l.reading {
		l.reading = true
		c.e.tasks.Go(func() { c.e.With(id, func(*Live) {}) })
	}
}

func (c *cache) takeInbox(l *Live) (inbox []store.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	inbox, l.inbox, l.reading = l.inbox, nil, false
	return inbox
}

// lastLeft returns when a player last left a room before it was evicted, or 0
// if that is more than the server's grace period ago.
func (c *cache) lastLeft(id string) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.left[id]
}

// Cached returns the ids of the rooms that this node has in memory.
func (e *Engine) Cached() []string { return e.cache.ids() }

func (c *cache) ids() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.rooms))
}

// tidy evicts idle rooms, and checks quiet ones against the store.
func (c *cache) tidy() {
	now := c.e.store.Now()
	var quiet []string
	c.mu.Lock()
	for id, l := range c.rooms {
		switch {
		case l.holds > 0: // otherwise nobody has the room's lock
		case !l.here.Any() && now-l.used > linger && !l.pending.needsMemory():
			c.evict(l)
		case c.e.node.InCluster() && l.here.Any() && now >= l.recheckAt:
			quiet = append(quiet, id)
		}
	}
	maps.DeleteFunc(c.left, func(_ string, at int64) bool { return now-at > c.e.grace })
	c.mu.Unlock()
	c.reload(quiet, func(*Live) {})
}

// reload loads rooms one after another, and calls then on each.
func (c *cache) reload(ids []string, then func(*Live)) {
	for _, id := range ids {
		if c.e.ctx.Err() != nil {
			return
		}
		c.e.With(id, func(l *Live) {
			_ = l.load() // a room that fails to load is left stale, and retries by itself
			then(l)
		})
	}
}
