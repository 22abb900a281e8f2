package edge

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/parlor/parlor/internal/throttle"
)

const (
	// requestCost is what a request counts for in Budget.Pace, beside its bytes.
	requestCost = 4 << 10
	// A client must take each writeChunk of a response within WriteTimeout.
	writeChunk   = 64 << 10
	WriteTimeout = 30 * time.Second
)

var errOverBudget = errors.New("too many requests from your address")

// Meter charges each request to its client's address: its arrival, its body,
// and what waits to be written to it. It lets an address have atOnce requests
// under way, and gives up on a client that stops reading. It belongs behind
// [Guard.Wrap].
func Meter(next http.Handler, budget *throttle.Budget, atOnce int) http.Handler {
	running := &throttle.Count[netip.Addr]{Limit: atOnce}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e := &exchange{ResponseWriter: w, control: *http.NewResponseController(w), budget: budget, addr: throttle.Network(Addr(r))}
		defer e.finish()
		if !running.Add(e.addr) {
			refuse(w)
			return
		}
		defer running.Remove(e.addr)
		if !budget.Pace(e.addr, requestCost+headSize(r)) {
			refuse(w)
			return
		}
		if r.ContentLength != 0 {
			metered := *r
			metered.Body = body{r.Body, e}
			r = &metered
		}
		next.ServeHTTP(e, r)
	})
}

func refuse(w http.ResponseWriter) {
	w.Header().Set("Connection", "close")
	http.Error(w, errOverBudget.Error(), http.StatusTooManyRequests)
}

func headSize(r *http.Request) int {
	size := len(r.RequestURI)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	return size
}

// An exchange is one request and its response. Not every ResponseWriter has
// deadlines, so their errors are ignored.
type exchange struct {
	http.ResponseWriter
	control http.ResponseController
	budget  *throttle.Budget
	addr    netip.Addr

	mu       sync.Mutex
	received int  // bytes of the body, which the handler is taken to keep
	over     bool // evicted, hijacked or finished: the deadlines are no longer ours
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }
func (e *exchange) Addr() netip.Addr            { return e.addr }

func (e *exchange) Evict() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.over {
		e.over = true
		past := time.Unix(1, 0)
		_, _ = e.control.SetReadDeadline(past), e.control.SetWriteDeadline(past)
	}
}

func (e *exchange) Write(p []byte) (written int, err error) {
	if len(p) == 0 {
		return e.ResponseWriter.Write(p)
	}
	e.budget.Resize(e, 0, len(p))
	defer e.budget.Resize(e, len(p), 0)
	defer e.setWriteDeadline(time.Time{}) // HTTP/2 would enforce it on an idle stream
	for chunk := range slices.Chunk(p, writeChunk) {
		e.setWriteDeadline(time.Now().Add(WriteTimeout))
		n, err := e.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// FlushError is what [http.ResponseController.Flush] calls.
func (e *exchange) FlushError() error {
	e.setWriteDeadline(time.Now().Add(WriteTimeout))
	defer e.setWriteDeadline(time.Time{})
	return e.control.Flush()
}

func (e *exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	conn, buffered, err := e.control.Hijack()
	e.over = e.over || err == nil
	return conn, buffered, err
}

func (e *exchange) setWriteDeadline(t time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.over {
		_ = e.control.SetWriteDeadline(t)
	}
}

func (e *exchange) finish() {
	e.setWriteDeadline(time.Now().Add(WriteTimeout)) // for what net/http has yet to write
	e.mu.Lock()
	defer e.mu.Unlock()
	e.over = true
	e.budget.Resize(e, e.received, 0)
	e.received = 0
}

type body struct {
	io.ReadCloser
	exchange *exchange
}

func (b body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	e := b.exchange
	e.mu.Lock()
	if !e.over {
		e.budget.Resize(e, e.received, e.received+n)
		e.received += n
	}
	e.mu.Unlock()
	if !e.budget.Pace(e.addr, n) {
		return n, errOverBudget
	}
	return n, err
}
