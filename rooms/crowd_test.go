package rooms_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/parlor/parlor/rooms"
)

// A laggard is a connection to which each state takes a millisecond to send.
type laggard struct{ *person }

func (r laggard) RoomChanged(u rooms.Update) {
	time.Sleep(time.Millisecond)
	r.person.RoomChanged(u)
}

func (n *node) crowd(size int) (crowd []*person) {
	for i := range size {
		p := n.connect(fmt.Sprint("spectator ", i))
		accepted(n.t, p.watch())
		crowd = append(crowd, p)
	}
	settle()
	return crowd
}

// versions returns those of the stored changes that the person was pushed.
func (p *person) versions() (versions []uint64) {
	for _, u := range heard(p, &p.updates) {
		if u.Cause == rooms.Stored {
			versions = append(versions, u.Version())
		}
	}
	return versions
}

func TestPlayersDoNotWaitForACrowd(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		ada, bob := match(n, n, "tictactoe", "{}")
		n.crowd(20)
		slow := &person{t: t, name: "slow"}
		slow.Client = n.Connect(rooms.PlayerFromName("test", "slow"), netip.MustParseAddr("192.0.2.2"), laggard{slow})
		accepted(t, slow.watch())
		settle()

		began := time.Now()
		accepted(t, ada.move(`{"cell":4}`))
		same(t, "the opponent's version", bob.sees().Version, 3)
		same(t, "the time taken", time.Since(began), 0)
		settle()
		same(t, "the spectator's versions", slow.versions(), []int{3})
	})
}

func TestACrowdHearsAllInOrder(t *testing.T) {
	everywhere(t, func(t *testing.T, a, b *node) {
		ada, bob := match(a, a, "tictactoe", "{}")
		crowd := b.crowd(30)
		win(ada, bob)
		for _, p := range crowd {
			same(t, "versions", p.versions(), []int{3, 4, 5, 6, 7})
		}
	})
}

func TestACrowdThatFallsBehindMissesOnlyOldStates(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		ada, bob := match(n, n, "tictactoe", `{"size":25}`)
		crowd := n.crowd(300)
		var said []string
		for cell := range 100 {
			accepted(t, []*person{ada, bob}[cell%2].move(fmt.Sprintf(`{"cell":%d}`, cell)))
			said = append(said, fmt.Sprint(cell))
			accepted(t, ada.Say(room, said[cell]))
		}
		same(t, "a player's states", len(bob.versions()), 100)
		for _, p := range crowd {
			if versions := p.versions(); !slices.IsSorted(versions) || len(slices.Compact(versions)) < len(versions) || p.sees().Version != 102 {
				t.Fatalf("%s was pushed %v", p.name, versions)
			}
			var lines []string
			for _, line := range heard(p, &p.chat) {
				lines = append(lines, line.Text)
			}
			same(t, "chat", lines, said)
		}
	})
}

func TestASpectatorsOwnRequestFollowsItsBacklog(t *testing.T) {
	bubble(t, "one node", func(t *testing.T) {
		n := lone(t)
		ada, bob := match(n, n, "tictactoe", "{}")
		crowd := n.crowd(30)
		win(ada, bob)
		accepted(t, errOf(crowd[0].Leave(room)))
		accepted(t, errOf(bob.Leave(room)))
		accepted(t, crowd[1].join())
		accepted(t, n.Shut(room.ID))
		same(t, "the leaver's versions", crowd[0].versions(), []int{3, 4, 5, 6, 7})
		for _, p := range crowd[1:] {
			same(t, "versions", p.versions(), []int{3, 4, 5, 6, 7, 8, 9})
			same(t, "closings", p.closed, []rooms.CloseReason{"closed"})
		}
		for _, u := range crowd[1].updates {
			same(t, "whether it was seated", u.Seat == 1, u.Version() == 9)
		}
	})
}
