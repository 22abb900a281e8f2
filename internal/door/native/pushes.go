package native

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/rooms"
)

// What goes out on every move, or to a whole audience, is put together here
// rather than by the packet encoder's reflection.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func buffer(start string) *[]byte {
	buf := buffers.Get().(*[]byte)
	*buf = append((*buf)[:0], start...)
	return buf
}

func (s *session) emit(buf *[]byte) {
	*buf = append(*buf, ']')
	s.socket.EmitJSON(*buf)
	buffers.Put(buf)
}

func (s *session) RoomChanged(u rooms.Update) {
	if u.Seat != games.Spectator && !s.seated.Load() {
		s.seated.Store(true)
	}
	if u.SeatDoor(u.Seat) == rooms.Classic {
		s.classic.RoomChanged(u)
		return
	}
	buf := buffer(`["room-state",`)
	*buf = u.AppendJSON(*buf, u.Seat)
	s.emit(buf)
}

func (s *session) RoomClosed(u rooms.Update, reason rooms.CloseReason) {
	if s.classic.RoomClosed(u, s.door.opts.Heartbeat, func() { s.door.rooms.TakeNotice(s.client.Player()) }) {
		return
	}
	s.socket.Emit("room-closed", u.Closing(reason))
}

// An encodedLine spares a line being encoded again for each of its hearers, who get it one after another.
type encodedLine struct {
	line rooms.ChatLine
	text []byte
}

var lastLine atomic.Pointer[encodedLine]

func (s *session) Chat(line rooms.ChatLine) {
	last := lastLine.Load()
	if last == nil || last.line != line {
		text, _ := json.Marshal(line) // every part is known to marshal
		last = &encodedLine{line, text}
		lastLine.Store(last)
	}
	s.Push("chat-message", last.text)
}

func (s *session) Lobby(state []byte) { s.Push("lobby-state", state) }

func (s *session) Push(event string, data []byte) {
	buf := buffer(`["`)
	*buf = append(append(append(*buf, event...), `",`...), data...)
	s.emit(buf)
}

func (s *session) Drained(ctx context.Context) error { return s.socket.Drained(ctx) }
