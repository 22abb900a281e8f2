package rooms

import (
	"encoding/json"

	"github.com/parlor/parlor/games"
)

// A Snapshot is a room at one moment. It never changes, and is safe for
// concurrent use. The caller must not change what its methods return.
type Snapshot struct {
	room    *room
	epoch   uint64
	present attendance
	skew    int64
	shared  sharedJSON
}

// A Player is someone seated in a room.
type Player struct {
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

func (s *Service) snapshot(h *hotRoom, r *room) *Snapshot {
	return &Snapshot{room: r, epoch: h.rev.Epoch, present: h.present(), skew: s.skew.Load()}
}

// snapshotFor returns nil if the door sees no room there.
func (s *Service) snapshotFor(h *hotRoom, door Door) *Snapshot {
	if h.room == nil || !h.room.visibleTo(door) {
		return nil
	}
	return s.snapshot(h, h.room)
}

// ID returns the room's id.
func (s *Snapshot) ID() string { return s.room.id }

// Game returns the name of the room's game.
func (s *Snapshot) Game() string { return s.room.name }

// Options returns the game's options, with defaults filled in.
func (s *Snapshot) Options() json.RawMessage { return s.room.options }

// Version rises with every stored change.
func (s *Snapshot) Version() uint64 { return s.room.version }

// Match counts the room's matches from 1. A waiting room is before its first.
func (s *Snapshot) Match() uint64 { return max(s.room.match, 1) }

// Position is that of the latest [Step], or 0 while waiting.
func (s *Snapshot) Position() uint64 { return position(s.room.match, s.room.steps) }

// Status returns where the room stands.
func (s *Snapshot) Status() Status { return s.room.phase() }

// Outcome is nil unless the match has finished.
func (s *Snapshot) Outcome() *games.Outcome { return s.room.status.Outcome }

// Memo returns the bytes that the room's door keeps with it.
func (s *Snapshot) Memo() []byte { return s.room.memo }

// State returns the match, secrets and all, or nil while waiting.
func (s *Snapshot) State() games.State { return s.room.state }

// SeatOf returns a player's seat, or [games.Spectator].
func (s *Snapshot) SeatOf(player PlayerID) int { return s.room.seatOf(player) }

// SeatDoor returns the door through which a seat was taken. For a spectator or
// a free seat it is Native.
func (s *Snapshot) SeatDoor(seat int) Door {
	if p := s.room.at(seat); p != nil {
		return p.door
	}
	return Native
}

// Players returns those seated, by ascending seat.
func (s *Snapshot) Players() []Player { return s.room.shownPlayers(s.present.Seats) }

func (r *room) shownPlayers(connected seatSet) []Player {
	players := make([]Player, len(r.players))
	for i := range r.players {
		players[i] = r.players[i].shown(connected)
	}
	return players
}

func (p *player) shown(connected seatSet) Player {
	return Player{p.seat, p.shownName(), p.bot() || connected.has(p.seat), p.bot(), p.wins, p.rematch, p.level, p.id, p.door}
}

// View returns what a seat, or a [games.Spectator], may see of the match. It
// is nil while waiting.
func (s *Snapshot) View(seat int) json.RawMessage {
	if s.room.state == nil {
		return nil
	}
	if p := s.room.at(seat); p == nil || !p.dealt {
		seat = games.Spectator
	}
	return s.room.state.View(seat)
}
