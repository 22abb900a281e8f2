package pebble

import (
	"sync/atomic"
	"time"
)

// A clock counts the milliseconds in which the store takes changes, so that
// nobody runs out of time while unable to move. One goroutine sets it.
type clock struct{ last atomic.Pointer[reading] }

type reading struct {
	millis  int64
	at      time.Time
	running bool
}

func (c *clock) set(millis int64, running bool) { c.last.Store(&reading{millis, time.Now(), running}) }

// run starts or stops the clock.
func (c *clock) run(running bool) {
	if c.last.Load().running != running {
		c.set(c.now(), running)
	}
}

func (c *clock) now() int64 {
	r := c.last.Load()
	if !r.running {
		return r.millis
	}
	return r.millis + time.Since(r.at).Milliseconds()
}
