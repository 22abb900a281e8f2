package native

import (
	"crypto/subtle"
	"sync/atomic"

	"github.com/parlor/parlor/internal/door/classic"
	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/internal/wire/socketio"
	"github.com/parlor/parlor/rooms/room"
	"github.com/parlor/parlor/rooms/session"
)

// A conn is one socket. It is the socket's handler and its client's sink.
type conn struct {
	door    *Door
	socket  *socketio.Socket
	client  *session.Client
	seated  atomic.Bool // has ever had a seat
	inLobby bool
	origin  tokenOrigin
	classic classic.Session

	player room.PlayerID  // as the handshake named them
	user   *room.SiteUser // nil unless signed in
	token  string
	pid    *pid // nil unless the client may echo one
}

type tokenOrigin uint8

const (
	issued tokenOrigin = iota // by the server, just now
	echoed                    // as the pid of a client that is reconnecting
	chosen                    // by the client in its handshake, so it cannot be replaced
)

func (c *conn) Opened() {
	c.client = c.door.Sessions.Connect(c.player, c.socket.Account(), c)
	if c.user != nil {
		c.client.SignIn(*c.user)
	}
	if c.origin == issued {
		return
	}
	c.client.Resume()
	if c.door.Classic {
		c.classic.Reconnected(c.door.Sessions.TakeNotice(c.player))
	}
}

func (c *conn) Closed(left bool) {
	if c.client != nil {
		c.classic.Closed(c.client, left)
		c.client.Close()
		c.stopWatchingLobby()
	}
}

func (c *conn) Event(e *socketio.Event) {
	positional := len(e.Args) > 0 && e.Args[0][0] != '{' && classic.Handles(e.Name) && !holdsObject(e.Args[0])
	var reply any
	err := c.client.Spend(limits.Events, weigh(e.Name))
	switch {
	case err != nil:
	case !positional:
		reply, err = c.handle(e)
	case c.door.Classic:
		err = c.classic.Handle(c.client, e.Name, e.Args)
	default:
		err = room.Refuse(room.BadRequest, "%s takes one object; its positional form is turned off on this server", e.Name)
	}
	if err == nil {
		c.succeed(e, reply)
	} else {
		c.refuse(e, room.Refusal(err), positional)
	}
}

// weigh returns how many events a request counts as. Signals have a rate of their own.
func weigh(event string) int {
	switch event {
	case "get-replay":
		return 10
	case "list-games", "list-rooms", "my-rooms", "my-matches", "my-ratings", "leaderboard", "watch-lobby":
		return 4
	case "signal":
		return 0
	}
	return 1
}

func (c *conn) refuse(e *socketio.Event, refusal *room.Error, positional bool) {
	c.door.Refused(refusal.Code)
	if positional && c.door.Classic {
		c.classic.Refuse(c.client, e.Name, e.Args, refusal)
	} else if !e.WantsAck {
		c.socket.Emit("error-"+e.Name, refusal.Message, refusal.Code)
	}
	if e.WantsAck {
		c.socket.Ack(e.ID, struct {
			OK    bool        `json:"ok"`
			Error *room.Error `json:"error"`
		}{false, refusal})
	}
	if (refusal.Code == room.RateLimited || weigh(e.Name) == 0) && c.client.Spend(limits.Refusals, 1) != nil {
		c.door.Logger.Warn("closed a client that keeps ignoring refusals", "code", refusal.Code)
		c.socket.Close()
	}
}

// adopt switches the connection to a token that came in a request, for clients that cannot send auth.token.
func (c *conn) adopt(token string) error {
	if subtle.ConstantTimeCompare([]byte(token), []byte(c.token)) == 1 {
		return nil
	}
	player, err := room.PlayerFromToken(token)
	switch {
	case c.user != nil:
		return room.Refuse(room.BadRequest, "This connection is signed in, and takes no token")
	case err != nil:
		return err
	case c.origin == chosen || c.seated.Load():
		return room.Refuse(room.BadRequest, "This connection already has another token")
	}
	c.token = token
	c.noteToken()
	c.client.Become(player)
	return nil
}
