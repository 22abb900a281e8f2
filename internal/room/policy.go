package room

// A Door is the interface through which a room was made or a seat taken.
type Door uint8

// The doors. Their numbers are stored.
const (
	Native Door = iota
	Classic
	REST
)

// A Policy is a room's house rules. The zero Policy is the native door's.
type Policy struct {
	FixedOpener bool // the lowest seat opens every match
	OneVote     bool // any one player's vote begins the next match
	// Basic is for clients that know only moves, resets and leaving. The room goes when any player leaves.
	Basic bool
}

// A SeatPolicy is what goes with a seat, by the door that it was taken through.
type SeatPolicy struct {
	Grace Grace
	// Repeatable has a repeated create or join return the seat, so that a lost reply is safe to retry.
	Repeatable bool
	Chat       bool // the player's client has chat
	// Notice has a notice left when the room goes, for a client that cannot ask after it.
	Notice bool
}

// Grace says when a player who is not connected is running out of time.
type Grace uint8

// The kinds of [Grace].
const (
	GraceNever Grace = iota // the player has no connection to lose
	GraceInMatch
	GraceAlways
)

var olderPolicy = Policy{FixedOpener: true, OneVote: true, Basic: true}

// Policy returns the house rules of a room that is made through the door.
func (d Door) Policy() Policy {
	if d == Native {
		return Policy{}
	}
	return olderPolicy
}

// SeatPolicy returns what goes with a seat that is taken through the door.
func (d Door) SeatPolicy() SeatPolicy {
	switch d {
	case Native:
		return SeatPolicy{Grace: GraceInMatch, Repeatable: true, Chat: true}
	case Classic:
		return SeatPolicy{Grace: GraceAlways, Notice: true}
	}
	return SeatPolicy{}
}
