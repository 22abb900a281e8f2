//go:build unix

package server_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/parlor/parlor/server"
)

// patience is how long anything may take. Only a failing test waits this long.
const patience = 90 * time.Second

// A bareClient speaks Socket.IO over a socket that the test can reset.
type bareClient struct {
	*net.TCPConn
	t *testing.T
}

func dialBare(t *testing.T, url string) bareClient {
	t.Helper()
	host := strings.TrimPrefix(url, "http://")
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
	if err != nil {
		t.Fatal(err)
	}
	c := bareClient{conn.(*net.TCPConn), t}
	c.exchange(fmt.Appendf(nil, "GET /socket.io/?EIO=4&transport=websocket HTTP/1.1\r\nHost: %s\r\n"+
		"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"+
		"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", host), `"pingInterval"`)
	c.say("40", `40{`)
	return c
}

// say sends a packet of up to 125 bytes, masked with zeros, and reads up to want.
func (c bareClient) say(packet, want string) {
	c.t.Helper()
	header := binary.BigEndian.AppendUint32([]byte{0x81, 0x80 | byte(len(packet))}, 0)
	c.exchange(append(header, packet...), want)
}

func (c bareClient) exchange(request []byte, want string) {
	c.t.Helper()
	_ = c.SetDeadline(time.Now().Add(patience))
	_, err := c.Write(request)
	var heard []byte
	for buffer := make([]byte, 2048); err == nil && !bytes.Contains(heard, []byte(want)); {
		var n int
		n, err = c.Read(buffer)
		heard = append(heard, buffer[:n]...)
	}
	if err != nil {
		c.t.Fatalf("%q got %q, want %s: %v", request, heard, want, err)
	}
}

// crowd starts a native and a classic match, each with a spectator, n times.
func crowd(t *testing.T, url string, n int) (clients []bareClient) {
	const ok = `"ok":true`
	arrive := func(want, format string, id int) bareClient {
		c := dialBare(t, url)
		clients = append(clients, c)
		c.say(fmt.Sprintf(format, id), want)
		return c
	}
	for id := range n {
		x := arrive(ok, `421["create-room",{"game":"tictactoe","roomId":"n%d"}]`, id)
		arrive(ok, `421["join-room",{"roomId":"n%d"}]`, id)
		arrive(ok, `421["join-room",{"roomId":"n%d","spectate":true}]`, id)
		x.say(fmt.Sprintf(`422["player-turn",{"roomId":"n%d","move":{"cell":0}}]`, id), `432[{`+ok)

		x = arrive("success-create-room", `42["create-room","c%d",3]`, id)
		arrive("success-join-room", `42["join-room","c%d"]`, id)
		arrive(ok, `421["join-room",{"roomId":"c%d","spectate":true}]`, id)
		x.say(fmt.Sprintf(`42["player-turn",["X","","","","","","","",""],"c%d"]`, id), "success-player-turn")
	}
	return clients
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // pools take two
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// makeGoroutines runs n at once. Go keeps its records of them for reuse, so
// those that the server needs later will not pass for a leak.
func makeGoroutines(n int) {
	var running sync.WaitGroup
	release := make(chan struct{})
	for range n {
		running.Go(func() { <-release })
	}
	close(release)
	running.Wait()
}

func descriptors(t *testing.T) int {
	open, err := os.ReadDir("/dev/fd")
	if err != nil {
		t.Fatal(err)
	}
	return len(open)
}

// eventually polls until check has no complaint.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		if err := check(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestClientsWhoAreCutOffLeaveNothingBehind(t *testing.T) {
	const token = "the-token-of-this-test"
	s := newServer(t, server.Config{
		Store: "memory", NoRateLimits: true, AdminToken: token,
		GracePeriod: time.Second, RoomTTL: 2 * time.Second, PingInterval: time.Hour,
	})
	url := listen(t, s)
	makeGoroutines(8000)
	goroutines, files, heap := goleak.IgnoreCurrent(), descriptors(t), liveHeap()

	clients := crowd(t, url, 500)
	count, peak := len(clients), liveHeap()-heap
	for _, c := range clients {
		_ = c.SetLinger(0) // a reset, with no goodbye on any layer
		_ = c.Close()
	}

	eventually(t, func() error {
		if now := descriptors(t); now > files {
			return fmt.Errorf("%d descriptors are open, and %d were", now, files)
		}
		rooms := get(s, "/admin/api/rooms?limit=1", http.Header{"Authorization": {"Bearer " + token}}).Body.String()
		if !strings.Contains(rooms, `"total":0,`) {
			return fmt.Errorf("rooms are left: %s", rooms)
		}
		return goleak.Find(goroutines)
	})
	eventually(t, func() error {
		left := liveHeap() - heap
		// A client takes some 2,400 bytes. Emptied maps keep their tables, so allow a quarter.
		if left > count*600 {
			return fmt.Errorf("%d clients took %d bytes, and %d are still live", count, peak, left)
		}
		return nil
	})
}
