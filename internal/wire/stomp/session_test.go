package stomp

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const connect12 = "CONNECT\naccept-version:1.2\n\n\x00"

// client is a Session with both of its neighbours: the transport and the source.
type client struct {
	*Session
	publish func([]byte) // to the latest subscription
	live    int

	mu     sync.Mutex
	inbox  strings.Builder
	hungUp bool
}

func dial() *client {
	c := &client{}
	c.Session = Open(c, func(destination string, deliver func([]byte)) (func(), error) {
		if !strings.HasPrefix(destination, "/topic/") {
			return nil, errors.New("no such topic")
		}
		c.publish = deliver
		c.live++
		deliver([]byte(`"é"`))
		return func() { c.live-- }, nil
	})
	c.id = "S"
	return c
}

func (c *client) Send(text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox.Write(text)
}

func (c *client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hungUp = true
}

func (c *client) isClosed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hungUp
}

// take returns what the server has sent since the last call.
func (c *client) take() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.inbox.Reset()
	return c.inbox.String()
}

func (c *client) say(text string) string {
	c.Receive([]byte(text))
	return c.take()
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestNegotiation(t *testing.T) {
	for connect, want := range map[string]string{
		"CONNECT\n":                             "version:1.0\nserver:parlor\nsession:S\n",
		"CONNECT\naccept-version:1.0,1.1,2.0\n": "version:1.1\nserver:parlor\nsession:S\nheart-beat:1000,5000\n",
		"STOMP\naccept-version:1.2, 1.1\n":      "version:1.2\nserver:parlor\nsession:S\nheart-beat:1000,5000\n",
		// CONNECT is never escaped.
		"CONNECT\naccept-version:1.2\npasscode:a\\tb\n": "version:1.2\nserver:parlor\nsession:S\nheart-beat:1000,5000\n",
	} {
		c := dial()
		expect(t, c.say(connect+"\n\x00"), "CONNECTED\n"+want+"\n\x00")
		c.Closed()
	}
}

func TestSubscription(t *testing.T) {
	c := dial()
	defer c.Closed()
	c.say(connect12)
	message := "MESSAGE\ndestination:/topic/a\nsubscription:a\\cb\nmessage-id:S-%d\nack:S-%[1]d\n" +
		"content-type:application/json\ncontent-length:%d\n\n%s\x00"

	expect(t, c.say("SUBSCRIBE\nid:a\\cb\ndestination:/topic/a\nack:client\nreceipt:r\\n\n\n\x00"),
		fmt.Sprintf(message, 1, 4, `"é"`)+"RECEIPT\nreceipt-id:r\\n\n\n\x00")
	c.publish([]byte("7"))
	expect(t, c.say("ACK\nid:S-2\n\n\x00"), fmt.Sprintf(message, 2, 1, "7"))

	expect(t, c.say("UNSUBSCRIBE\nid:a\\cb\nreceipt:2\n\n\x00"), "RECEIPT\nreceipt-id:2\n\n\x00")
	c.publish([]byte("8"))
	expect(t, c.take(), "")
	if c.live != 0 || c.isClosed() {
		t.Errorf("%d subscriptions are left; closed: %t", c.live, c.isClosed())
	}
}

func TestVersion10NeedsNoID(t *testing.T) {
	c := dial()
	defer c.Closed()
	got := c.say("CONNECT\n\n\x00SUBSCRIBE\ndestination: /topic/a:b\n\n\x00UNSUBSCRIBE\ndestination: /topic/a:b\n\n\x00")
	if !strings.Contains(got, "MESSAGE\ndestination:/topic/a:b\n") || c.live != 0 {
		t.Errorf("got %q, and %d subscriptions are left", got, c.live)
	}
}

func TestVersion10UnsubscribesByDestination(t *testing.T) {
	c := dial()
	defer c.Closed()
	c.say("CONNECT\n\n\x00")
	for id, topic := range "aab" {
		c.say(fmt.Sprintf("SUBSCRIBE\nid:%d\ndestination:/topic/%c\n\n\x00", id, topic))
	}
	if c.say("UNSUBSCRIBE\ndestination:/topic/a\n\n\x00"); c.live != 1 {
		t.Errorf("%d subscriptions are left", c.live)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	subscribe := "SUBSCRIBE\nid:%d\ndestination:/topic/a\n\n\x00"
	var tooMany, tooLong strings.Builder
	for i := range maxSubscriptions + 1 {
		fmt.Fprintf(&tooMany, subscribe, i)
		fmt.Fprintf(&tooLong, "SUBSCRIBE\nid:%010000d\ndestination:/topic/a\n\n\x00", i)
	}
	for stream, want := range map[string]string{
		"CONNECT\naccept-version:2.0\n\n\x00":                    "\nversion:1.0,1.1,1.2\n",
		"CONNECT\naccept-version:1.2\nheart-beat:5\n\n\x00":      "not two numbers",
		"SUBSCRIBE\n\n\x00":                                      "first frame must be CONNECT",
		connect12 + connect12:                                    "already connected",
		connect12 + "SEND\nreceipt:9\n\nhi\x00":                  "not SEND\nreceipt-id:9\n",
		connect12 + "subscribe\n\n\x00":                          `unknown command "subscribe"`,
		connect12 + "SUBSCRIBE\nid:1\n\n\x00":                    "needs a destination",
		connect12 + "SUBSCRIBE\ndestination:/topic/a\n\n\x00":    "SUBSCRIBE needs an id",
		connect12 + "UNSUBSCRIBE\n\n\x00":                        "UNSUBSCRIBE needs an id",
		connect12 + "SUBSCRIBE\nid:1\ndestination:/q\n\n\x00":    "no such topic",
		connect12 + strings.Repeat(fmt.Sprintf(subscribe, 1), 2): `id "1" is in use`,
		connect12 + strings.Repeat("x", maxFrame):                "larger than 16384 bytes",
		connect12 + tooLong.String():                             "65536 bytes in all",
		connect12 + tooMany.String():                             "64 subscriptions at most",
	} {
		c := dial()
		_, failure, _ := strings.Cut(c.say(stream), "ERROR\nmessage:")
		if !strings.Contains(failure, want) || !c.isClosed() {
			t.Errorf("%.80q: got %q, want %q; closed: %t", stream, failure, want, c.isClosed())
		}
		expect(t, c.say(connect12), "")
		if c.Closed(); c.live != 0 {
			t.Errorf("%.80q left %d subscriptions", stream, c.live)
		}
	}
}

func TestHeartBeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := dial()
		defer c.Closed()
		c.say("CONNECT\naccept-version:1.1\nheart-beat:1,7000\n\n\x00")
		for range 5 {
			pass(12600 * time.Millisecond) // two beats, each a tenth early
			expect(t, c.say("\n"), "\n\n")
		}
		pass(15 * time.Second)
		if got := c.take(); !strings.Contains(got, "no heart-beat came for 15s") || !c.isClosed() {
			t.Errorf("got %q; closed: %t", got, c.isClosed())
		}
		pass(time.Minute)
		expect(t, c.take(), "")
	})
}

