// Package uptime is the clock of a store that one process has to itself. It
// counts only the time in which the server can act, so that nobody runs out of
// time while unable to move. It does not follow steps of the wall clock.
package uptime

import (
	"log/slog"
	"sync"
	"time"
)

const (
	// Tick is how often a watched clock asks whether the server can act.
	Tick = lease / 4
	// lease is how long it runs on after a yes.
	lease = time.Second
)

// A Clock is safe for concurrent use. The zero Clock stands still at 0.
type Clock struct {
	mu      sync.Mutex
	reading time.Duration // since the Unix epoch
	at      time.Time     // when reading was taken
	running bool
	watched bool
}

// Now returns the time in milliseconds.
func (c *Clock) Now() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return (c.reading + c.credit(time.Since(c.at))).Milliseconds()
}

// credit returns how much counts of the time that has passed since the reading.
func (c *Clock) credit(passed time.Duration) time.Duration {
	switch {
	case !c.running:
		return 0
	case c.watched:
		return min(passed, lease)
	}
	return passed
}

// Set moves the clock to a time in milliseconds.
func (c *Clock) Set(millis int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reading, c.at = time.Duration(millis)*time.Millisecond, time.Now()
}

// Run starts or stops the clock.
func (c *Clock) Run(running bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running != running {
		c.advance()
		c.running = running
	}
}

// advance takes a new reading, and returns the time since the last that did not count.
func (c *Clock) advance() (skipped time.Duration) {
	now := time.Now()
	passed := now.Sub(c.at)
	credit := c.credit(passed)
	c.reading, c.at = c.reading+credit, now
	return passed - credit
}

// Watch makes the clock stand still whenever canAct has not said yes for a
// second, which is also so while the process is suspended. It calls canAct each
// Tick, from one goroutine, until stop is called.
func (c *Clock) Watch(log *slog.Logger, canAct func() bool) (stop func()) {
	c.mu.Lock()
	c.advance()
	c.watched = true
	c.mu.Unlock()

	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		tick := time.NewTicker(Tick)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
			case <-done:
				return
			}
			if !canAct() {
				continue
			}
			c.mu.Lock()
			skipped := c.advance()
			c.mu.Unlock()
			if skipped > lease {
				log.Warn("the server could not act for a while, and its clocks stood still", "for", skipped.Round(time.Millisecond))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		watcher.Wait()
	})
}
