package native

import (
	"crypto/subtle"
	"net/netip"
	"sync/atomic"

	"github.com/parlor/parlor/internal/door/classic"
	"github.com/parlor/parlor/internal/throttle"
	"github.com/parlor/parlor/internal/wire/socketio"
	"github.com/parlor/parlor/rooms"
)

// A session is one socket. It is the socket's handler and its client's sink.
type session struct {
	door    *Door
	socket  *socketio.Socket
	client  *rooms.Client
	player  rooms.PlayerID // as the handshake named them
	user    *rooms.User    // nil unless signed in
	addr    netip.Addr
	classic classic.Session
	events  throttle.Bucket
	ignored throttle.Bucket // refusals as rate_limited

	token  string
	pid    *pid // nil unless the client may echo one
	origin tokenOrigin
	seated atomic.Bool // now or ever
}

type tokenOrigin uint8

const (
	issued tokenOrigin = iota // by the server, just now
	echoed                    // as the pid of a client that is reconnecting
	chosen                    // in the handshake, and so for good
)

func (s *session) Opened() {
	service := s.door.rooms
	s.client = service.Connect(s.player, s.addr, s)
	if s.user != nil {
		s.client.SignIn(*s.user)
	}
	if s.origin == issued {
		return
	}
	s.client.Resume()
	if s.door.opts.Classic {
		s.classic.Reconnected(service.TakeNotice(s.player))
	}
}

func (s *session) Closed(reason socketio.Reason) {
	if s.client != nil {
		s.classic.Closed(s.client, reason == socketio.ClientDisconnect)
		s.client.Close()
	}
}

func (s *session) Event(e *socketio.Event) {
	positional := len(e.Args) > 0 && e.Args[0][0] != '{' && classic.Handles(e.Name) && !holdsObject(e.Args[0])
	var reply any
	var err error
	switch {
	case !s.door.opts.NoRateLimits && !s.events.Take(eventRate, weigh(e.Name)):
		err = errTooFast
	case !positional:
		reply, err = s.handle(e)
	case s.door.opts.Classic:
		err = s.classic.Handle(s.client, e.Name, e.Args)
	default:
		err = rooms.Refuse(rooms.BadRequest, "%s takes one object; its positional form is turned off on this server", e.Name)
	}
	if err == nil {
		s.succeed(e, reply)
	} else {
		s.refuse(e, rooms.Refusal(err), positional)
	}
}

func (s *session) refuse(e *socketio.Event, refusal *rooms.Error, positional bool) {
	if s.door.opts.Refused != nil {
		s.door.opts.Refused(refusal.Code)
	}
	if positional && s.door.opts.Classic {
		s.classic.Refuse(s.client, e.Name, e.Args, refusal)
	} else if !e.WantsAck {
		s.socket.Emit("error-"+e.Name, refusal.Message, refusal.Code)
	}
	if e.WantsAck {
		s.socket.Ack(e.ID, struct {
			OK    bool         `json:"ok"`
			Error *rooms.Error `json:"error"`
		}{false, refusal})
	}
	if !s.door.opts.NoRateLimits && (refusal.Code == rooms.RateLimited || weigh(e.Name) == 0) && !s.ignored.Take(ignoreRate, 1) {
		s.door.log.Warn("closed a client that keeps ignoring refusals", "code", refusal.Code)
		s.socket.Close()
	}
}

// adopt takes the token of a request, from a client that has no handshake to put it in.
func (s *session) adopt(token string) error {
	if subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) == 1 {
		return nil
	}
	player, err := rooms.PlayerFromToken(token)
	switch {
	case s.user != nil:
		return rooms.Refuse(rooms.BadRequest, "This connection is signed in, and takes no token")
	case err != nil:
		return err
	case s.origin == chosen || s.seated.Load():
		return rooms.Refuse(rooms.BadRequest, "This connection already has another token")
	}
	s.token = token
	s.noteToken()
	s.client.Become(player)
	return nil
}
