package redis

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	redigo "github.com/gomodule/redigo/redis"
)

const beatInterval = lease / 4

// Check implements [store.Store]. It reports on the last heartbeat, which is a
// write, so a server that is full, read-only or cannot save fails it too. So
// does a lost subscription, without which the node cannot take on a room.
func (s *Store) Check(context.Context) error {
	if fault := s.fault.Load(); fault != nil {
		return fmt.Errorf("redis: %w", *fault)
	}
	if err := s.bus.check(); err != nil {
		return fmt.Errorf("redis: subscription: %w", err)
	}
	return nil
}

// unreachable lets calls fail at once while the server is known to be away,
// so that they do not queue up behind one another's timeouts.
func (s *Store) unreachable() error {
	if fault := s.fault.Load(); fault != nil && !allowsReads(*fault) {
		return *fault
	}
	return nil
}

func (s *Store) beatUntil(ctx context.Context) {
	for sleep(ctx, beatInterval) {
		err := s.syncClock(ctx, lease)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			if s.fault.Swap(&err) == nil {
				s.log.Error("Redis is unavailable", "error", err)
			}
		case s.fault.Swap(nil) != nil:
			s.log.Info("Redis is back")
			// Commits that timed out may have landed since, with no hint to this node.
			s.bus.reportGap()
		}
	}
}

// allowsReads reports whether a heartbeat's error came from a server whose
// records may be read: one that has loaded them, in a format that this node knows.
func allowsReads(err error) bool {
	_, isReply := errors.AsType[redigo.Error](err)
	return isReply && !refusedWith(err, "LOADING") && !refusedWith(err, "FORMAT")
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// warnOfRisks logs the server's settings that can lose games. Hosted servers
// often forbid CONFIG, so it takes what it can from INFO.
func (s *Store) warnOfRisks(ctx context.Context) {
	settings := map[string]string{}
	info, _ := redigo.String(s.do(ctx, "INFO"))
	for line := range strings.Lines(info) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		settings[name] = value
	}
	if pair, _ := redigo.Strings(s.do(ctx, "CONFIG", "GET", "appendfsync")); len(pair) == 2 {
		settings[pair[0]] = pair[1]
	}

	// The volatile policies evict only claims, which are renewed.
	if policy := settings["maxmemory_policy"]; strings.HasPrefix(policy, "allkeys") {
		s.log.Warn("Redis may evict games when it is full: set maxmemory-policy noeviction", "maxmemory-policy", policy)
	}
	switch fsync := settings["appendfsync"]; {
	case settings["aof_enabled"] == "0":
		s.log.Warn("a Redis restart loses every game since its last snapshot: set appendonly yes")
	case settings["aof_enabled"] == "":
		s.log.Warn("Redis does not show its settings: check for maxmemory-policy noeviction, appendonly yes and appendfsync always")
	case fsync == "":
		s.log.Warn("Redis does not show appendfsync: unless it is always, a power cut can lose the latest moves")
	case fsync != "always":
		s.log.Warn("a power cut at Redis can lose the latest moves: set appendfsync always", "appendfsync", fsync)
	}
}
