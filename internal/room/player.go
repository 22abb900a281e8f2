package room

import (
	"math/bits"
	"strconv"

	"github.com/parlor/parlor/games"
)

// A PlayerID is the hash of whatever proves who a player is.
type PlayerID [16]byte

// A Player is someone seated in a room.
type Player struct {
	ID    PlayerID // zero for a bot
	Seat  int
	Name  string
	Door  Door
	Level games.Level // set for a bot
	Wins  uint64
	Ready bool // has voted for the next match
	// Dealt is set for those who were seated when the match began. Someone who
	// takes a freed seat later must not see its last holder's secrets.
	Dealt bool
	Out   bool // was dealt in, and has since left the match
	// Turn is the room's version when the player last moved or became active, a
	// deadline passed or a match began.
	Turn uint64

	moveIDs moveIDs
	unknown string
}

// Bot reports whether the player is one.
func (p *Player) Bot() bool { return p.Level != "" }

// ShownName returns the player's name, or one made from their seat.
func (p *Player) ShownName() string {
	if p.Name == "" {
		return defaultName(p.Seat)
	}
	return p.Name
}

func defaultName(seat int) string { return "Player " + strconv.Itoa(seat+1) }

// A PublicPlayer is a seated player as everybody sees them.
type PublicPlayer struct {
	Seat      int         `json:"seat"`
	Name      string      `json:"name"`
	Connected bool        `json:"connected"`
	Bot       bool        `json:"bot"`
	Wins      uint64      `json:"wins"`
	Rematch   bool        `json:"rematch"`
	Level     games.Level `json:"level,omitempty"`

	ID   PlayerID `json:"-"` // zero for a bot
	Door Door     `json:"-"`
}

// PublicPlayer returns one of the room's players as everybody sees them.
func (r *Room) PublicPlayer(p *Player, connected Seats) PublicPlayer {
	return PublicPlayer{
		Seat: p.Seat, Name: p.ShownName(), Connected: p.Bot() || connected.Has(p.Seat),
		Bot: p.Bot(), Wins: p.Wins, Rematch: p.Ready, Level: p.Level, ID: p.ID, Door: p.Door,
	}
}

// PublicPlayers returns those seated, by ascending seat.
func (r *Room) PublicPlayers(connected Seats) []PublicPlayer {
	players := make([]PublicPlayer, len(r.Players))
	for i := range r.Players {
		players[i] = r.PublicPlayer(&r.Players[i], connected)
	}
	return players
}

// Seats is a set, with a bit for each seat.
type Seats uint64

// Has reports whether a seat is in the set.
func (s Seats) Has(seat int) bool { return s>>uint(seat)&1 != 0 }

// With returns the set with a seat added.
func (s Seats) With(seat int) Seats { return s | 1<<uint(seat) }

// List returns the seats in ascending order.
func (s Seats) List() []int {
	seats := make([]int, 0, s.count())
	for ; s != 0; s &= s - 1 {
		seats = append(seats, s.lowest())
	}
	return seats
}

func (s Seats) count() int  { return bits.OnesCount64(uint64(s)) }
func (s Seats) lowest() int { return bits.TrailingZeros64(uint64(s)) }
