// Package sandbox calls a game's JavaScript in QuickJS, each time in a fresh
// context and within limits. It knows how a script spells its rules (see
// driver.js), and nothing of what the answers mean to a match.
package sandbox

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/go-sourcemap/sourcemap"
)

const (
	// MaxSource is the most bytes that a game's rules may have.
	MaxSource = 16 << 20
	// maxMemory is the most bytes that one call may allocate.
	maxMemory = 32 << 20
	// maxStack bounds recursion, in engine frames. A plain call takes one.
	maxStack = 2500

	// Time is counted in ticks and not read off a clock. A ticker drops the
	// ticks that pass while the process is stopped or throttled, so a script
	// is not blamed for those.
	tick = 10 * time.Millisecond
	// stopTicks is how long an interrupted call has to say where it was.
	stopTicks = 25
	// maxWait is how long a call waits for other calls of the same program.
	maxWait = 10 * time.Second
)

// Config is how a script is to be run.
type Config struct {
	File      string // what errors call the script
	Folder    string // what they put before the files that its source map names
	TimeLimit time.Duration
	Console   func(line string) // may be nil
	// Verbose has errors repeat what may hold game state, and checks more.
	Verbose bool
}

// A Program is a compiled script. It is safe for concurrent use.
type Program struct {
	config        Config
	source        string
	readSourceMap func() *sourcemap.Consumer // parses it when the first error needs it
	host          *host
	code          []byte
	// slots bounds the calls under way. Each program has its own, so one that
	// loops keeps no other waiting.
	slots chan struct{}
}

// Compile checks that source is a module which loads.
func Compile(source string, config Config) (*Program, error) {
	if len(source) > MaxSource {
		return nil, &Error{File: config.File, Cause: fmt.Sprintf("the file is larger than %d bytes", MaxSource)}
	}
	host, err := compiledHost()
	if err != nil {
		return nil, err
	}
	source, sourceMap := cutSourceMap(source)
	p := &Program{
		host:          host,
		config:        config,
		source:        source,
		readSourceMap: sync.OnceValue(func() *sourcemap.Consumer { return parseSourceMap(sourceMap) }),
		slots:         make(chan struct{}, max(4, runtime.GOMAXPROCS(0)/2)),
	}
	ctx := context.Background()
	if _, err := p.run(ctx, true, func(e *engine) (string, error) { return e.parse(source) }); err != nil {
		return nil, err
	}
	code, err := p.run(ctx, true, func(e *engine) (string, error) { return e.compile(source) })
	if err != nil {
		return nil, err
	}
	p.code = []byte(code)
	return p, nil
}

// A Call asks something of a script. driver.js lists the operations.
type Call struct {
	Op   string
	Args []string
	// Seed feeds the script's random numbers.
	Seed [32]byte
	// Public says that the call involves no match, so its errors hold no secret.
	Public bool
}

// Call runs the script from its first line and returns the answer to c. The
// error is an [*Error], or that of ctx.
func (p *Program) Call(ctx context.Context, c Call) (string, error) {
	return p.run(ctx, c.Public, func(e *engine) (string, error) { return e.call(p, c) })
}

type result struct {
	text string
	err  error
}

// run does work in a new engine, on a goroutine of its own. A few built-in
// functions cannot be stopped, so the caller is released on time and the slot
// when work ends.
func (p *Program) run(ctx context.Context, public bool, work func(*engine) (string, error)) (string, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(maxWait):
		return "", &Error{File: p.config.File, Cause: "too many other calls of this script are still running"}
	}
	e := &engine{host: p.host, keepConsole: p.config.Verbose || p.config.Console != nil, checking: p.config.Verbose}
	runTicks := int(p.config.TimeLimit / tick)
	done := make(chan result, 1)
	go func() {
		defer func() { <-p.slots }()
		text, err := e.with(work)
		done <- result{text, err}
	}()

	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ticks := 0; ; ticks++ {
		select {
		case r := <-done:
			if p.config.Console != nil {
				for _, line := range e.console {
					p.config.Console(line)
				}
			}
			switch {
			case r.err == nil:
				return r.text, nil
			case ticks > runTicks:
				return "", p.overrun(r.err)
			}
			return "", p.fault(r.err, public || p.config.Verbose, e.console)
		case <-ctx.Done():
			go e.stop(done)
			return "", ctx.Err()
		case <-ticker.C:
			if ticks >= runTicks {
				e.interrupt()
			}
			if ticks >= runTicks+stopTicks/2 {
				e.choke()
			}
			if ticks >= runTicks+stopTicks {
				go e.stop(done)
				return "", p.overrun(nil)
			}
		}
	}
}
