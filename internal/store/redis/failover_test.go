package redis

import (
	"net"
	"testing"

	redigo "github.com/gomodule/redigo/redis"

	"github.com/parlor/parlor/internal/store"
)

func TestSubscriptionFollowsTheAddress(t *testing.T) {
	old, promoted := startServer(t), startServer(t)
	address := newLink(old)
	s := open(t, address.url)
	in := listenTo(t, s)
	must(t, s.Bus().Subscribe(t.Context(), "room/a"))

	// The old server keeps its connections, and follows a primary that never answers.
	address.target.Store(promoted)
	host, port, _ := net.SplitHostPort(listen(t).Addr().String())
	old.do("REPLICAOF", host, port)

	eventually(t, "the node subscribes at the new primary", func() bool {
		channels, _ := redigo.Strings(promoted.try("PUBSUB", "CHANNELS", "*room/a"))
		return len(channels) == 1
	})
	in.next(store.Gap)
	must(t, create(t, open(t, promoted.url()), "room/a"))
	if hint := in.next(store.Hint); hint.To != rev(1) {
		t.Fatalf("heard %+v", hint)
	}
	eventually(t, "the node is ready", func() bool { return s.Check(t.Context()) == nil })
}

func TestSoundSubscriptionHearsItsEcho(t *testing.T) {
	s := open(t, startServer(t).url())
	missedBefore := false
	for range 20 {
		missed := s.bus.missesEcho(t.Context()) // once, if the bus's own probe took the echo
		if missed && missedBefore {
			t.Fatal("the subscription would have been replaced")
		}
		missedBefore = missed
	}
}