func TestWithoutHeartBeatsSilenceIsFine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := dial()
		defer c.Closed()
		c.say(connect12)
		pass(time.Hour)
		expect(t, c.say("BEGIN\ntransaction:t\nreceipt:1\n\n\x00"), "RECEIPT\nreceipt-id:1\n\n\x00")
	})
}

func TestHeartBeatsDoNotPutOffConnect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := dial()
		defer c.Closed()
		pass(connectTimeout - time.Second)
		expect(t, c.say("\n"), "")
		pass(time.Second)
		if got := c.take(); !strings.Contains(got, "no CONNECT frame came within 10s") || !c.isClosed() {
			t.Errorf("got %q; closed: %t", got, c.isClosed())
		}
	})
}

func TestDisconnectLetsTheClientHangUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := dial()
		defer c.Closed()
		c.say(connect12 + "SUBSCRIBE\nid:1\ndestination:/topic/a\n\n\x00")
		expect(t, c.say("DISCONNECT\nreceipt:bye\n\n\x00"), "RECEIPT\nreceipt-id:bye\n\n\x00")
		c.publish([]byte("1"))
		early := c.isClosed()
		pass(linger)
		expect(t, c.take(), "")
		if early || !c.isClosed() {
			t.Errorf("closed at once: %t; after lingering: %t", early, c.isClosed())
		}
	})
}
