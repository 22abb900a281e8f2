package rooms

import (
	"strconv"
	"sync"
	"time"

	"github.com/parlor/parlor/internal/jsonappend"
	"github.com/parlor/parlor/internal/room"
)

// The state of a room goes to everyone in it on every move, so its JSON is
// written by hand, and the part that all share is written once.

type sharedJSON struct {
	once sync.Once
	text []byte
}

// AppendJSON appends the room as one seat, or a [games.Spectator], may see it.
func (s *Snapshot) AppendJSON(b []byte, seat int) []byte {
	if from := len(b); !s.shared.write(func() []byte {
		b = s.appendShared(b)
		return append([]byte(nil), b[from:]...)
	}) {
		b = append(b, s.shared.text...)
	}
	b = append(b, `,"seat":`...)
	b = room.AppendSeat(b, seat)
	if r := s.room; r.Game != nil && r.Game.Info().OfferMoves {
		b = jsonappend.List(append(b, `,"moves":`...), r.Moves(seat), jsonappend.Raw)
	}
	b = jsonappend.Raw(append(b, `,"view":`...), s.View(seat))
	return append(b, '}')
}

// write calls f if no one has yet, and reports whether it did.
func (j *sharedJSON) write(f func() []byte) (first bool) {
	j.once.Do(func() { j.text, first = f(), true })
	return first
}

func (s *Snapshot) appendShared(b []byte) []byte {
	r := s.room
	b = jsonappend.Text(append(b, `{"roomId":`...), r.ID)
	b = jsonappend.Text(append(b, `,"game":`...), r.GameName)
	b = jsonappend.Raw(append(b, `,"options":`...), r.Options)
	b = strconv.AppendUint(append(b, `,"version":`...), r.Version, 10)
	b = strconv.AppendUint(append(b, `,"match":`...), s.Match(), 10)
	b = jsonappend.Text(append(b, `,"status":`...), string(r.Phase()))
	b = jsonappend.Int(append(b, `,"host":`...), r.Host)
	b = jsonappend.Int(append(b, `,"minPlayers":`...), r.MinPlayers)
	b = jsonappend.Int(append(b, `,"maxPlayers":`...), r.MaxPlayers)
	b = strconv.AppendBool(append(b, `,"public":`...), r.Public)
	b = strconv.AppendBool(append(b, `,"locked":`...), r.Password != nil)
	b = jsonappend.List(append(b, `,"players":`...), r.Players, func(b []byte, p room.Player) []byte {
		return appendPlayer(b, r.PublicPlayer(&p, s.present.Seats))
	})
	b = jsonappend.Int(append(b, `,"spectators":`...), int(s.present.Spectators))
	b = jsonappend.List(append(b, `,"active":`...), r.Status.Active, jsonappend.Int)
	if b = append(b, `,"deadline":`...); r.Status.Deadline == 0 {
		b = append(b, "null"...)
	} else {
		b = strconv.AppendInt(b, r.Status.Deadline+s.skew, 10)
	}
	b = strconv.AppendInt(append(b, `,"now":`...), time.Now().UnixMilli(), 10)
	outcome := r.Status.Outcome
	if outcome == nil {
		return append(b, `,"outcome":null`...)
	}
	b = jsonappend.List(append(b, `,"outcome":{"winners":`...), outcome.Winners, jsonappend.Int)
	b = jsonappend.Text(append(b, `,"reason":`...), string(outcome.Reason))
	return append(b, '}')
}

func appendPlayer(b []byte, p Player) []byte {
	b = jsonappend.Int(append(b, `{"seat":`...), p.Seat)
	b = jsonappend.Text(append(b, `,"name":`...), p.Name)
	b = strconv.AppendBool(append(b, `,"connected":`...), p.Connected)
	b = strconv.AppendBool(append(b, `,"bot":`...), p.Bot)
	b = strconv.AppendUint(append(b, `,"wins":`...), p.Wins, 10)
	b = strconv.AppendBool(append(b, `,"rematch":`...), p.Rematch)
	if p.Bot {
		b = jsonappend.Text(append(b, `,"level":`...), string(p.Level))
	}
	return append(b, '}')
}
