package websocket

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"go.uber.org/goleak"

	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/internal/wire/websocket/wstest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var frame = wstest.Frame

func unlimited() *limits.Account { return limits.NewAccounts(true).Own() }

// A wrapped listener hides its connections' type, so they cannot be parked.
type wrapped struct{ net.Listener }

func (l wrapped) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return struct{ *net.TCPConn }{conn.(*net.TCPConn)}, nil
}

// A site is a server that echoes, unless given something else to do.
type site struct {
	*httptest.Server
	opts      Options
	account   *limits.Account
	onMessage func(c *Conn, text string)
	opened    chan *Conn
	closed    chan error
}

func newSite(link string) *site {
	s := &site{opened: make(chan *Conn, 100), closed: make(chan error, 300)}
	s.account = unlimited()
	s.opts = Options{Logger: slog.New(slog.DiscardHandler), closeTimeout: time.Hour}
	s.Server = httptest.NewUnstartedServer(s)
	if link == "stream" {
		s.Listener = wrapped{s.Listener}
	}
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if c, err := Upgrade(w, r, s.account, &s.opts); err == nil {
		c.Serve(s)
		s.opened <- c
	}
}

func (s *site) Message(c *Conn, data []byte, binary bool) {
	switch {
	case s.onMessage != nil:
		s.onMessage(c, string(data))
	case binary:
		c.SendBinary(data)
	default:
		c.Send(data)
	}
}

func (s *site) Closed(_ *Conn, err error) { s.closed <- err }

func (s *site) dial(t *testing.T) (*wstest.Client, *Conn) {
	t.Helper()
	if s.URL == "" {
		s.Start()
	}
	return wstest.Dial(t, s.URL), wstest.Receive(t, s.opened)
}

func (s *site) expectClosed(t *testing.T, want error) {
	t.Helper()
	if got := wstest.Receive(t, s.closed); !errors.Is(got, want) {
		t.Fatalf("closed with %v, want %v", got, want)
	}
}

func onEachLink(t *testing.T, test func(*testing.T, *site)) {
	for _, link := range []string{"parked", "stream"} {
		t.Run(link, func(t *testing.T) {
			t.Parallel()
			s := newSite(link)
			t.Cleanup(s.Close)
			test(t, s)
		})
	}
}

func TestEchoesEverySize(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		client, _ := s.dial(t)
		for _, size := range []int{0, 1, 125, 126, 504, 4088, 4096, 65535, 65536, DefaultMaxMessage} {
			client.Send(strings.Repeat("x", size))
			client.Expect(strings.Repeat("x", size))
		}
		client.Raw(frame(ws.OpBinary, true, "\xff\x00"))
		if got := client.Next(ws.OpBinary); got != "\xff\x00" {
			t.Fatalf("got %q", got)
		}
	})
}

func TestFragmentsMaySplitACharacterAroundAPing(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		client, _ := s.dial(t)
		client.Raw(frame(ws.OpText, false, "🎉"[:2]), frame(ws.OpPing, true, "there?"))
		if got := client.Next(ws.OpPong); got != "there?" {
			t.Fatalf("pong %q", got)
		}
		client.Raw(frame(ws.OpPong, true, ""), frame(ws.OpContinuation, false, ""), frame(ws.OpContinuation, true, "🎉"[2:]))
		client.Expect("🎉")
	})
}

func TestRefusesBadFrames(t *testing.T) {
	reserved := frame(ws.OpText, true, "x")
	reserved[0] |= 0x40
	for name, c := range map[string]struct {
		input  string
		status Status
		err    error
	}{
		"unmasked":            {"\x81\x01x", 1002, ErrProtocol},
		"reserved bit":        {string(reserved), 1002, ErrProtocol},
		"reserved opcode":     {string(frame(3, true, "")), 1002, ErrProtocol},
		"long ping":           {string(frame(ws.OpPing, true, strings.Repeat("x", 126))), 1002, ErrProtocol},
		"fragmented ping":     {string(frame(ws.OpPing, false, "")), 1002, ErrProtocol},
		"stray continuation":  {string(frame(ws.OpContinuation, true, "x")), 1002, ErrProtocol},
		"text amid fragments": {string(frame(ws.OpText, false, "")) + string(frame(ws.OpText, true, "x")), 1002, ErrProtocol},
		"negative length":     {"\x81\xff\x80\x00\x00\x00\x00\x00\x00\x00mask", 1002, ErrProtocol},
		"one-byte close":      {string(frame(ws.OpClose, true, "x")), 1002, ErrProtocol},
		"close with 1005":     {string(frame(ws.OpClose, true, "\x03\xed")), 1002, ErrProtocol},
		"not UTF-8":           {string(frame(ws.OpText, true, "\xed\xa0\x80")), 1007, ErrProtocol},
		"claims exabytes":     {"\x81\xff\x7f\xff\xff\xff\xff\xff\xff\xffmask", 1009, ErrTooLarge},
		"fragments add up": {
			string(frame(ws.OpText, false, "123456")) + string(frame(ws.OpContinuation, true, "78901")), 1009, ErrTooLarge,
		},
	} {
		t.Run(name, func(t *testing.T) {
			onEachLink(t, func(t *testing.T, s *site) {
				s.opts.MaxMessage = 10
				client, _ := s.dial(t)
				client.Raw(frame(ws.OpText, true, "1234567890"), []byte(c.input), frame(ws.OpText, true, "late"))
				client.Expect("1234567890")
				client.ExpectClose(c.status)
				s.expectClosed(t, c.err)
			})
		})
	}
}

