package edge

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/parlor/parlor/internal/throttle"
)

// maxHeaderLines keeps a request's parsed headers near the size of their text.
// Thousands of short ones would take fifteen times the room.
const maxHeaderLines = 200

var errHeaderLines = errors.New("too many header lines")

// ConnLimits bound the connections that [Guard.Serve] keeps open.
type ConnLimits struct {
	// Descriptors is how many file descriptors all connections may take.
	Descriptors int
	// PerAddress is how many connections one address may have, unless it is a
	// trusted proxy's.
	PerAddress int
}

// Serve runs srv on a TCP listener, and sets its ConnState and ConnContext.
// Each connection counts against its address from the moment it is accepted.
// Over a limit, whoever has the most loses one: an idle one if there is any.
func (g *Guard) Serve(srv *http.Server, tcp net.Listener, limits ConnLimits) error {
	srv.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, c)
	}
	srv.ConnState = func(c net.Conn, state http.ConnState) { c.(*conn).enter(state) }
	return srv.Serve(listener{tcp, newConnTable(limits, g.proxies, g.log)})
}

type connKey struct{}

// Vouch says that a request's connection is another node's, which like a proxy
// carries many clients. It no longer counts against its address.
func Vouch(r *http.Request) {
	if c, ok := r.Context().Value(connKey{}).(*conn); ok {
		c.slot.vouch()
	}
}

type listener struct {
	net.Listener
	table *connTable
}

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{TCPConn: accepted.(*net.TCPConn), slot: new(slot)}
	limitUnsent(c.TCPConn)
	l.table.add(c.slot, c.RemoteAddr().(*net.TCPAddr).AddrPort().Addr(), c)
	return c, nil
}

// A conn is a connection that net/http serves.
type conn struct {
	*net.TCPConn
	slot *slot

	// net/http never reads while it changes the state.
	serving     bool
	headerLines int
}

func (c *conn) enter(state http.ConnState) {
	switch state {
	case http.StateActive: // a request's headers have arrived
		c.serving = true
		c.slot.become(serving, c)
	case http.StateIdle:
		c.serving, c.headerLines = false, 0
		c.slot.become(idle, c)
	default:
	}
}

func (c *conn) Read(p []byte) (int, error) {
	if c.serving {
		return c.TCPConn.Read(p)
	}
	// More is wanted, so all the lines so far were headers, and none a body's.
	if c.headerLines > maxHeaderLines {
		return 0, errHeaderLines
	}
	n, err := c.TCPConn.Read(p)
	c.headerLines += bytes.Count(p[:n], []byte{'\n'})
	return n, err
}

func (c *conn) Close() error { return errors.Join(c.TCPConn.Close(), c.slot.Close()) }

func (c *conn) Evict() { _ = c.TCPConn.Close() }

// Lend hands a hijacked connection over to a WebSocket, which goes on counting
// until it closes the lease.
func (c *conn) Lend(borrower throttle.Holder) (bare net.Conn, lease io.Closer) {
	if !c.slot.become(lent, borrower) {
		c.Evict()
	}
	return c.TCPConn, c.slot
}
