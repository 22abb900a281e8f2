package load

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/parlor/parlor/bench/internal/client"
)

// Signals has eight players take turns to signal a piece of a pen stroke. Each
// signal counts as a move.
func Signals() Game {
	return func(r *run, n int) (table, error) {
		m, err := seatRoom(r, n, 8, `"game":"circle"`)
		return &signalTable{room: m}, err
	}
}

type signalTable struct {
	*room
	sent int
}

// move asks for no reply, as a page that draws does not.
func (t *signalTable) move() error {
	t.sent++
	sender := t.sent % t.players
	t.want = join(t.want, `"data":{"stroke":`, strconv.Itoa(t.sent), `,"points":[120,340,124,338,131,335]}}]`)
	t.request = append(join(t.request, `42["signal",{`, t.id, `,`), t.want...)
	if err := t.conns[sender].Send(t.request); err != nil {
		return err
	}
	for seat, c := range t.conns {
		if seat == sender {
			continue
		}
		if err := t.hear(c); err != nil {
			return fmt.Errorf("after %s, seat %d: %w", t.request, seat, err)
		}
	}
	return nil
}

// hear reads the signal, passing over news of who is connected.
func (t *signalTable) hear(c *client.Conn) error {
	for {
		packet, err := c.Next()
		switch {
		case err != nil:
			return err
		case bytes.HasPrefix(packet, []byte(`42["signal",`)) && bytes.HasSuffix(packet, t.want):
			return nil
		case !bytes.HasPrefix(packet, []byte(`42["room-state",`)):
			return fmt.Errorf("want the signal, got %.2000s", packet)
		}
	}
}

func (*signalTable) renew() (int, error) { return 0, nil }
