// Package client is the least of a Socket.IO 5 client that can load a server:
// packets as bytes, no goroutines, and only loopback. It knows nothing of rooms.
package client

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// maxPacket bounds what a broken server can make a client allocate.
const maxPacket = 1 << 20

// Options say how to connect.
type Options struct {
	Port     uint16     // on 127.0.0.1
	From     netip.Addr // optional: another loopback address to connect from
	Deadline time.Time  // of everything that the connection will do
	Token    string     // optional
	Polling  bool       // in place of a WebSocket
}

type transport interface {
	Send(packet []byte) error
	Close()
	receive() ([]byte, error)
}

// A Conn is for one goroutine, though any may close it. It answers heartbeats
// only while it is being read.
type Conn struct{ transport }

// Dial connects to the main namespace.
func Dial(o Options) (*Conn, error) {
	open := openWebSocket
	if o.Polling {
		open = openPolling
	}
	t, err := open(o)
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	c, hello := &Conn{t}, []byte("40")
	if o.Token != "" {
		hello = fmt.Appendf(hello, `{"token":%q}`, o.Token)
	}
	if err = c.Send(hello); err == nil {
		err = c.Expect([]byte("40{"))
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Next returns the next packet other than a heartbeat, valid until the next read.
func (c *Conn) Next() ([]byte, error) {
	for {
		packet, err := c.receive()
		if err != nil || string(packet) != "2" {
			return packet, err
		}
		if err := c.Send([]byte("3")); err != nil {
			return nil, err
		}
	}
}

// Expect reads a packet, which must begin with prefix.
func (c *Conn) Expect(prefix []byte) error {
	packet, err := c.Next()
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", prefix, err)
	}
	if !bytes.HasPrefix(packet, prefix) {
		return fmt.Errorf("waiting for %s: got %.300s", prefix, packet)
	}
	return nil
}

// A socket is a TCP connection with buffered reads.
type socket struct {
	tcp *net.TCPConn
	in  *bufio.Reader
}

func dial(o Options) (socket, error) {
	tcp, err := DialTCP(o)
	return socket{tcp, bufio.NewReader(tcp)}, err
}

// DialTCP connects, and says nothing.
func DialTCP(o Options) (*net.TCPConn, error) {
	dialer := net.Dialer{Deadline: o.Deadline, KeepAlive: -1}
	if o.From.IsValid() {
		dialer.LocalAddr = &net.TCPAddr{IP: o.From.AsSlice()}
	}
	conn, err := dialer.Dial("tcp", netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), o.Port).String())
	if err != nil {
		return nil, err
	}
	// These fail only on a closed connection, as its first use will.
	tcp := conn.(*net.TCPConn)
	_ = tcp.SetDeadline(o.Deadline)
	_ = tcp.SetLinger(0) // or TIME_WAIT would use up the ports
	return tcp, nil
}

func (s socket) write(b []byte) error {
	_, err := s.tcp.Write(b)
	return err
}

func (s socket) Close() { s.tcp.Close() }
