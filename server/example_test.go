package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/parlor/parlor/server"
)

// Parlor beside a program's own routes.
func ExampleNew() {
	parlor, err := server.New(server.Config{Store: "memory"})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/play/", http.StripPrefix("/play", parlor))
	site := httptest.NewServer(mux)

	reply, err := site.Client().Get(site.URL + "/play/readyz")
	if err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(os.Stdout, reply.Body)
	reply.Body.Close()

	if err := parlor.Shutdown(context.Background()); err != nil {
		log.Fatal(err)
	}
	site.Close()
	// Output: ok
}

// A whole program, with accounts and a record of results.
func ExampleMain() {
	accounts := map[string]string{"a-session-token-of-ada": "ada"}
	server.Main(server.Config{
		Authenticate: func(_ context.Context, h server.Handshake) (string, error) {
			if account, ok := accounts[h.Token]; ok {
				return account, nil
			}
			return "", errors.New("sign in first")
		},
		MatchFinished: func(m server.Match) {
			fmt.Println(m.Game, "was won by seats", m.Outcome.Winners, "of", m.Players)
		},
	})
}
