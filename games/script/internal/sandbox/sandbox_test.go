//go:build !race

package sandbox

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
)

// ended waits until no engine of p is running, by taking every slot.
func ended(t *testing.T, p *Program) {
	t.Helper()
	for range cap(p.slots) {
		select {
		case p.slots <- struct{}{}:
		case <-time.After(20 * time.Second):
			t.Fatal("the engine is still running")
		}
	}
}

// A client that sends a huge index makes such arrays, if the rules do not check it.
func TestWorkInsideABuiltInIsStopped(t *testing.T) {
	for _, body := range []string{
		`holes.includes(2)`,
		`holes.every(Boolean)`,
		`holes.sort()`,
		`[].concat(holes)`,
		`[holes].flat()`,
		`holes.join("")`,
		`JSON.stringify(holes)`,
		`for (;;) try { holes.reverse() } catch {}`,
		`const a = Array(1e6).fill(1); for (;;) a.indexOf(2)`,
	} {
		p, err := Compile(`export default { setup() { const holes = []; holes[4e9] = 1; `+body+` } }`, Config{TimeLimit: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		t.Run(body, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 10*tick)
			defer cancel()
			if _, err := p.Call(ctx, Call{Op: "setup", Args: []string{`{"seats":[]}`}}); err == nil {
				t.Error("the call succeeded")
			}
			ended(t, p)
		})
	}
}

func TestACallCancelledWhileItsModuleLoadsEnds(t *testing.T) {
	p, err := Compile(`for (let i = 0; i < 3e5; i++) Math.abs(i); export default { setup() { for (;;); } }`, Config{TimeLimit: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), tick/2)
	defer cancel()
	if _, err := p.Call(ctx, Call{Op: "setup", Args: []string{`{"seats":[]}`}}); !strings.Contains(fmt.Sprint(err), "deadline") {
		t.Errorf("got %v", err)
	}
	ended(t, p)
}
