package rooms

import (
	"encoding/json"
	"strconv"
	"sync"
	"time"

	"github.com/parlor/parlor/games"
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
	b = appendSeat(b, seat)
	if r := s.room; r.game != nil && r.game.Info().OfferMoves {
		var moves []json.RawMessage
		if r.active(seat) {
			moves = r.state.Moves(seat)
		}
		b = appendList(append(b, `,"moves":`...), moves, appendRaw)
	}
	b = appendRaw(append(b, `,"view":`...), s.View(seat))
	return append(b, '}')
}

// write calls f if no one has yet, and reports whether it did.
func (j *sharedJSON) write(f func() []byte) (first bool) {
	j.once.Do(func() { j.text, first = f(), true })
	return first
}

func (s *Snapshot) appendShared(b []byte) []byte {
	r := s.room
	b = appendText(append(b, `{"roomId":`...), r.id)
	b = appendText(append(b, `,"game":`...), r.name)
	b = appendRaw(append(b, `,"options":`...), r.options)
	b = strconv.AppendUint(append(b, `,"version":`...), r.version, 10)
	b = strconv.AppendUint(append(b, `,"match":`...), s.Match(), 10)
	b = appendText(append(b, `,"status":`...), string(r.phase()))
	b = appendInt(append(b, `,"host":`...), r.host)
	b = appendInt(append(b, `,"minPlayers":`...), r.least)
	b = appendInt(append(b, `,"maxPlayers":`...), r.most)
	b = strconv.AppendBool(append(b, `,"public":`...), r.public)
	b = strconv.AppendBool(append(b, `,"locked":`...), r.password != nil)
	b = appendList(append(b, `,"players":`...), r.players, func(b []byte, p player) []byte {
		return appendPlayer(b, p.shown(s.present.Seats))
	})
	b = appendInt(append(b, `,"spectators":`...), int(s.present.Spectators))
	b = appendList(append(b, `,"active":`...), r.status.Active, appendInt)
	if b = append(b, `,"deadline":`...); r.status.Deadline == 0 {
		b = append(b, "null"...)
	} else {
		b = strconv.AppendInt(b, r.status.Deadline+s.skew, 10)
	}
	b = strconv.AppendInt(append(b, `,"now":`...), time.Now().UnixMilli(), 10)
	outcome := r.status.Outcome
	if outcome == nil {
		return append(b, `,"outcome":null`...)
	}
	b = appendList(append(b, `,"outcome":{"winners":`...), outcome.Winners, appendInt)
	b = appendText(append(b, `,"reason":`...), string(outcome.Reason))
	return append(b, '}')
}

func appendPlayer(b []byte, p Player) []byte {
	b = appendInt(append(b, `{"seat":`...), p.Seat)
	b = appendText(append(b, `,"name":`...), p.Name)
	b = strconv.AppendBool(append(b, `,"connected":`...), p.Connected)
	b = strconv.AppendBool(append(b, `,"bot":`...), p.Bot)
	b = strconv.AppendUint(append(b, `,"wins":`...), p.Wins, 10)
	b = strconv.AppendBool(append(b, `,"rematch":`...), p.Rematch)
	if p.Bot {
		b = appendText(append(b, `,"level":`...), string(p.Level))
	}
	return append(b, '}')
}

func appendList[T any](b []byte, items []T, item func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, v := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = item(b, v)
	}
	return append(b, ']')
}

func appendInt(b []byte, n int) []byte { return strconv.AppendInt(b, int64(n), 10) }

func appendSeat(b []byte, seat int) []byte {
	if seat == games.Spectator {
		return append(b, "null"...)
	}
	return appendInt(b, seat)
}

func appendRaw(b []byte, raw json.RawMessage) []byte {
	if raw == nil {
		return append(b, "null"...)
	}
	return append(b, raw...)
}

func appendText(b []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string always marshals
			return append(b, quoted...)
		}
	}
	return append(append(append(b, '"'), text...), '"')
}
