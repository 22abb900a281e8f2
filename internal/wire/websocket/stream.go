package websocket

import (
	"net"
	"time"
)

// streamBuffer is small because a goroutine waiting in Read cannot give its
// buffer back. A move fits.
const streamBuffer = 512

// A stream is the portable link: any net.Conn, read by a goroutine of its own.
type stream struct{ conn net.Conn }

func (s stream) start(c *Conn) {
	go func() {
		in, buffer := new(inbox), make([]byte, streamBuffer)
		var (
			n   int // zero at first, for what came with the handshake
			err error
		)
		for c.receive(in, buffer[:n]) && err == nil {
			n, err = s.conn.Read(buffer)
		}
		_ = s.conn.Close()
		c.finish()
	}()
}

// tryWrite writes nothing: a net.Conn cannot promise not to wait.
func (stream) tryWrite([]byte) int { return 0 }

func (stream) flushLater(*Conn) bool { return false }

func (s stream) write(p []byte) error {
	_, err := s.conn.Write(p)
	return err
}

func (s stream) closeWrite() {
	if half, ok := s.conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}

// interrupt uses a deadline because closing a TLS connection can block.
func (s stream) interrupt() { _ = s.conn.SetDeadline(time.Unix(1, 0)) }
