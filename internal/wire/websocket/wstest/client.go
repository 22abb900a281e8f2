// Package wstest is a bare WebSocket client for tests. It sends whatever frames
// it is given, and fails the test on anything unexpected.
package wstest

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
)

// Patience is how long anything may take. Only a failing test waits this long.
const Patience = 60 * time.Second

// A Client is one connection, for the test's own goroutine.
type Client struct {
	net.Conn
	t     testing.TB
	input io.Reader
}

// Dial connects to an http:// URL, and hangs up when the test ends.
func Dial(t testing.TB, url string) *Client {
	t.Helper()
	return DialWith(t, ws.Dialer{}, url)
}

// DialWith is Dial through dialer.
func DialWith(t testing.TB, dialer ws.Dialer, url string) *Client {
	t.Helper()
	conn, early, _, err := dialer.Dial(t.Context(), "ws"+strings.TrimPrefix(url, "http"))
	if err != nil {
		t.Fatalf("dialling %s: %v", url, err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(Patience))
	c := &Client{Conn: conn, t: t, input: conn}
	if early != nil {
		buffered, _ := early.Peek(early.Buffered())
		c.input = io.MultiReader(bytes.NewReader(bytes.Clone(buffered)), conn)
		ws.PutReader(early)
	}
	return c
}

// Frame returns a masked frame.
func Frame(op ws.OpCode, fin bool, payload string) []byte {
	return ws.MustCompileFrame(ws.MaskFrameInPlace(ws.NewFrame(op, fin, []byte(payload))))
}

// Raw writes the parts in one go.
func (c *Client) Raw(parts ...[]byte) {
	c.t.Helper()
	if _, err := c.Write(bytes.Join(parts, nil)); err != nil {
		c.t.Fatalf("writing: %v", err)
	}
}

// Send writes text messages in one go.
func (c *Client) Send(messages ...string) {
	c.t.Helper()
	frames := make([][]byte, len(messages))
	for i, message := range messages {
		frames[i] = Frame(ws.OpText, true, message)
	}
	c.Raw(frames...)
}

// Next reads a frame, which must be of kind op, and returns its payload.
func (c *Client) Next(op ws.OpCode) string {
	c.t.Helper()
	var payload strings.Builder
	header, err := ws.ReadHeader(c.input)
	if err == nil {
		_, err = io.CopyN(&payload, c.input, header.Length)
	}
	if err != nil || header.OpCode != op {
		c.t.Fatalf("got frame %d %.80q, %v; want frame %d", header.OpCode, payload.String(), err, op)
	}
	return payload.String()
}

// Expect reads exactly these text messages.
func (c *Client) Expect(messages ...string) {
	c.t.Helper()
	for _, want := range messages {
		if got := c.Next(ws.OpText); got != want {
			c.t.Fatalf("got %.200q, want %.200q", got, want)
		}
	}
}

// ExpectClose reads a close frame with that status and then the end of the
// input, and hangs up.
func (c *Client) ExpectClose(want ws.StatusCode) {
	c.t.Helper()
	if got, _ := ws.ParseCloseFrameData([]byte(c.Next(ws.OpClose))); got != want {
		c.t.Fatalf("closed with %d, want %d", got, want)
	}
	c.ExpectEnd()
}

// ExpectEnd reads the end of the input, and hangs up.
func (c *Client) ExpectEnd() {
	c.t.Helper()
	if rest, err := io.ReadAll(c.input); err != nil || len(rest) > 0 {
		c.t.Fatalf("got %.80q, %v; want the end", rest, err)
	}
	_ = c.Close()
}

// Reset hangs up abruptly, with a TCP reset.
func (c *Client) Reset() {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = c.Close()
}

// Receive returns the next value from ch, or fails the test.
func Receive[T any](t testing.TB, ch <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-ch:
	case <-time.After(Patience):
		t.Fatal("timed out")
	}
	return value
}
