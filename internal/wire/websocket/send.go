package websocket

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"time"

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

// pieces gives up the outbox for its contents, in chunks that can each be freed
// once written. The backlog then stays a true measure of the memory held.
func (o *outbox) pieces() (pieces [][]byte) {
	for piece := range slices.Chunk(o.Bytes(), chunk) {
		pieces = append(pieces, bytes.Clone(piece))
	}
	o.recycle()
	return pieces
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

// Backlog returns how many bytes have been queued and not yet written, and
// whether more can be.
func (c *Conn) Backlog() (bytes int, isOpen bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.backlog, c.state == open
}

// addBacklog is the only way in which the backlog changes. c.mu is held.
func (c *Conn) addBacklog(n int) {
	c.account.Resize((*holder)(c), c.backlog, c.backlog+n)
	c.backlog += n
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
	if c.backlog > min(chunk, cmp.Or(c.opts.SendQueue, chunk)) {
		c.flush()
	} else if !c.held {
		c.flushSoon()
	}
}

// flushSoon is flush, unless the link would rather do it shortly. c.mu is held.
func (c *Conn) flushSoon() {
	if c.out != nil && !c.link.flushLater(c) {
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
	c.addBacklog(c.out.Len() - before)
	c.replied += uint32(c.out.Len() - before)
}

// flush writes what the socket takes now and leaves the rest to drain.
// c.mu is held.
func (c *Conn) flush() {
	if c.out == nil || c.draining {
		return
	}
	n := c.link.tryWrite(c.out.Bytes())
	c.addBacklog(-n)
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
	timeout := cmp.Or(c.opts.SendTimeout, DefaultSendTimeout)
	stalled := time.AfterFunc(timeout, func() { c.fail(ErrSendQueue) })
	defer stalled.Stop()

	c.mu.Lock()
	var pieces [][]byte
	for c.state != closed && (len(pieces) > 0 || c.out != nil) {
		if len(pieces) == 0 {
			pieces, c.out = c.out.pieces(), nil
		}
		c.mu.Unlock()
		err := c.link.write(pieces[0])
		stalled.Reset(timeout)
		c.mu.Lock()
		if err != nil {
			c.abort(nil)
		} else if c.state != closed {
			c.addBacklog(-len(pieces[0]))
		}
		pieces = slices.Delete(pieces, 0, 1)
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
