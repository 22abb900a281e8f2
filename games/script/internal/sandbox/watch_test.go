package sandbox

import (
	"context"
	"runtime"
	"testing"
	"time"
)

func TestABuiltInThatDoesNotYieldHasAProcessorUntilItEnds(t *testing.T) {
	p, before := program(t, time.Hour, careless), runtime.GOMAXPROCS(0)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil && runtime.GOMAXPROCS(0) == before {
			time.Sleep(tick)
		}
		cancel()
	}()
	if err := move(ctx, p, nil, "1e15"); err == nil || runtime.GOMAXPROCS(0) != before {
		t.Errorf("got %v, and GOMAXPROCS went from %d to %d", err, before, runtime.GOMAXPROCS(0))
	}
}
