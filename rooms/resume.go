package rooms

import (
	"strings"

	"github.com/parlor/parlor/internal/room"
)

// Resume brings the client into every room where its player has a seat. If the
// store is away, that happens once it is back.
func (c *Client) Resume() {
	if c.resume() != nil {
		c.s.clients.resumeLater(c)
	}
}

func (c *Client) resume() (failed error) {
	c.mu.Lock()
	player, closed := c.player, c.closed
	c.mu.Unlock()
	if closed {
		return nil
	}
	for after := ""; ; {
		keys, err := c.s.store.Tagged(c.s.ctx, playerTag(player), after, maxRoomsPerClient)
		if err != nil {
			return c.s.unavailable(err)
		}
		for _, key := range keys {
			if err := c.resumeRoom(player, strings.TrimPrefix(key, roomPrefix)); err != nil && !room.Unreadable(err) {
				failed = err
			}
			after = key
		}
		if len(keys) < maxRoomsPerClient {
			return failed
		}
	}
}

func (c *Client) resumeRoom(player PlayerID, id string) (err error) {
	c.s.cache.with(id, func(l *liveRoom) {
		// The player is back, so this does not wait to see if their grace has run out.
		if !l.fresh || c.s.shared {
			err = l.load()
		}
		if err == nil && l.room != nil && l.room.Holder(player) != nil {
			err = l.enter(watcher{client: c, player: player, seat: int8(l.room.SeatOf(player))})
		}
	})
	return err
}
