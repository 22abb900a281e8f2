// Package websocket serves RFC 6455 connections upgraded from net/http.
//
// Nothing here waits on a peer: sending queues, and receiving calls a Handler.
// On Linux a plain TCP connection has no goroutine and no buffer while it is
// idle. The package must not know what the messages mean.
package websocket

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/ws"

	"github.com/parlor/parlor/internal/limits"
)

// Defaults for the zero values of Options.
const (
	DefaultMaxMessage  = 1_000_000
	DefaultSendQueue   = 4 << 20
	DefaultSendTimeout = 30 * time.Second
)

// closeTimeout is how long a peer has to read what is queued and hang up.
const closeTimeout = 3 * time.Second

// Why a connection was closed from this side, as told to Handler.Closed.
var (
	ErrTooLarge  = errors.New("websocket: message too large")
	ErrSendQueue = errors.New("websocket: peer is not reading")
	ErrBudget    = errors.New("websocket: peer's address is over a limit")
	ErrProtocol  = errors.New("websocket: protocol violation")
	ErrPanic     = errors.New("websocket: handler panicked")
)

// A Status is the code in a close frame.
type Status = ws.StatusCode

// The statuses that callers of Close need.
const (
	StatusNormal    = ws.StatusNormalClosure
	StatusGoingAway = ws.StatusGoingAway
	StatusPolicy    = ws.StatusPolicyViolation
)

// Options configure connections. They are shared, so they must not change
// once passed to Upgrade.
type Options struct {
	// MaxMessage is the largest message accepted, in bytes.
	MaxMessage int
	// SendQueue is the backlog, in bytes, beyond which one more message closes
	// the connection. A message of any size fits an empty queue.
	SendQueue int
	// SendTimeout is how long a peer may take to read the next 64 KiB of its backlog.
	SendTimeout time.Duration
	// Protocols are the subprotocols on offer. The first that the client names
	// is chosen; a client that names none of them is still let in.
	Protocols []string
	// Logger is told of panics in a Handler. Nil means slog.Default.
	Logger *slog.Logger

	closeTimeout time.Duration // replaces the constant in tests
}

// A Handler receives what happens on a connection. Calls for one connection
// are made in order and never at once, and they may block.
type Handler interface {
	// Message is given a whole message, valid only during the call. Text is
	// valid UTF-8. Whatever is sent meanwhile leaves in one write afterwards,
	// unless it is flushed.
	Message(c *Conn, data []byte, binary bool)
	// Closed is called last and once, when the socket has been released. err
	// matches one of this package's errors, or is nil if either side hung up.
	Closed(c *Conn, err error)
}

// A Conn is one connection. Its methods never block and never call the
// Handler, so any goroutine may use them while holding its own locks.
type Conn struct {
	opts    *Options
	link    link
	handler Handler
	account *limits.Account
	lease   io.Closer // from a Lender, or nil

	// Only the goroutine that is reading touches these.
	partial    *partial // nil between messages
	discarding bool     // no more frames can follow, so input is discarded

	mu       sync.Mutex
	state    state
	held     bool    // a message is being handled
	draining bool    // a goroutine is writing the backlog
	peerDone bool    // the peer's close frame has arrived
	replied  uint32  // bytes queued since the last message arrived
	out      *outbox // nil when nothing waits
	backlog  int     // bytes accepted and not yet written
	ending   *ending // nil while open, to keep an idle Conn small
}

type ending struct {
	err    error
	linger *time.Timer // bounds the closing state
}

type state uint8

const (
	open    state = iota
	closing       // our close frame is queued or sent
	closed
)

// A link moves a Conn's bytes.
type link interface {
	// start calls c.receive with input until that returns false or the input
	// ends, then releases the socket and calls c.finish.
	start(c *Conn)
	// tryWrite writes as much as it can without waiting. A failure shows as
	// a short count, and write then reports it.
	tryWrite(p []byte) int
	// flushLater reports whether the link will call c.Flush shortly.
	flushLater(c *Conn) bool
	// write waits until all of p is written.
	write(p []byte) error
	// closeWrite tells the peer that nothing more will come.
	closeWrite()
	// interrupt ends reading and writing, without waiting for either.
	interrupt()
}

