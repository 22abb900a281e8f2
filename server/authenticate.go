package server

import (
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/parlor/parlor/internal/edge"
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
