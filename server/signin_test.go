package server_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/parlor/parlor/server"
)

var jwtSecret = strings.Repeat("s", 32)

func bearer(t *testing.T, user string) string {
	claims := jwt.MapClaims{"sub": user, "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(jwtSecret))
	if err != nil {
		t.Fatal(err)
	}
	return "Bearer " + token
}

func TestAuthenticateIsStillAskedBesideSignIn(t *testing.T) {
	s := newServer(t, server.Config{
		Store: "memory", AuthJWTSecret: jwtSecret, AuthRequired: true,
		Authenticate: func(_ context.Context, h server.Handshake) (string, error) {
			switch cookie := h.Header.Get("Cookie"); cookie {
			case "banned":
				return "", errors.New("you are banned")
			case "unknown":
				return "", fmt.Errorf("asking the database: %w", server.ErrTryAgain)
			default:
				return cookie, nil
			}
		},
	})
	ada := bearer(t, "ada")
	for _, test := range []struct {
		name, authorization, cookie string
		want                        int
	}{
		{"a guest", "", "", http.StatusUnauthorized},
		{"a user", ada, "", http.StatusOK},
		{"an identity", "", "bob", http.StatusOK},
		{"a user whom it refuses", ada, "banned", http.StatusUnauthorized},
		{"a passing failure", ada, "unknown", http.StatusServiceUnavailable},
	} {
		header := http.Header{"Authorization": {test.authorization}, "Cookie": {test.cookie}}
		if reply := get(s, "/api/v1", header); reply.Code != test.want {
			t.Errorf("%s got %d, want %d", test.name, reply.Code, test.want)
		}
	}
}

func TestAnIdentityIsNotTheUserOfTheSameName(t *testing.T) {
	results := make(chan server.Result, 1)
	s := newServer(t, server.Config{
		Store: "memory", AuthJWTSecret: jwtSecret, Authenticate: byCookie,
		RecordResult: func(_ context.Context, r server.Result) error {
			results <- r
			return nil
		},
	})
	authorization := bearer(t, "ada")
	signedIn := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", authorization)
		s.ServeHTTP(w, r)
	})
	playToAWin(t, dial(t, as(t, signedIn, "user=ada")), dial(t, as(t, s, "user=ada")))
	if p := (<-results).Players; p[0].User != "ada" || p[1].User != "" || p[1].ID != server.PlayerID("ada") {
		t.Errorf("the players were %+v", p)
	}
}
