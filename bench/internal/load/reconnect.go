package load

import (
	"fmt"
	"sync"
	"time"

	"github.com/parlor/parlor/bench/internal/client"
)

// Reconnect begins a game in each room, restarts the server, and has every
// player connect at the same moment with nothing but a token. The window lasts
// until the last has its room-state, and latencies count from its start.
func Reconnect(rooms int) Workload {
	return func(r *run) error {
		tables, err := several(r, rooms, func(r *run, n int) (*ticTacToeTable, error) {
			t, err := seatTicTacToe(r, n)
			if err != nil {
				return nil, err
			}
			return t, t.move()
		})
		if err != nil {
			return err
		}
		if err := r.server.Restart(); err != nil {
			return err
		}
		r.hangUp()
		return r.server.Measure(func() {
			var returning sync.WaitGroup
			start := time.Now()
			for n, t := range tables {
				for seat := range t.players {
					r.spawn(&returning, func() error { return r.comeBack(t.room, token(n, seat), start) })
				}
			}
			returning.Wait()
		})
	}
}

// comeBack expects the room as its last move left it.
func (r *run) comeBack(m *room, token string, start time.Time) error {
	c, err := r.dial(client.Options{Token: token})
	if err == nil {
		err = m.await(c, nil, m.want)
	}
	if err != nil {
		return fmt.Errorf("%s coming back: %w", token, err)
	}
	r.record(time.Since(start), 0)
	return nil
}
