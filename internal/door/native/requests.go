package native

import (
	"encoding/json"
	"net/url"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/wire/socketio"
	"github.com/parlor/parlor/rooms"
)

// A handler returns its reply, or nil for a bare ok.
type handler func(*session, *request) (reply any, err error)

var handlers = map[string]handler{
	"create-room":   (*session).createRoom,
	"join-room":     inRoom((*session).joinRoom),
	"player-turn":   inRoom((*session).playerTurn),
	"reset-board":   plain((*rooms.Client).Reset),
	"leave-room":    plain((*rooms.Client).Leave),
	"start-game":    plain((*rooms.Client).Start),
	"add-bot":       inRoom((*session).addBot),
	"kick-player":   inRoom((*session).kickPlayer),
	"get-replay":    inRoom((*session).getReplay),
	"quick-match":   (*session).quickMatch,
	"list-games":    (*session).listGames,
	"list-rooms":    (*session).listRooms,
	"watch-lobby":   (*session).watchLobby,
	"unwatch-lobby": (*session).unwatchLobby,
	"chat":          (*session).chat,
}

var requests = sync.Pool{New: func() any { return new(request) }}

func (s *session) handle(e *socketio.Event) (any, error) {
	handle := handlers[e.Name]
	if handle == nil {
		return nil, rooms.Refuse(rooms.BadRequest, "There is no event called %.64q", e.Name)
	}
	req := requests.Get().(*request)
	defer func() {
		*req = request{}
		requests.Put(req)
	}()
	err := req.decode(e)
	if err == nil && req.token.set {
		err = s.adopt(req.token.value)
	}
	if err != nil {
		return nil, err
	}
	return handle(s, req)
}

// inRoom adapts a handler that needs a room.
func inRoom(handle func(*session, rooms.Ref, *request) (any, error)) handler {
	return func(s *session, req *request) (any, error) {
		if !req.roomID.set {
			return nil, missing("roomId")
		}
		return handle(s, rooms.Ref{ID: req.roomID.value}, req)
	}
}

// plain adapts a request that is nothing but a room.
func plain(do func(*rooms.Client, rooms.Ref) (*rooms.Snapshot, error)) handler {
	return inRoom(func(s *session, ref rooms.Ref, _ *request) (any, error) {
		_, err := do(s.client, ref)
		return nil, err
	})
}

type ok struct {
	OK bool `json:"ok"`
}

var done = ok{true}

// moved is the reply to a move: the version that it made.
type moved uint64

// entered is the reply that lets a client into a room.
func (s *session) entered(room *rooms.Snapshot, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	seat := room.SeatOf(s.client.Player())
	reply := struct {
		ok
		RoomID string          `json:"roomId"`
		Seat   *int            `json:"seat"`
		Token  string          `json:"token"`
		Room   json.RawMessage `json:"room"`
	}{done, room.ID(), nil, s.token, room.AppendJSON(nil, seat)}
	if seat >= 0 {
		reply.Seat = &seat
	}
	return reply, nil
}

func (s *session) createRoom(req *request) (any, error) {
	create := rooms.CreateRequest{Game: req.game, Options: req.options, Name: req.name, Public: req.public, Password: req.password}
	if req.game == "" {
		return nil, missing("game")
	}
	if req.roomID.set {
		if create.ID = req.roomID.value; create.ID == "" {
			return nil, rooms.Refuse(rooms.BadRequest, "roomId is empty; leave it out to be given a code")
		}
	}
	return s.entered(s.client.Create(create))
}

func (s *session) joinRoom(ref rooms.Ref, req *request) (any, error) {
	return s.entered(s.client.Join(ref, rooms.JoinRequest{Name: req.name, Password: req.password, Spectate: req.spectate}))
}

func (s *session) quickMatch(req *request) (any, error) {
	if req.game == "" {
		return nil, missing("game")
	}
	return s.entered(s.client.QuickMatch(req.game, req.options, req.name))
}

func (s *session) playerTurn(ref rooms.Ref, req *request) (any, error) {
	if req.move == nil {
		return nil, missing("move")
	}
	version, _, err := s.client.Move(ref, rooms.MoveRequest{Move: req.move, MoveID: req.moveID, Match: uint64(req.match.value)})
	return moved(version), err
}

func (s *session) addBot(ref rooms.Ref, req *request) (any, error) {
	_, err := s.client.AddBot(ref, games.Level(req.level))
	return nil, err
}

func (s *session) kickPlayer(ref rooms.Ref, req *request) (any, error) {
	if !req.seat.set {
		return nil, missing("seat")
	}
	_, err := s.client.Kick(ref, req.seat.value)
	return nil, err
}

func (s *session) getReplay(ref rooms.Ref, req *request) (any, error) {
	replay, err := s.client.Replay(ref, uint64(req.match.value), uint64(req.from.value))
	return struct {
		ok
		*rooms.Replay
	}{done, replay}, err
}

func (s *session) listGames(*request) (any, error) {
	type game struct {
		Name        string          `json:"name"`
		Title       string          `json:"title"`
		Description string          `json:"description"`
		MinPlayers  int             `json:"minPlayers"`
		MaxPlayers  int             `json:"maxPlayers"`
		Options     json.RawMessage `json:"options"`
		Bots        bool            `json:"bots"`
		UI          *string         `json:"ui"`
	}
	list := []game{}
	for _, g := range s.door.rooms.Games() {
		info := g.Info()
		entry := game{info.Name, info.Title, info.Description, info.MinPlayers, info.MaxPlayers, info.Options, info.Bots, nil}
		if info.UI != nil {
			// A browser imports a URL only once, so an edited module needs a new one.
			entry.UI = new("games/" + url.PathEscape(info.Name) + "/ui.js?v=" + strconv.FormatUint(xxhash.Sum64(info.UI), 36))
		}
		list = append(list, entry)
	}
	return struct {
		ok
		Games []game `json:"games"`
	}{done, list}, nil
}

func (s *session) listRooms(req *request) (any, error) {
	page, err := s.door.rooms.Listings(req.game, req.cursor)
	return struct {
		ok
		*rooms.Page
	}{done, page}, err
}

func (s *session) watchLobby(req *request) (any, error) { return nil, s.client.WatchLobby(req.name) }

func (s *session) unwatchLobby(*request) (any, error) {
	s.client.UnwatchLobby()
	return nil, nil
}

func (s *session) chat(req *request) (any, error) {
	if !req.roomID.set {
		return nil, s.client.SayInLobby(req.text)
	}
	return nil, s.client.Say(rooms.Ref{ID: req.roomID.value}, req.text)
}
