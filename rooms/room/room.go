// Package room is a room as a value: what it holds, the commands that change
// it, and its stored form. It is pure. It must not know of clocks, locks,
// stores or connections: the time and who is present are passed in.
package room

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/parlor/parlor/games"
)

// Phase is where a room stands.
type Phase string

// The phases of a room.
const (
	Waiting  Phase = "waiting"
	Playing  Phase = "playing"
	Finished Phase = "finished"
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
	Absent  CloseReason = "absent"
)

// A Room is the whole stored state of one room. Once committed it is never
// changed: [Apply] works on a copy. The parts that a move leaves alone are
// shared between copies. Above 512 bytes, a copy would be slower to allocate.
type Room struct {
	*Settings
	*Rules
	Players       []Player // by ascending seat
	host          int      // a seat, or games.Spectator for a shared screen
	Seating       uint64   // counts changes of who sits where
	Banned, Muted People
	Gone          []Departure // those who lost their seats at the last change of Seating

	Version uint64 // counts the changes that clients can see
	Clock   int64  // the time of the last step
	Touched int64  // when a person last used the room
	visited int64  // when somebody was last connected after the match ended; it does not renew the room
	Due     int64  // as in the store's index
	Memo    []byte // the door's own

	Match      uint64 // 0 until the first begins
	StartedAt  int64  // in Unix milliseconds
	Opener     int
	Seats      Seats        // at the start of the match, and joined since
	Steps      uint64       // inputs applied in this match
	otherSteps uint64       // those of them that were no move or action
	State      games.State  // nil unless the match was set up
	Status     games.Status // of State, unless the room itself ended the match
	Log        Log
	Events     []games.Event // of the last step, so that every node can push them
	Pause      Pause
	gameRoster *games.Roster // not stored
	former     []Member      // those of the match who have given up their seats, as in Roster

	Undone        uint64     // take-backs so far, in all the room's matches
	undo          *takeBacks // nil unless a move can be taken back
	unusedSeeds   uint64     // how far the number of the last seed is behind Steps
	failedUpgrade string     // the version of the rules that could not take over the match

	unknown string // the stored fields of later releases
}

// Settings are what a room is made with. Only quick match and erasing a user replace them.
type Settings struct {
	ID       string
	Coded    bool // ID was generated, and so ignores case
	Door     Door
	Policy   Policy
	Public   bool
	Password []byte // salted hash
	Creator  PlayerID
	Request  string // a hash of the request that made the room, if that may be repeated
	Origin   string // a hash of the creator's address
	Created  int64
	Secret   [32]byte // every match's randomness derives from it
	Aliases  AliasKey // the installation's, and not stored here

	// The rest is for a reserved room. Players are never sent any of it.
	Reservations []Reservation // by seat; a zero one leaves its seat spare
	Label        string        // the backend's own
	Data         []byte        // JSON for the rules alone

	erased []Skill // see [Room.ErasedSkill]

	unknown string
}

// Rules are what a room plays by. A rematch may bring newer ones.
type Rules struct {
	GameName, GameVersion  string
	Options                json.RawMessage
	MinPlayers, MaxPlayers int
	Game                   games.Game // nil if this version cannot be found
}

// A Departure lets every node tell a player why they are out.
type Departure struct {
	Player  PlayerID
	Seat    int
	Reason  CloseReason
	MovedTo string // the room that quick match has put them in instead
}

// DepartureOf returns why a player has just lost their seat, or the zero Departure.
func (r *Room) DepartureOf(id PlayerID) Departure {
	for _, d := range r.Gone {
		if d.Player == id {
			return d
		}
	}
	return Departure{}
}

// Phase returns where the room stands.
func (r *Room) Phase() Phase {
	switch {
	case r.Match == 0:
		return Waiting
	case r.Status.Outcome == nil:
		return Playing
	}
	return Finished
}

// LastVisit returns when a person is last known to have been in the room.
func (r *Room) LastVisit() int64 { return max(r.Touched, r.visited) }

// Holder returns the human seated under id, or nil.
func (r *Room) Holder(id PlayerID) *Player {
	for i := range r.Players {
		if p := &r.Players[i]; p.ID == id && !p.Bot() {
			return p
		}
	}
	return nil
}

// At returns the player in a seat, or nil.
func (r *Room) At(seat int) *Player {
	i, ok := r.find(seat)
	if !ok {
		return nil
	}
	return &r.Players[i]
}

func (r *Room) find(seat int) (i int, ok bool) {
	for i := range r.Players {
		if at := r.Players[i].Seat; at >= seat {
			return i, at == seat
		}
	}
	return len(r.Players), false
}

// SeatOf returns a player's seat, or [games.Spectator].
func (r *Room) SeatOf(id PlayerID) int {
	if p := r.Holder(id); p != nil {
		return p.Seat
	}
	return games.Spectator
}

// SeatsWhere returns the seats whose players pass a test.
func (r *Room) SeatsWhere(test func(*Player) bool) (set Seats) {
	for i := range r.Players {
		if p := &r.Players[i]; test(p) {
			set = set.With(p.Seat)
		}
	}
	return set
}

func (r *Room) occupied() Seats { return r.SeatsWhere(func(*Player) bool { return true }) }
func (r *Room) humans() Seats   { return r.SeatsWhere(func(p *Player) bool { return !p.Bot() }) }

// full reports whether every seat is taken.
func (r *Room) full() bool { return len(r.Players) >= r.MaxPlayers }

// Active reports whether a seat may move now.
func (r *Room) Active(seat int) bool { return slices.Contains(r.Status.Active, seat) }

// VisibleTo reports whether a door may see the room. The older doors see only their own.
func (r *Room) VisibleTo(door Door) bool { return door == Native || door == r.Door }

// View returns what a seat, or a [games.Spectator], may see of the match. It
// is nil while waiting, and if the game fails to give it.
func (r *Room) View(seat int) json.RawMessage {
	if r.State == nil {
		return nil
	}
	if p := r.At(seat); p == nil || !p.Dealt {
		seat = games.Spectator
	}
	defer contain(new(error))
	return r.State.View(seat)
}

// Moves lists the legal moves of a seat, if it is active and the game can.
func (r *Room) Moves(seat int) []json.RawMessage {
	if !r.Active(seat) {
		return nil
	}
	defer contain(new(error))
	return r.State.Moves(seat)
}

// Deadline is that of the match, or of the wait for it, on the store's clock; 0 for none.
func (r *Room) Deadline() int64 { return cmp.Or(r.storeTime(r.Status.Deadline), r.startBy()) }

// TurnSeenBy returns the active seats and the [Room.Deadline] as a seat, or a [games.Spectator], may know them.
func (r *Room) TurnSeenBy(seat int) (active []int, deadline int64) {
	active, deadline = r.Status.SeenBy(seat)
	return active, cmp.Or(r.storeTime(deadline), r.startBy())
}

func (r *Room) table() games.Table {
	return games.Table{Options: r.Options, Seats: r.Seats.List(), Opener: r.Opener}
}
