package server_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/server"
)

func TestAResultWaitsForItsHookThroughARestart(t *testing.T) {
	dir, results, finished := t.TempDir(), make(chan server.Result, 100), make(chan server.Match, 2)
	start := func(answer error) *server.Server {
		return newServer(t, server.Config{
			DataDir: dir, Authenticate: byCookie, MatchFinished: func(m server.Match) { finished <- m },
			RecordResult: func(_ context.Context, r server.Result) error {
				results <- r
				return answer
			},
		})
	}
	s := start(errors.New("the database is down"))
	ada, bob := dial(t, as(t, s, "user=1")), dial(t, as(t, s, "user=2"))
	ask(t, ada, "create-room", object{"game": "marbles", "roomId": "r", "name": "ada"})
	ask(t, bob, "join-room", object{"roomId": "r", "name": "bob"})
	ask(t, bob, "leave-room", object{"roomId": "r"})
	ask(t, ada, "leave-room", object{"roomId": "r"})

	first := <-results
	want := server.Match{
		RoomID: "r", Number: 1, Game: "marbles", Options: first.Options,
		Players: []server.Player{{Seat: 0, Name: "ada", ID: server.PlayerID("1")}, {Seat: 1, Name: "bob", ID: server.PlayerID("2"), Out: true}},
		Outcome: games.Outcome{Winners: []int{0}, Reason: games.Forfeit},
	}
	if once := <-finished; !reflect.DeepEqual(first.Match, want) || !reflect.DeepEqual(once, want) || first.FinishedAt.Before(first.StartedAt) {
		t.Errorf("got %+v\nand %+v\nwant %+v", first, once, want)
	}
	if err := s.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	for len(results) > 0 {
		<-results
	}

	start(nil)
	if again := <-results; !reflect.DeepEqual(again, first) || len(finished) > 0 {
		t.Errorf("after the restart: %+v, and %d more calls of MatchFinished", again, len(finished))
	}
}
