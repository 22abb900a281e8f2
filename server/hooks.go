package server

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/edge"
	"github.com/parlor/parlor/rooms"
)

// authenticateTimeout ends the context that Config.Authenticate is given.
const authenticateTimeout = 10 * time.Second

// A Handshake is what a client presents to [Config.Authenticate]. All of it but
// Addr is the client's own word.
type Handshake struct {
	// Token is a Socket.IO client's auth.token, or a REST client's player-token header.
	Token string
	// Auth is a Socket.IO client's whole auth object, or nil.
	Auth json.RawMessage
	// Header and Query are those of the connection's first request. They are nil
	// for a client that leaves the namespace and comes back on the same connection.
	Header http.Header
	Query  url.Values
	// Addr is the client's address, with trusted proxies seen through.
	Addr netip.Addr
}

// A Match is a finished match, as [Config.MatchFinished] is told of it.
type Match struct {
	RoomID  string
	Number  int // in its room, from 1
	Game    string
	Options json.RawMessage
	Players []Player // those still seated, by ascending seat
	Outcome games.Outcome
}

// A Player is someone seated in a [Match].
type Player struct {
	Seat int
	Name string
	// ID is the same in every room, and is no secret. It is "" for a bot.
	ID string
}

// PlayerID returns the [Player.ID] of an identity that [Config.Authenticate]
// gives. The server stores this hash, and never the identity.
func PlayerID(identity string) string { return showID(rooms.PlayerFromName("host", identity)) }

func showID(id rooms.PlayerID) string {
	if id == (rooms.PlayerID{}) {
		return ""
	}
	return hex.EncodeToString(id[:])
}

func (s *Server) authenticate(h Handshake) (identity string, err error) {
	// Shutdown does not end it: a client that is refused does not reconnect.
	ctx, cancel := context.WithTimeout(context.Background(), authenticateTimeout)
	defer cancel()
	return s.cfg.Authenticate(ctx, h)
}

// authenticated puts Config.Authenticate in front of routes that have no handshake.
func (s *Server) authenticated(next http.Handler) http.Handler {
	if s.cfg.Authenticate == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := Handshake{Token: r.Header.Get("Player-Token"), Header: r.Header, Query: r.URL.Query(), Addr: edge.Addr(r)}
		if _, err := s.authenticate(h); err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) matchFinished(room *rooms.Snapshot) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("MatchFinished panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	outcome := *room.Outcome()
	outcome.Winners = append([]int{}, outcome.Winners...) // the hook may do as it likes with its copy
	match := Match{
		RoomID:  room.ID(),
		Number:  int(room.Match()),
		Game:    room.Game(),
		Options: append(json.RawMessage{}, room.Options()...),
		Outcome: outcome,
	}
	for _, p := range room.Players() {
		match.Players = append(match.Players, Player{Seat: p.Seat, Name: p.Name, ID: showID(p.ID)})
	}
	s.cfg.MatchFinished(match)
}
