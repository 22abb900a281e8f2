package server

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/parlor/parlor/internal/edge"
	"github.com/parlor/parlor/internal/wire/socketio"
)

// authenticateTimeout ends the context that Config.Authenticate is given.
const authenticateTimeout = 10 * time.Second

// ErrTryAgain, returned or wrapped by [Config.Authenticate], says that it cannot
// tell at the moment. The client is not refused, which would end its reconnection:
// its connection is closed, or its request gets 503. A [net.Error], such as a
// failed dial or a context's deadline, counts as the same.
var ErrTryAgain = errors.New("try again shortly")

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
	identity, err = s.cfg.Authenticate(ctx, h)
	if _, passing := errors.AsType[net.Error](err); passing || errors.Is(err, ErrTryAgain) {
		return "", socketio.ErrTryAgain
	}
	return identity, err
}

// authenticated puts Config.Authenticate in front of routes that have no handshake.
func (s *Server) authenticated(next http.Handler) http.Handler {
	if s.cfg.Authenticate == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := Handshake{Token: r.Header.Get("Player-Token"), Header: r.Header, Query: r.URL.Query(), Addr: edge.Addr(r)}
		switch _, err := s.authenticate(h); {
		case errors.Is(err, socketio.ErrTryAgain):
			http.Error(w, ErrTryAgain.Error(), http.StatusServiceUnavailable)
		case err != nil:
			http.Error(w, err.Error(), http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
