package edge

import (
	"errors"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/parlor/parlor/internal/throttle"
)

// A Gate counts Socket.IO and STOMP sessions by client address. A session may
// have several connections, or between polls none. It is safe for concurrent use.
type Gate struct {
	open throttle.Count[netip.Addr]
	log  *slog.Logger
}

// NewGate returns a Gate that lets each address hold limit sessions.
func NewGate(limit int, log *slog.Logger) *Gate {
	return &Gate{open: throttle.Count[netip.Addr]{Limit: limit}, log: throttle.Logger(log)}
}

var errTooMany = errors.New("too many connections from your address")

// Admit counts a new session, unless its address is at the limit. The caller
// must call release once, when the session ends.
func (g *Gate) Admit(r *http.Request) (release func(), err error) {
	addr := throttle.Network(Addr(r))
	if !g.open.Add(addr) {
		g.log.Warn("refused a connection: its address has too many (behind a proxy, set TRUSTED_PROXIES)",
			"address", addr, "limit", g.open.Limit)
		return nil, errTooMany
	}
	return func() { g.open.Remove(addr) }, nil
}
