package engineio

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// hintInterval is the least time between two log lines on one topic.
const hintInterval = time.Minute

// hints log what clients do wrong, too seldom for a stranger to fill the log.
type hints struct {
	logger *slog.Logger

	mu     sync.Mutex
	topics map[string]topic // keyed by constants only
}

type topic struct {
	logged  time.Time
	skipped int
}

func (h *hints) log(level slog.Level, name, message string, args ...any) {
	h.mu.Lock()
	t := h.topics[name]
	quiet := time.Since(t.logged) < hintInterval
	if quiet {
		h.topics[name] = topic{t.logged, t.skipped + 1}
	} else {
		h.topics[name] = topic{logged: time.Now()}
	}
	h.mu.Unlock()

	if quiet {
		return
	}
	if t.skipped > 0 {
		args = append(args, "others_not_logged", t.skipped)
	}
	h.logger.Log(context.Background(), level, message, args...)
}
