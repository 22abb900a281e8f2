package load

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"github.com/parlor/parlor/bench/internal/client"
)

const (
	roomsPerHost = 100
	// churnEvery is how often one public room is closed and another opened.
	churnEvery = 20 * time.Millisecond
)

// BesideLobby runs a workload while public rooms wait, come and go, and the
// lobby is being watched.
func BesideLobby(rooms, watchers int, w Workload) Workload {
	return func(r *run) error {
		hosts, err := several(r, (rooms+roomsPerHost-1)/roomsPerHost, func(r *run, n int) (*host, error) {
			return newHost(r, n, min(roomsPerHost, rooms-n*roomsPerHost))
		})
		if err != nil {
			return err
		}
		var lobby sync.WaitGroup
		if _, err := several(r, watchers, func(r *run, _ int) (*client.Conn, error) {
			c, err := r.dial(client.Options{})
			if err == nil {
				err = request(c, `421["watch-lobby"]`, lobbyState)
			}
			if err == nil {
				r.spawn(&lobby, func() error { return watch(c, rooms) })
			}
			return c, err
		}); err != nil {
			return err
		}

		stop := make(chan struct{})
		r.spawn(&lobby, func() error { return churn(hosts, stop) })
		if err := w(r); err != nil {
			r.end(err)
		}
		close(stop)
		return r.wait(&lobby)
	}
}

const lobbyState = `42["lobby-state",`

// watch reads the lobby until it shows the extra room that churn ends with,
// which proves that this watcher was kept up to date.
func watch(c *client.Conn, rooms int) error {
	for {
		packet, err := c.Next()
		if err != nil {
			return fmt.Errorf("watching the lobby: %w", err)
		}
		totals := packet[max(0, len(packet)-100):]
		switch waiting := number(totals, `"totals":{"waiting":`); {
		case !bytes.HasPrefix(packet, []byte(lobbyState)) || waiting < rooms-1 || waiting > rooms+1:
			return fmt.Errorf("want a lobby of about %d rooms, got %.100s … %s", rooms, packet, totals)
		case waiting == rooms+1:
			return nil
		}
	}
}

func churn(hosts []*host, stop <-chan struct{}) error {
	ticker := time.NewTicker(churnEvery)
	defer ticker.Stop()
	for i := 0; ; i++ {
		h := hosts[i%len(hosts)]
		select {
		case <-stop:
			return h.open()
		case <-ticker.C:
		}
		if err := h.closeOldest(); err != nil {
			return err
		}
		if err := h.open(); err != nil {
			return err
		}
	}
}

// A host is one connection that waits in many public rooms.
type host struct {
	conn           *client.Conn
	n              int
	opened, closed int
}

func newHost(r *run, n, rooms int) (*host, error) {
	c, err := r.dial(client.Options{})
	h := &host{conn: c, n: n}
	for err == nil && h.opened < rooms {
		err = h.open()
	}
	return h, err
}

func (h *host) open() error {
	h.opened++
	packet := fmt.Sprintf(`421["create-room",{"roomId":"public-%d-%d","game":"tictactoe","public":true}]`, h.n, h.opened)
	return request(h.conn, packet, `42["room-state",`)
}

func (h *host) closeOldest() error {
	h.closed++
	return request(h.conn, fmt.Sprintf(`421["leave-room",{"roomId":"public-%d-%d"}]`, h.n, h.closed), `42["room-closed",`)
}

// request sends a packet and reads its reply and its push, in either order.
func request(c *client.Conn, packet, push string) error {
	if err := c.Send([]byte(packet)); err != nil {
		return err
	}
	for replied, pushed := false, false; !replied || !pushed; {
		switch got, err := c.Next(); {
		case err != nil:
			return fmt.Errorf("after %s: %w", packet, err)
		case bytes.HasPrefix(got, []byte(accepted)):
			replied = true
		case bytes.HasPrefix(got, []byte(push)):
			pushed = true
		default:
			return fmt.Errorf("after %s: got %.300s", packet, got)
		}
	}
	return nil
}
