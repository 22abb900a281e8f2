// Package classic serves the positional tic-tac-toe events of existing pages.
// It turns their boards into moves and the room's changes into their events,
// and leaves the rules to the game.
package classic

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/tictactoe"
	"github.com/parlor/parlor/internal/jsonscan"
	"github.com/parlor/parlor/rooms"
)

// Pages compare these strings.
var wording = map[rooms.Code]string{
	rooms.RoomExists:   "Room id is already in use",
	rooms.RoomNotFound: "Room doesn't exist",
	rooms.RoomFull:     "Room is full",
}

var (
	errBadID     = rooms.Refuse(rooms.BadRequest, "A room id must be text or a number")
	errNoRoom    = rooms.Refuse(rooms.RoomNotFound, "no such room")
	errBadSize   = rooms.Refuse(rooms.BadRequest, "The board size must be from %d to %d", minSize, maxSize)
	errBadBoard  = rooms.Refuse(rooms.BadRequest, `A board is an array of "X", "O" or null for each cell`)
	errNotATurn  = rooms.Refuse(rooms.IllegalMove, "A turn adds one mark of your own to the board")
	errNoPartner = rooms.Refuse(rooms.NotPlaying, "Wait for other player to join")
)

var handlers = map[string]func(*Session, *rooms.Client, args) error{
	"create-room": (*Session).create,
	"join-room":   (*Session).join,
	"player-turn": (*Session).turn,
	"reset-board": (*Session).reset,
	"leave-room":  (*Session).leave,
}

// Handles reports whether an event has a classic form.
func Handles(event string) bool { return handlers[event] != nil }

// Handle carries out a classic event. The caller passes its error to [Session.Refuse].
func (s *Session) Handle(c *rooms.Client, event string, arguments []json.RawMessage) error {
	err := handlers[event](s, c, arguments)
	s.justBack, s.caughtUp = false, false
	return err
}

// Refuse tells the page why an event failed.
func (s *Session) Refuse(c *rooms.Client, event string, arguments []json.RawMessage, e *rooms.Error) {
	message, fixed := wording[e.Code]
	if !fixed {
		message = e.Message
	}
	s.out.Emit("error-"+event, message)
	// The page has already cleared its board, so it must be given it back.
	if ref, ok := args(arguments).ref(0); ok && event == "reset-board" {
		s.behind = ref.ID
	}
	// A catch-up can run to megabytes, so a flood that never reaches Handle gets
	// only one. The page's next turn brings another if it is needed.
	if !s.caughtUp && s.showing(s.behind) {
		s.caughtUp = true
		c.Resend(s.behind)
	}
	s.behind = ""
}

type args []json.RawMessage

func (a args) at(i int) []byte {
	if i >= len(a) {
		return []byte("null")
	}
	return a[i]
}

// text returns an argument that is a string or a number.
func (a args) text(i int) (text string, ok bool) {
	arg := a.at(i)
	if arg[0] == '-' || '0' <= arg[0] && arg[0] <= '9' {
		return string(arg), true
	}
	unquoted, ok := jsonscan.Unquote(arg)
	return string(unquoted), ok
}

func (a args) ref(i int) (ref rooms.Ref, ok bool) {
	id, ok := a.text(i)
	id = strings.TrimSpace(id)
	return rooms.Ref{ID: id, Door: rooms.Classic}, ok && id != ""
}

func (*Session) create(c *rooms.Client, a args) error {
	ref, ok := a.ref(0)
	if !ok {
		return errBadID
	}
	text, _ := a.text(1)
	n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	size := int(n)
	if float64(size) != n || size < minSize || size > maxSize || len(a.at(1)) > 16 {
		return errBadSize
	}
	_, err := c.Create(rooms.CreateRequest{
		ID:      ref.ID,
		Door:    rooms.Classic,
		Game:    "tictactoe",
		Options: []byte(`{"size":` + strconv.Itoa(size) + `}`),
		Memo:    memo{size: size, sizeText: a.at(1)}.encode(),
	})
	return err
}

func (*Session) join(c *rooms.Client, a args) error {
	ref, ok := a.ref(0)
	if !ok {
		return errNoRoom
	}
	_, err := c.Join(ref, rooms.JoinRequest{})
	return err
}

func (s *Session) turn(c *rooms.Client, a args) error {
	ref, ok := a.ref(1)
	if !ok {
		return errNoRoom
	}
	t := turn{text: a.at(0)}
	t.board, t.wellFormed = parseBoard(t.text)
	_, room, err := c.Move(ref, rooms.MoveRequest{Derive: t.derive})
	if err == nil || room == nil || room.SeatOf(c.Player()) == games.Spectator {
		return err
	}
	if room.Status() == rooms.Waiting {
		return errNoPartner
	}
	// A move that crossed this page's own reset has left it with the last match's board.
	if extra, _, stale := t.board.compare(tictactoe.History(room.State())); t.wellFormed && (stale || extra > 1 && s.hasJustReset(room.ID())) {
		s.behind = room.ID()
	}
	return err
}

// A turn is a board that a page sent.
type turn struct {
	text       []byte
	board      board
	wellFormed bool
}

// derive finds the one cell in which the board differs from the match.
func (t *turn) derive(state games.State, seat int, match uint64, stored []byte) (move, nextMemo []byte, err error) {
	m, played := decodeMemo(stored), tictactoe.History(state)
	if !t.wellFormed || len(t.board) != m.size*m.size {
		return nil, nil, errBadBoard
	}
	extra, cell, stale := t.board.compare(played)
	if stale || extra != 1 || t.board[cell] != marks[seat] {
		return nil, nil, errNotATurn
	}
	m.match, m.moves, m.boardText = match, len(played)+1, t.text
	move = strconv.AppendInt(append(make([]byte, 0, 16), `{"cell":`...), int64(cell), 10)
	return append(move, '}'), m.encode(), nil
}

func (s *Session) reset(c *rooms.Client, a args) error {
	ref, ok := a.ref(0)
	if !ok {
		return errNoRoom
	}
	room, err := c.Reset(ref)
	if room != nil && room.Status() == rooms.Waiting && room.SeatOf(c.Player()) != games.Spectator {
		err = nil // there is nothing to clear
	}
	if err == nil && s.justBack {
		// The page cleared its board while away, and the catch-up has since filled it.
		s.out.Emit(resetEvent)
	}
	return err
}

func (*Session) leave(c *rooms.Client, a args) error {
	ref, ok := a.ref(0)
	if !ok {
		return errNoRoom
	}
	_, err := c.Leave(ref)
	return err
}
