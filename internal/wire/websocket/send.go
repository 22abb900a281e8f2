package websocket

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/gobwas/ws"
)

// chunk is the most that is held back for a handler, written between two
// updates of the backlog, or kept in a pooled buffer.
const chunk = 64 << 10

// An outbox holds encoded frames.
type outbox struct {
	bytes.Buffer
	header [ws.MaxHeaderSize]byte
}

var outboxes = sync.Pool{New: func() any { return new(outbox) }}

func (o *outbox) recycle() {
	if o.Cap() <= chunk {
		o.Reset()
		outboxes.Put(o)
	}
}

// Send queues the parts, joined, as one text message, and keeps none of them.
// On a connection that is closing it does nothing.
func (c *Conn) Send(parts ...[]byte) { c.send(ws.OpText, parts...) }

// SendBinary is Send for a binary message.
func (c *Conn) SendBinary(parts ...[]byte) { c.send(ws.OpBinary, parts...) }

// Flush lets what is queued leave without waiting for the running handler,
// which may take longer than a heartbeat can wait.
func (c *Conn) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
}

func (c *Conn) send(op ws.OpCode, parts ...[]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state != open {
		return
	}
	if c.backlog > cmp.Or(c.opts.SendQueue, DefaultSendQueue) {
		c.abort(ErrSendQueue)
		return
	}
	c.enqueue(op, parts...)
	if !c.held || c.backlog > min(chunk, cmp.Or(c.opts.SendQueue, chunk)) {
		c.flush()
	}
}

// enqueue appends one frame. c.mu is held.
func (c *Conn) enqueue(op ws.OpCode, parts ...[]byte) {
	if c.out == nil {
		c.out = outboxes.Get().(*outbox)
	}
	header := ws.Header{Fin: true, OpCode: op}
	for _, part := range parts {
		header.Length += int64(len(part))
	}
	before := c.out.Len()
	_ = ws.WriteHeaderBuffer(c.out, header, c.out.header[:]) // a Buffer takes everything
	for _, part := range parts {
		c.out.Write(part)
	}
	c.backlog += c.out.Len() - before
}

// flush writes what the socket takes now and leaves the rest to drain.
// c.mu is held.
func (c *Conn) flush() {
	if c.out == nil || c.draining {
		return
	}
	n := c.link.tryWrite(c.out.Bytes())
	c.backlog -= n
	if n < c.out.Len() {
		c.out.Next(n)
		c.startDrain()
		return
	}
	c.out.recycle()
	c.out = nil
}

// startDrain makes sure that drain is running. c.mu is held.
func (c *Conn) startDrain() {
	if !c.draining {
		c.draining = true
		go c.drain()
	}
}

// drain writes until nothing is queued, then carries on a close if one began.
func (c *Conn) drain() {
	c.mu.Lock()
	for c.out != nil {
		out := c.out
		c.out = nil
		for part := range slices.Chunk(out.Bytes(), chunk) {
			c.mu.Unlock()
			err := c.link.write(part)
			c.mu.Lock()
			if err != nil {
				c.abort(nil)
				break
			}
			c.backlog -= len(part)
		}
		out.recycle()
	}
	c.draining = false
	if c.peerDone {
		c.abort(nil)
	}
	halfClose := c.state == closing
	c.mu.Unlock()

	// Closing outright with input unread would reset the connection, and the
	// peer could lose what was just written.
	if halfClose {
		c.link.closeWrite()
	}
}