// A Lender is a net.Conn whose listener goes on counting it after an upgrade.
type Lender interface {
	// Lend gives up the underlying connection. The listener may evict the
	// borrower, who must close lease once it has closed the connection.
	Lend(borrower limits.Holder) (conn net.Conn, lease io.Closer)
}

// IsUpgrade reports whether r asks for a WebSocket.
func IsUpgrade(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") &&
		slices.ContainsFunc(r.Header.Values("Connection"), func(v string) bool {
			return strings.Contains(strings.ToLower(v), "upgrade")
		})
}

// Upgrade completes the opening handshake, or answers r with an error. It does
// not check the origin. The caller must go on to call Serve, and should then
// return from its http.Handler so that the request's memory is freed.
// The account is charged with input, backlogs and unfinished messages.
func Upgrade(w http.ResponseWriter, r *http.Request, account *limits.Account, opts *Options) (*Conn, error) {
	upgrader := ws.HTTPUpgrader{Timeout: closeTimeout}
	if len(opts.Protocols) > 0 {
		upgrader.Protocol = func(name string) bool { return slices.Contains(opts.Protocols, name) }
	}
	nc, buffered, _, err := upgrader.Upgrade(r, w)
	if err != nil {
		if nc != nil {
			_ = nc.Close()
		}
		return nil, fmt.Errorf("websocket: upgrade: %w", err)
	}
	c := &Conn{opts: opts, account: account}
	c.mu.Lock() // an eviction must wait for the link
	defer c.mu.Unlock()
	if lender, ok := nc.(Lender); ok {
		nc, c.lease = lender.Lend((*holder)(c))
	}
	if c.link = park(nc); c.link == nil {
		c.link = stream{nc}
	}
	if early, _ := buffered.Peek(buffered.Reader.Buffered()); len(early) > 0 {
		c.keep(&partial{unread: bytes.Clone(early)})
	}
	return c, nil
}

// Serve starts delivering to h and returns at once. Call it exactly once.
func (c *Conn) Serve(h Handler) {
	c.handler = h
	c.link.start(c)
}

// Close sends what is queued and then a close frame. No further message is
// delivered. A peer that has not hung up within a few seconds is cut off.
func (c *Conn) Close(status Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginClose(status, nil)
}

// Abort cuts the connection and discards what is queued.
func (c *Conn) Abort() { c.fail(nil) }

// fail is Abort with a cause.
func (c *Conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abort(err)
}

// A holder gives a Conn the method of [limits.Holder].
type holder Conn

func (h *holder) Evict() { (*Conn)(h).fail(ErrBudget) }

// beginClose queues the close frame. c.mu is held.
func (c *Conn) beginClose(status Status, err error) {
	if c.state != open {
		return
	}
	var body []byte
	if !status.Empty() {
		body = ws.NewCloseFrameBody(status, "")
	}
	c.enqueue(ws.OpClose, body)
	c.state = closing
	c.ending = &ending{err, time.AfterFunc(cmp.Or(c.opts.closeTimeout, closeTimeout), c.Abort)}
	c.startDrain()
}

// abort keeps the cause of a close that has already begun. c.mu is held.
func (c *Conn) abort(err error) {
	if c.state == closed {
		return
	}
	if c.state == open {
		c.ending = &ending{err: err}
	} else {
		c.ending.linger.Stop()
	}
	c.state, c.out = closed, nil
	c.addBacklog(-c.backlog)
	c.link.interrupt()
}

// finish is the link's last call.
func (c *Conn) finish() {
	c.keep(nil)
	c.Abort()
	if c.lease != nil {
		_ = c.lease.Close()
	}
	defer c.recoverPanic()
	c.handler.Closed(c, c.ending.err)
}

// recoverPanic, when deferred, confines a Handler's panic to its connection.
func (c *Conn) recoverPanic() {
	if v := recover(); v != nil {
		cmp.Or(c.opts.Logger, slog.Default()).Error("panic in a WebSocket handler", "panic", v, "stack", string(debug.Stack()))
		c.fail(ErrPanic)
	}
}
