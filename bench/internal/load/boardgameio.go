package load

import (
	"bytes"
	"fmt"

	"github.com/parlor/parlor/bench/internal/client"
)

// ScriptedTicTacToe is [TicTacToe] under the rules in bench/games.
func ScriptedTicTacToe() Game {
	return func(r *run, n int) (table, error) {
		m, err := seatRoom(r, n, 2, `"game":"noughts"`)
		return &ticTacToeTable{m, script{game: n}}, err
	}
}

// BoardgameIO plays the same matches on bench/boardgameio/server.js.
func BoardgameIO() Game {
	return func(r *run, n int) (table, error) {
		t := &boardgameTable{room: n, script: script{game: n}}
		for seat := range t.conns {
			var err error
			if t.conns[seat], err = r.dial(client.Options{}); err != nil {
				return nil, err
			}
		}
		return t, t.begin()
	}
}

type boardgameTable struct {
	room   int
	conns  [2]*client.Conn
	script script
	match  string // its id, as JSON
}

// begin has both players open a new match, which the server makes on demand.
func (t *boardgameTable) begin() error {
	t.match = fmt.Sprintf(`"%d-%d"`, t.room, t.script.game)
	for seat, c := range t.conns {
		if err := c.Send(fmt.Appendf(nil, `42["sync",%s,"%d",null,2]`, t.match, seat)); err != nil {
			return err
		}
		if err := t.await(c, "sync", `"_stateID":0`); err != nil {
			return err
		}
	}
	return nil
}

func (t *boardgameTable) move() error {
	const update = `42["update",{"type":"MAKE_MOVE","payload":{"type":"mark","args":[%d],"playerID":"%d"}},%d,%s,"%[2]d"]`
	stateID := t.script.played
	seat, turn := t.script.next()
	cell := number([]byte(turn.move), `"cell":`)
	if err := t.conns[seat].Send(fmt.Appendf(nil, update, cell, seat, stateID, t.match)); err != nil {
		return err
	}
	for _, c := range t.conns {
		if err := t.await(c, "update", `{"G":{"board":`+turn.board); err != nil {
			return err
		}
	}
	return nil
}

func (t *boardgameTable) renew() (int, error) {
	if !t.script.restart() {
		return 0, nil
	}
	return len(t.conns), t.begin()
}

// await reads an event of the match, passing over news of who is connected.
func (t *boardgameTable) await(c *client.Conn, event, want string) error {
	for {
		packet, err := c.Next()
		switch {
		case err != nil:
			return fmt.Errorf("waiting for %s: %w", event, err)
		case bytes.HasPrefix(packet, []byte(`42["matchData",`)):
		case bytes.HasPrefix(packet, []byte(`42["`+event+`",`+t.match)) && bytes.Contains(packet, []byte(want)):
			return nil
		default:
			return fmt.Errorf("want %s with %s, got %.2000s", event, want, packet)
		}
	}
}
