package uptime_test

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parlor/parlor/internal/store/uptime"
)

func TestCountsOnlyTheTimeInWhichTheServerCanAct(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock uptime.Clock
		var stuck atomic.Bool
		var log strings.Builder
		passes := func(d, counted time.Duration) {
			t.Helper()
			before := clock.Now()
			time.Sleep(d)
			synctest.Wait()
			if got := clock.Now() - before; got != counted.Milliseconds() {
				t.Fatalf("%v counted for %d ms, want %v", d, got, counted)
			}
		}
		passes(time.Minute, 0)
		clock.Run(true)
		passes(time.Hour, time.Hour)

		stop := clock.Watch(slog.New(slog.NewTextHandler(&log, nil)), func() bool { return !stuck.Load() })
		passes(time.Minute, time.Minute)
		stuck.Store(true)
		passes(time.Minute, time.Second)
		stuck.Store(false)
		passes(uptime.Tick, 0)
		passes(time.Minute, time.Minute)
		clock.Run(false)
		passes(time.Minute, 0)
		stop()
		if strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), "for=59.25s") {
			t.Errorf("the log says %q", log.String())
		}
	})
}
