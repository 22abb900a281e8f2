package websocket

import (
	"bytes"
	"cmp"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/gobwas/ws"

	"github.com/parlor/parlor/internal/limits"
)

// A recorder is both ends of a Conn that has no socket.
type recorder struct {
	link
	onMessage func(c *Conn, data []byte, binary bool)
	writes    int
	account   *limits.Account // nil for no limits
}

func (r *recorder) tryWrite(p []byte) int { r.writes++; return len(p) }
func (*recorder) flushLater(*Conn) bool   { return false }
func (*recorder) write([]byte) error      { return nil }
func (*recorder) closeWrite()             {}
func (*recorder) interrupt()              {}
func (*recorder) Closed(*Conn, error)     {}

func (r *recorder) Message(c *Conn, data []byte, binary bool) { r.onMessage(c, data, binary) }

func (r *recorder) feed(opts *Options, input []byte, step int) *Conn {
	c := &Conn{opts: opts, account: cmp.Or(r.account, unlimited()), link: r, handler: r}
	for part := range slices.Chunk(bytes.Clone(input), step) {
		c.receive(new(inbox), part)
	}
	c.Abort()
	return c
}

func TestEachMessageIsAnsweredInOneWrite(t *testing.T) {
	r := &recorder{onMessage: func(c *Conn, _ []byte, _ bool) {
		c.Send([]byte("reply"))
		c.Send([]byte("push"))
	}}
	r.feed(&Options{}, bytes.Repeat(frame(ws.OpText, true, "move"), 3), 1000)
	if r.writes != 3 {
		t.Fatalf("%d writes for 3 messages", r.writes)
	}
}

func TestMemoryFollowsTheBytesNotTheHeader(t *testing.T) {
	c := new(recorder).feed(&Options{}, frame(ws.OpText, true, string(make([]byte, DefaultMaxMessage)))[:20], 1)
	if held := cap(c.partial.unread) + cap(c.partial.fragments); held > 100 {
		t.Fatalf("holding %d bytes after receiving 20", held)
	}
}

// However the input is cut into reads, the same messages come out.
func FuzzReceive(f *testing.F) {
	f.Add(slices.Concat(frame(ws.OpText, true, "a🎉"), frame(ws.OpBinary, true, string(make([]byte, 130)))), uint8(0))
	f.Add(slices.Concat(frame(ws.OpText, false, "a"), frame(ws.OpPing, true, "p"), frame(ws.OpContinuation, true, "b")), uint8(6))
	f.Add(slices.Concat(frame(ws.OpClose, true, "\x03\xe8"), frame(ws.OpText, true, "late")), uint8(2))
	f.Fuzz(func(t *testing.T, input []byte, step uint8) {
		opts := &Options{MaxMessage: 200}
		run := func(step int) (messages []string, err error) {
			r := &recorder{onMessage: func(_ *Conn, data []byte, binary bool) {
				if len(data) > opts.MaxMessage || (!binary && !utf8.Valid(data)) {
					t.Errorf("delivered %q", data)
				}
				messages = append(messages, string(data))
			}}
			c := r.feed(opts, input, step)
			return messages, c.ending.err
		}
		whole, wholeErr := run(len(input) + 1)
		pieces, piecesErr := run(int(step) + 1)
		if !slices.Equal(whole, pieces) || (wholeErr == nil) != (piecesErr == nil) {
			t.Fatalf("whole: %q, %v; in pieces: %q, %v", whole, wholeErr, pieces, piecesErr)
		}
	})
}
