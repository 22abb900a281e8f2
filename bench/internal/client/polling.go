package client

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
)

const (
	pollingPath = "/socket.io/?EIO=4&transport=polling"
	hostLine    = " HTTP/1.1\r\nHost: 127.0.0.1\r\n"
)

// polling keeps a GET waiting on one connection and posts on another, as a
// browser does. net/http's client would cost more than the server.
type polling struct {
	down, up socket
	path     string
	out      []byte
	payload  []byte
	unread   []byte // of payload
}

func openPolling(o Options) (transport, error) {
	down, err := dial(o)
	if err != nil {
		return nil, err
	}
	up, err := dial(o)
	if err != nil {
		down.Close()
		return nil, err
	}
	p := &polling{down: down, up: up, path: pollingPath}
	if err := p.handshake(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *polling) handshake() error {
	if err := p.poll(); err != nil {
		return err
	}
	body, err := p.down.response(http.StatusOK, nil)
	if err != nil {
		return err
	}
	var session struct{ SID string }
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("0")), &session); err != nil {
		return fmt.Errorf("open packet %.300s: %w", body, err)
	}
	p.path += "&sid=" + session.SID
	return p.poll()
}

func (p *polling) poll() error {
	p.out = fmt.Appendf(p.out[:0], "GET %s"+hostLine+"\r\n", p.path)
	return p.down.write(p.out)
}

func (p *polling) Send(packet []byte) error {
	p.out = fmt.Appendf(p.out[:0], "POST %s"+hostLine+"Content-Type: text/plain;charset=UTF-8\r\nContent-Length: %d\r\n\r\n%s",
		p.path, len(packet), packet)
	if err := p.up.write(p.out); err != nil {
		return err
	}
	_, err := p.up.response(http.StatusOK, p.out)
	return err
}

func (p *polling) receive() (packet []byte, err error) {
	if len(p.unread) == 0 {
		if p.payload, err = p.down.response(http.StatusOK, p.payload); err != nil {
			return nil, err
		}
		p.unread, err = p.payload, p.poll()
	}
	packet, p.unread, _ = bytes.Cut(p.unread, []byte("\x1e"))
	return packet, err
}

func (p *polling) Close() {
	p.down.Close()
	p.up.Close()
}

// response reads an HTTP response, and returns its body in buf if that has room.
func (s socket) response(status int, buf []byte) ([]byte, error) {
	reply, err := http.ReadResponse(s.in, nil)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != status || reply.ContentLength < 0 || reply.ContentLength > maxPacket {
		return nil, fmt.Errorf("unexpected response %q of length %d", reply.Status, reply.ContentLength)
	}
	buf = slices.Grow(buf[:0], int(reply.ContentLength))[:reply.ContentLength]
	_, err = io.ReadFull(reply.Body, buf)
	return buf, err
}
