package websocket

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/gobwas/ws"

	"github.com/parlor/parlor/internal/limits"
)

// An inbox is the memory that a reading goroutine lends to a connection.
type inbox struct {
	replied int // bytes queued while the last message was handled
	source  bytes.Reader
	header  [ws.MaxHeaderSize]byte
}

// partial is input that does not yet make a message. It grows with the bytes
// that arrive, never with the length that a header claims.
type partial struct {
	unread    []byte    // the start of a frame
	fragments []byte    // the payload of a fragmented message so far
	op        ws.OpCode // that message's kind, or zero
}

func (p *partial) size() int {
	if p == nil {
		return 0
	}
	return len(p.unread) + len(p.fragments)
}

// keep replaces the partial input.
func (c *Conn) keep(p *partial) {
	c.account.Resize((*holder)(c), c.partial.size(), p.size())
	c.partial = p
}

// pace counts input, and waits if the peer's address is sending too much.
func (c *Conn) pace(n int) {
	if c.account.Pace(n) != nil {
		c.discarding = true
		c.fail(ErrBudget)
	}
}

// receive handles data, which it may change, after any kept from earlier.
// It reports whether the link should go on reading.
func (c *Conn) receive(in *inbox, data []byte) bool {
	var p partial
	if c.partial != nil {
		p = *c.partial
	}
	uncharged := len(data) // the bytes are charged with the first frame, so that a move is charged once
	if len(p.unread) > 0 {
		p.unread = append(p.unread, data...)
		data = p.unread
	}

	rest := data
	for len(rest) > 0 && !c.discarding {
		used := c.frame(in, &p, rest)
		if used == 0 {
			break
		}
		rest = rest[used:]
		c.pace(uncharged + limits.MessageCost(in.replied))
		uncharged, in.replied = 0, 0
	}
	if uncharged > 0 {
		c.pace(uncharged)
	}
	in.source.Reset(nil)

	if len(rest) != len(p.unread) || len(rest) != len(data) {
		p.unread = append([]byte(nil), rest...)
	}
	if c.discarding || (len(p.unread) == 0 && p.op == 0) {
		c.keep(nil)
	} else {
		c.keep(new(p))
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state != closed
}

// frame handles the frame at the start of data and returns its size, or zero
// if it is incomplete or refused.
func (c *Conn) frame(in *inbox, p *partial, data []byte) int {
	in.source.Reset(data)
	header, err := ws.ReadHeaderBuffer(&in.source, in.header[:])
	if err == nil {
		side := ws.StateServerSide
		if p.op != 0 {
			side |= ws.StateFragmented
		}
		err = ws.CheckHeader(header, side)
	}
	if err != nil {
		if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			c.violation(ws.StatusProtocolError, err)
		}
		return 0
	}
	limit := cmp.Or(c.opts.MaxMessage, DefaultMaxMessage)
	if !header.OpCode.IsControl() && header.Length > int64(limit-len(p.fragments)) {
		c.refuse(ws.StatusMessageTooBig, ErrTooLarge)
		return 0
	}
	if header.Length > int64(in.source.Len()) {
		return 0
	}
	start := len(data) - in.source.Len()
	end := start + int(header.Length)
	payload := data[start:end:end]
	ws.Cipher(payload, header.Mask, 0)

	switch {
	case header.OpCode == ws.OpPing:
		c.send(ws.OpPong, payload)
	case header.OpCode == ws.OpPong:
	case header.OpCode == ws.OpClose:
		c.peerClosed(payload)
	case header.Fin && p.op == 0:
		c.deliver(in, header.OpCode, payload)
	default:
		p.op = cmp.Or(p.op, header.OpCode)
		p.fragments = append(p.fragments, payload...)
		if header.Fin {
			c.deliver(in, p.op, p.fragments)
			p.op, p.fragments = 0, nil
		}
	}
	return end
}

func (c *Conn) deliver(in *inbox, op ws.OpCode, message []byte) {
	if op == ws.OpText && !utf8.Valid(message) {
		c.violation(ws.StatusInvalidFramePayloadData, ws.ErrProtocolInvalidUTF8)
		return
	}
	if !c.hold() {
		return
	}
	defer c.release(in)
	defer c.recoverPanic()
	c.handler.Message(c, message, op == ws.OpBinary)
}

// hold keeps output back until release, so that a reply and the pushes that
// go with it cost one system call. It fails unless the connection is open.
func (c *Conn) hold() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held, c.replied = c.state == open, 0
	return c.held
}

func (c *Conn) release(in *inbox) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held, in.replied = false, int(c.replied)
	c.flushSoon()
}

// peerClosed answers a close frame with its own status.
func (c *Conn) peerClosed(body []byte) {
	status, reason := ws.ParseCloseFrameData(body)
	if len(body) > 0 {
		if err := ws.CheckCloseFrameData(status, reason); err != nil {
			c.violation(ws.StatusProtocolError, err)
			return
		}
	}
	c.discarding = true
	c.mu.Lock()
	defer c.mu.Unlock()
	c.peerDone = true
	c.beginClose(status, nil)
	if !c.draining {
		c.abort(nil)
	}
}

func (c *Conn) violation(status Status, err error) {
	c.refuse(status, fmt.Errorf("%w: %w", ErrProtocol, err))
}

func (c *Conn) refuse(status Status, err error) {
	c.discarding = true
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginClose(status, err)
}
