package rooms_test

import (
	"net/netip"
	"strconv"
	"testing"

	"github.com/parlor/parlor/rooms"
)

// A screen writes out each state that it is sent, as a door would.
type screen struct {
	person
	text []byte
}

func (s *screen) RoomChanged(u rooms.Update) { s.text = u.AppendJSON(s.text[:0], u.Seat) }

// BenchmarkMove is a move with an id and its two pushes, with no disk or socket.
func BenchmarkMove(b *testing.B) {
	store := newStore(b)
	n := start(b, store, func(cfg *rooms.Config) { cfg.Store = store })
	var players [2]*person
	for seat := range players {
		s := new(screen)
		s.t, s.Client = b, n.Connect(rooms.PlayerFromName("test", strconv.Itoa(seat)), netip.Addr{}, s)
		players[seat] = &s.person
	}
	players[0].create("tictactoe", "{}")
	accepted(b, players[1].join())

	const winning = 7 // cells, played in order
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		match, cell := i/winning, i%winning
		move := rooms.MoveRequest{Move: []byte(`{"cell":` + strconv.Itoa(cell) + `}`), MoveID: strconv.Itoa(i)}
		if _, _, err := players[(match+cell)%2].Move(room, move); err != nil {
			b.Fatal(err)
		}
		if cell == winning-1 {
			_, _ = players[0].Reset(room) // or the next move fails
			_, _ = players[1].Reset(room)
		}
	}
}
