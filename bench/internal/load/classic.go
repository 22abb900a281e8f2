package load

import (
	"fmt"
	"strconv"

	"github.com/parlor/parlor/bench/internal/client"
)

// Classic is tic-tac-toe through the positional events.
func Classic(polling bool) Game {
	return func(r *run, n int) (table, error) { return seatClassic(r, n, polling) }
}

// Idle seats classic players, two to a room, and leaves them be.
func Idle(rooms int) Workload {
	return func(r *run) error {
		_, err := several(r, rooms, func(r *run, n int) (*classicTable, error) {
			t, err := seatClassic(r, n, false)
			if err != nil {
				return nil, err
			}
			for _, c := range t.players {
				r.spawn(&r.background, func() error { return expectSilence(c) })
			}
			return t, nil
		})
		if err != nil {
			return err
		}
		return r.server.Measure(func() { r.sleep(r.window) })
	}
}

func expectSilence(c *client.Conn) error {
	packet, err := c.Next()
	if err != nil {
		return fmt.Errorf("an idle player: %w", err)
	}
	return fmt.Errorf("an idle player got %.300s", packet)
}

type classicTable struct {
	id      string // quoted
	players [2]*client.Conn
	script  script
	buf     []byte
}

func seatClassic(r *run, n int, polling bool) (t *classicTable, err error) {
	t = &classicTable{id: strconv.Quote(roomID(n)), script: script{game: n}}
	for seat := range t.players {
		if t.players[seat], err = r.dial(client.Options{Polling: polling}); err != nil {
			return nil, err
		}
	}
	x, o := t.players[0], t.players[1]
	if err := x.Send(t.text(`42["create-room",`, t.id, `,3]`)); err != nil {
		return nil, err
	}
	if err := x.Expect(t.text(`42["success-create-room","X"`)); err != nil {
		return nil, err
	}
	if err := o.Send(t.text(`42["join-room",`, t.id, `]`)); err != nil {
		return nil, err
	}
	if err := o.Expect(t.text(`42["success-join-room","O",3`)); err != nil {
		return nil, err
	}
	return t, x.Expect(t.text(`42["opponent-joined-room"`))
}

func (t *classicTable) move() error {
	mover, turn := t.script.next()
	if err := t.players[mover].Send(t.text(`42["player-turn",`, turn.board, `,`, t.id, `]`)); err != nil {
		return err
	}
	echo := t.text(`42["success-player-turn",`, turn.board)
	for _, c := range t.players {
		if err := c.Expect(echo); err != nil {
			return err
		}
	}
	return nil
}

func (t *classicTable) renew() (int, error) {
	if !t.script.restart() {
		return 0, nil
	}
	if err := t.players[0].Send(t.text(`42["reset-board",`, t.id, `]`)); err != nil {
		return 0, err
	}
	return 1, t.players[1].Expect(t.text(`42["success-reset-board"`))
}

// text joins parts in a buffer that the next call reuses.
func (t *classicTable) text(parts ...string) []byte {
	t.buf = join(t.buf, parts...)
	return t.buf
}

func join(buf []byte, parts ...string) []byte {
	buf = buf[:0]
	for _, part := range parts {
		buf = append(buf, part...)
	}
	return buf
}

func roomID(n int) string { return "room-" + strconv.Itoa(n) }
