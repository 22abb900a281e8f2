package sandbox

import (
	"sync/atomic"
	"testing"
	"time"
)

// On a busy host a call spends most of its time off the processor, as this one does.
func TestOnlyACallsOwnWorkCounts(t *testing.T) {
	var done atomic.Bool
	defer done.Store(true)
	go func() {
		for !done.Load() {
			continue
		}
	}()
	w := watch{ctx: t.Context(), vm: new(vm), limit: 2 * tick}
	err := w.run(func() error {
		time.Sleep(20 * tick)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
