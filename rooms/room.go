package rooms

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/parlor/parlor/games"
)

// A Door is the interface through which a room was made or a seat taken.
//
// The two older doors see only their own rooms, and those rooms keep the older
// house rules: seat 0 always opens, one vote resets the match, and the room
// goes when any player leaves.
type Door uint8

// The doors. Their numbers are stored.
const (
	Native Door = iota
	// Classic is positional tic-tac-toe. Its players' grace period runs at all
	// times, not only in a match.
	Classic
	// REST is marbles over HTTP. Its players have no connection and no grace period.
	REST
)

// Status is where a room stands.
type Status string

// The statuses of a room.
const (
	Waiting  Status = "waiting"
	Playing  Status = "playing"
	Finished Status = "finished"
)

// A CloseReason says why someone is no longer in a room.
type CloseReason string

// The reasons for being out of a room.
const (
	Left    CloseReason = "left"
	Kicked  CloseReason = "kicked"
	Empty   CloseReason = "empty"
	Expired CloseReason = "expired"
	Closed  CloseReason = "closed"
)

// A room is the whole stored state of one room. Once committed it is never
// changed: step works on a copy. The parts that a move leaves alone are shared
// between copies.
type room struct {
	*charter
	*terms
	players []player // by ascending seat
	host    int
	roster  uint64 // counts changes of who is seated
	gone    departure

	version uint64 // counts the changes that clients can see
	clock   int64  // the time of the last step
	touched int64  // when a person last used the room
	due     int64  // as in the store's index
	memo    []byte // the door's own

	match   uint64 // 0 until the first begins
	opener  int
	seats   seatSet // at the start of the match
	steps   uint64  // inputs applied in this match
	state   games.State
	status  games.Status // of state, unless the room itself ended the match
	history history
}

// A charter is what is settled when a room is made.
type charter struct {
	id       string
	coded    bool // id was generated, and so ignores case
	door     Door
	public   bool
	password []byte // salted hash
	creator  PlayerID
	origin   string
	created  int64
	secret   [32]byte // every match's randomness derives from it
}

// terms are the rules that a room plays by. A rematch may bring newer ones.
type terms struct {
	name, rules string
	options     json.RawMessage
	least, most int
	game        games.Game // nil if these rules cannot be found
}

type player struct {
	id      PlayerID
	seat    int
	name    string
	door    Door
	level   games.Level // set for a bot
	wins    uint64
	rematch bool
	// dealt is set for those who were seated when the match began. Someone who
	// takes a freed seat later must not see its last holder's secrets.
	dealt   bool
	plays   uint64 // a bot's moves, so that each takes effect once
	moveIDs moveIDs
}

// A departure lets every node tell the last player to go why they are out.
type departure struct {
	player PlayerID
	kicked bool
}

// A seatSet has a bit for each seat.
type seatSet uint64

func (s seatSet) has(seat int) bool { return s>>seat&1 != 0 }

func (s seatSet) list() []int {
	var seats []int
	for seat := 0; s>>seat != 0; seat++ {
		if s.has(seat) {
			seats = append(seats, seat)
		}
	}
	return seats
}

func (p *player) bot() bool { return p.level != "" }

func (p *player) shownName() string {
	if p.name == "" {
		return "Player " + strconv.Itoa(p.seat+1)
	}
	return p.name
}

func (r *room) phase() Status {
	switch {
	case r.state == nil:
		return Waiting
	case r.status.Outcome == nil:
		return Playing
	}
	return Finished
}

// holder returns the human seated under id, or nil.
func (r *room) holder(id PlayerID) *player {
	for i := range r.players {
		if p := &r.players[i]; p.id == id && !p.bot() {
			return p
		}
	}
	return nil
}

// at returns the player in a seat, or nil.
func (r *room) at(seat int) *player {
	i, ok := slices.BinarySearchFunc(r.players, seat, func(p player, seat int) int { return cmp.Compare(p.seat, seat) })
	if !ok {
		return nil
	}
	return &r.players[i]
}

func (r *room) seatOf(id PlayerID) int {
	if p := r.holder(id); p != nil {
		return p.seat
	}
	return games.Spectator
}

func (r *room) seatsWhere(test func(*player) bool) (set seatSet) {
	for i := range r.players {
		if p := &r.players[i]; test(p) {
			set |= 1 << p.seat
		}
	}
	return set
}

func (r *room) occupied() seatSet { return r.seatsWhere(func(*player) bool { return true }) }
func (r *room) humans() seatSet   { return r.seatsWhere(func(p *player) bool { return !p.bot() }) }
func (r *room) full() bool        { return len(r.players) >= r.most }

func (r *room) active(seat int) bool { return slices.Contains(r.status.Active, seat) }

// activeBots returns the bots that may move now.
func (r *room) activeBots() seatSet {
	return r.seatsWhere(func(p *player) bool { return p.bot() && r.active(p.seat) })
}

func (r *room) table() games.Table {
	return games.Table{Options: r.options, Seats: r.seats.list(), Opener: r.opener}
}

// tags returns everything that the room can be found by.
func (r *room) tags() []string {
	tags := []string{everyRoomTag}
	if r.origin != "" {
		tags = append(tags, originTag(r.origin))
	}
	if r.door == REST {
		tags = append(tags, doorTag(REST))
	}
	if r.game == nil || r.game.Info().Source != nil {
		tags = append(tags, rulesKey(r.name, r.rules))
	}
	for _, p := range r.players {
		if !p.bot() {
			tags = append(tags, playerTag(p.id))
		}
	}
	return tags
}
