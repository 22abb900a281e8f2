package edge

import (
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"

	"golang.org/x/time/rate"

	"github.com/parlor/parlor/internal/throttle"
)

// MaxConnectionsPerAddress leaves a class of 40 a dozen tabs each.
const MaxConnectionsPerAddress = 500

// A Gate counts connections by client address. It is safe for concurrent use.
type Gate struct {
	limit    int
	log      *slog.Logger
	refusals *rate.Sometimes

	mu   sync.Mutex
	open map[netip.Addr]int
}

// NewGate returns a Gate that lets each address hold limit connections.
func NewGate(limit int, log *slog.Logger) *Gate {
	return &Gate{limit: limit, log: log, refusals: unfloodable(), open: map[netip.Addr]int{}}
}

var errTooMany = errors.New("too many connections from your address")

// Admit counts a new connection, unless its address is at the limit. The
// caller must call release once, when the connection ends.
func (g *Gate) Admit(r *http.Request) (release func(), err error) {
	addr := throttle.Network(Addr(r))
	if !g.add(addr, 1) {
		g.refusals.Do(func() {
			g.log.Warn("refused a connection: its address has too many (behind a proxy, set TRUSTED_PROXIES)",
				"address", addr, "limit", g.limit)
		})
		return nil, errTooMany
	}
	return func() { g.add(addr, -1) }, nil
}

func (g *Gate) add(addr netip.Addr, delta int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch n := g.open[addr] + delta; {
	case n > g.limit:
		return false
	case n == 0:
		delete(g.open, addr)
	default:
		g.open[addr] = n
	}
	return true
}
