// Package load plays legal games against a server and checks all that comes
// back. It knows the server only by what is on the wire, and leaves processes
// and their costs to its caller.
//
// One goroutine plays each room, with one request in flight, and compares
// bytes rather than decode JSON: the generator has to outrun the server.
package load

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parlor/parlor/bench/internal/client"
)

const (
	// patience is what a run may take beyond its window. A packet that never
	// comes fails the run when this is used up.
	patience = 90 * time.Second
	// seaters is how many rooms are set up at a time.
	seaters = 64
)

// A Server is what is put under load.
type Server interface {
	Port() uint16
	Restart() error
	// Measure calls window once, and takes the server's costs during it.
	Measure(window func()) error
}

// A Workload is something to do to a server.
type Workload func(*run) error

// A Result is what the clients saw during the window.
type Result struct {
	Connections int
	Moves       int // or reconnections
	Changes     int // moves, and the resets and votes between matches
	P50, P99    time.Duration
}

// Run applies the workload for about the length of window. Any refusal, and any
// wrong or missing packet, is an error.
func (w Workload) Run(ctx context.Context, s Server, window time.Duration) (Result, error) {
	r := &run{server: s, window: window, deadline: time.Now().Add(window + patience), ended: make(chan struct{})}
	defer context.AfterFunc(ctx, func() { r.end(ctx.Err()) })()
	r.end(w(r))
	r.background.Wait()

	result := Result{Connections: r.connections, Moves: len(r.latencies), Changes: r.changes}
	if slices.Sort(r.latencies); result.Moves > 0 {
		result.P50, result.P99 = r.latencies[result.Moves/2], r.latencies[result.Moves*99/100]
	}
	return result, r.err
}

type run struct {
	server     Server
	window     time.Duration
	deadline   time.Time
	background sync.WaitGroup

	once  sync.Once
	ended chan struct{}
	err   error

	mu          sync.Mutex
	open        []*client.Conn
	connections int // the most that were open
	latencies   []time.Duration
	changes     int
}

// end stops the run, with the first call's error as its outcome.
func (r *run) end(err error) {
	r.once.Do(func() {
		r.err = err
		close(r.ended)
	})
	r.hangUp()
}

func (r *run) hangUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.open {
		c.Close()
	}
	r.open = nil
}

func (r *run) dial(o client.Options) (*client.Conn, error) {
	o.Port, o.Deadline = r.server.Port(), r.deadline
	c, err := client.Dial(o)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.ended:
		c.Close()
		return nil, r.err
	default:
		r.open = append(r.open, c)
		r.connections = max(r.connections, len(r.open))
		return c, nil
	}
}

func (r *run) record(latency time.Duration, changes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latencies = append(r.latencies, latency)
	r.changes += changes
}

// spawn runs f beside the workload, and ends the run if it fails.
func (r *run) spawn(group *sync.WaitGroup, f func() error) {
	group.Go(func() {
		if err := f(); err != nil {
			r.end(err)
		}
	})
}

// wait returns once the group is done, with the run's error if it has ended.
func (r *run) wait(group *sync.WaitGroup) error {
	group.Wait()
	select {
	case <-r.ended:
		return r.err
	default:
		return nil
	}
}

// sleep is cut short when the run ends.
func (r *run) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.ended:
	}
}

// several makes n things, a few at a time.
func several[T any](r *run, n int, one func(r *run, i int) (T, error)) ([]T, error) {
	made := make([]T, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range seaters {
		r.spawn(&workers, func() (err error) {
			for err == nil {
				i := int(next.Add(1) - 1)
				if i >= n {
					break
				}
				made[i], err = one(r, i)
			}
			return err
		})
	}
	return made, r.wait(&workers)
}
