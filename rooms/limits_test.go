package rooms_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/parlor/parlor/rooms"
)

// until repeats a request until it is rate limited, and returns how often it was not.
func until(t *testing.T, request func(i int) error) int {
	t.Helper()
	for i := range 5000 {
		if err := request(i); err != nil && rooms.Refusal(err).Code == rooms.RateLimited {
			return i
		}
	}
	t.Fatal("never limited")
	return 0
}

func (p *person) createAny(int) error { return errOf(p.Create(rooms.CreateRequest{Game: "marbles"})) }

func TestCreatingIsLimited(t *testing.T) {
	bubble(t, "in a burst", func(t *testing.T) {
		n := lone(t, limited)
		same(t, "by one client", until(t, n.connect("ada").createAny), 30)
		same(t, "by the rest of its address", until(t, func(i int) error { return n.connect(fmt.Sprint(i)).createAny(i) }), 70)
		accepted(t, n.connectFrom("bob", "192.0.2.2").createAny(0))
	})
	bubble(t, "slowly, by one client", func(t *testing.T) {
		ada := lone(t, limited).connect("ada")
		same(t, "rooms", until(t, func(i int) error { time.Sleep(2 * time.Second); return ada.createAny(i) }), 100)
	})
	bubble(t, "in all", func(t *testing.T) {
		n := lone(t, func(cfg *rooms.Config) { cfg.MaxRooms = 3 })
		ada := n.connect("ada")
		accepted(t, errOf(ada.QuickMatch("marbles", nil, "")))
		same(t, "more rooms", until(t, ada.createAny), 2)
		accepted(t, errOf(n.connect("bob").QuickMatch("marbles", nil, ""))) // which makes none
		refused(t, errOf(n.connect("eve").QuickMatch("marbles", nil, "")), rooms.RateLimited)
	})
	bubble(t, "by an address", func(t *testing.T) {
		n := lone(t, limited, func(cfg *rooms.Config) { cfg.RoomTTL = time.Hour })
		same(t, "rooms", until(t, func(i int) error {
			time.Sleep(time.Second)
			c := n.Visit(rooms.PlayerFromName("test", fmt.Sprint(i)), netip.MustParseAddr(fmt.Sprintf("2001:db8::%x", i)))
			return errOf(c.Create(rooms.CreateRequest{Game: "marbles"}))
		}), 2000)
	})
}

func TestRoomsCannotBeFoundByTrying(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t, limited)
		ada, bob := match(n, n, "tictactoe", "{}")
		same(t, "guesses", until(t, func(i int) error {
			return errOf(n.connect(fmt.Sprint(i)).Reset(rooms.Ref{ID: fmt.Sprint(i)}))
		}), 100)

		eve := n.connect("eve")
		for _, err := range []error{eve.watch(), eve.move("{}"), eve.Say(room, "hi"), errOf(eve.Replay(room, 0, 0)), errOf(eve.Leave(room))} {
			refused(t, err, rooms.RateLimited) // as for a room that is not there
		}
		win(ada, bob)
		accepted(t, errOf(n.Visit(ada.Player(), netip.MustParseAddr("192.0.2.1")).Reset(room)))
		pass(2 * time.Second)
		accepted(t, eve.watch())
	})
}

func TestCheckingPasswordsIsLimitedForThoseWhoKnowThem(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t, limited)
		accepted(t, errOf(n.connect("ada").Create(rooms.CreateRequest{ID: room.ID, Game: "marbles", Password: "sesame"})))
		eve, watch := n.connect("eve"), rooms.JoinRequest{Password: "sesame", Spectate: true}
		for range 10 {
			accepted(t, errOf(eve.Join(room, watch)))
		}
		refused(t, errOf(eve.Join(room, watch)), rooms.RateLimited)
		accepted(t, errOf(n.connect("bob").Join(room, watch)))
	})
}

func TestAClassBehindOneAddressCanPlay(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t, limited)
		for i := range 40 {
			p := n.connect(fmt.Sprint(i))
			refused(t, p.join(), rooms.RoomNotFound)
			accepted(t, p.createAny(i))
			accepted(t, errOf(p.QuickMatch("tictactoe", nil, "")))
			accepted(t, p.SayInLobby("hello"))
		}
	})
}

func TestSizes(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t, limited)
		ada, _ := match(n, n, "tictactoe", "{}")
		long := func(n int) string { return strings.Repeat("é", n) }
		accepted(t, ada.WatchLobby(long(32)))
		accepted(t, ada.Say(room, long(500)))
		accepted(t, errOf(rooms.PlayerFromToken(long(128))))
		for _, err := range []error{
			ada.WatchLobby(long(33)),
			errOf(ada.Create(rooms.CreateRequest{Game: "marbles", Options: []byte("{" + strings.Repeat(" ", 9000) + "}")})),
			ada.Say(room, long(501)),
			ada.move("{" + strings.Repeat(" ", 9000) + "}"),
			errOf(ada.send(long(65), `{"cell":0}`)),
			errOf(ada.Join(room, rooms.JoinRequest{Password: long(129)})),
			errOf(rooms.PlayerFromToken(long(15))),
			errOf(rooms.PlayerFromToken(long(129))),
		} {
			refused(t, err, rooms.BadRequest)
		}
		same(t, "chat lines", until(t, func(int) error { return ada.Say(room, "spam") }), 19)

		for i := range 2000 {
			accepted(t, n.connectFrom(fmt.Sprint(i), fmt.Sprint("192.0.2.", i/200)).watch())
			if i == 199 {
				refused(t, n.connectFrom("neighbour", "192.0.2.0").watch(), rooms.RateLimited)
			}
		}
		refused(t, n.connect("late").watch(), rooms.RoomFull)
	})
}