func TestAnswersACloseFrameInKind(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		for body, status := range map[string]Status{"": 0, "\x0f\xa0bye": 4000} {
			client, _ := s.dial(t)
			client.Raw(frame(ws.OpClose, true, body))
			client.ExpectClose(status)
			s.expectClosed(t, nil)
		}
	})
}

func TestKeepsFramesSentWithTheHandshake(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		s.Start()
		conn, err := net.Dial("tcp", s.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "GET / HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: keep-alive, Upgrade\r\n"+
			"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n%s", frame(ws.OpText, true, "early"))
		input := bufio.NewReader(conn)
		if _, err := http.ReadResponse(input, nil); err != nil {
			t.Fatal(err)
		}
		if echo, err := input.Peek(7); string(echo) != "\x81\x05early" {
			t.Fatalf("got %q, %v", echo, err)
		}
	})
}

func TestOverTLS(t *testing.T) {
	s := newSite("")
	s.StartTLS()
	defer s.Close()
	trust := &tls.Config{RootCAs: s.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	client := wstest.DialWith(t, ws.Dialer{TLSConfig: trust}, s.URL)
	c := wstest.Receive(t, s.opened)
	client.Send("secret")
	client.Expect("secret")
	c.Close(StatusNormal)
	client.ExpectClose(StatusNormal)
	s.expectClosed(t, nil)
}

// The hang-up arrives while the handler is busy, so no later edge tells of it.
func TestHandlesEverythingSentBeforeAHangUp(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		got := make(chan string)
		s.onMessage = func(_ *Conn, text string) { got <- text }
		client, _ := s.dial(t)
		for i := range 1000 {
			client.Send(strconv.Itoa(i))
		}
		client.Close()
		for i := range 1000 {
			if text := wstest.Receive(t, got); text != strconv.Itoa(i) {
				t.Fatalf("got %s, want %d", text, i)
			}
		}
		s.expectClosed(t, nil)
	})
}

func TestBlockedHandlersDelayNobody(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		var all sync.WaitGroup
		clients := make([]*wstest.Client, 50)
		all.Add(len(clients))
		s.onMessage = func(c *Conn, _ string) {
			all.Done()
			all.Wait()
			c.Send([]byte("all here"))
		}
		for i := range clients {
			clients[i], _ = s.dial(t)
			clients[i].Send("here")
		}
		for _, client := range clients {
			client.Expect("all here")
		}
	})
}

func TestStalledReaderIsCutOff(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		_, stalled := s.dial(t)
		other, _ := s.dial(t)
		message := make([]byte, 100_000)
		for range 1000 {
			stalled.Send(message)
			stalled.mu.Lock()
			backlog := stalled.backlog
			stalled.mu.Unlock()
			if backlog > DefaultSendQueue+len(message)+ws.MaxHeaderSize {
				t.Fatalf("the backlog reached %d", backlog)
			}
		}
		s.expectClosed(t, ErrSendQueue)
		other.Send("still here")
		other.Expect("still here")
	})
}

func TestCloseFlushesAMessageLargerThanTheQueue(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		client, c := s.dial(t)
		large := strings.Repeat("x", 2*DefaultSendQueue)
		c.Send([]byte(large))
		c.Close(StatusGoingAway)
		c.Send([]byte("too late"))
		client.Send("unread input must not reset the connection")
		client.Expect(large)
		client.ExpectClose(StatusGoingAway)
		s.expectClosed(t, nil)
	})
}

func TestCloseDoesNotWaitForEver(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		s.opts.closeTimeout = time.Millisecond
		_, c := s.dial(t)
		c.Send(make([]byte, 16<<20))
		c.Close(StatusNormal)
		s.expectClosed(t, nil)
	})
}

func TestConcurrentSendersKeepTheirOrder(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		s.opts.SendQueue = 1 << 30
		client, c := s.dial(t)
		const senders, each = 4, 1000
		padding := make([]byte, 2000) // enough in all to fill the socket's buffers
		for sender := range byte(senders) {
			go func() {
				for i := range each {
					c.SendBinary([]byte{sender, byte(i)}, padding)
				}
			}()
		}
		var next [senders]byte
		for range senders * each {
			got := client.Next(ws.OpBinary)
			if got[1] != next[got[0]] || len(got) != 2+len(padding) {
				t.Fatalf("sender %d: got message %d of %d bytes, want %d", got[0], got[1], len(got), next[got[0]])
			}
			next[got[0]]++
		}
	})
}

func TestPanicClosesOnlyItsConnection(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *site) {
		s.onMessage = func(c *Conn, text string) { c.Send([]byte(text[:2])) }
		other, _ := s.dial(t)
		client, _ := s.dial(t)
		client.Send("")
		s.expectClosed(t, ErrPanic)
		other.Send("ok")
		other.Expect("ok")
	})
}

func TestRefusesAPlainRequest(t *testing.T) {
	s := newSite("")
	s.Start()
	defer s.Close()
	response, err := s.Client().Get(s.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusBadRequest {
		t.Fatalf("got %s: %s", response.Status, body)
	}
}
