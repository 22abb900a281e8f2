package session

import (
	"slices"
	"sync"

	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/rooms/room"
)

// A Client acts for one player over one connection. Its methods must be called
// one at a time. Their errors are always a [*room.Error].
type Client struct {
	// The fields that every move reads come first, so that they share a line of the processor's cache.
	hub    *Hub
	mu     sync.Mutex    // guards player, rooms, user and closed; taken after a room's lock, and the hub's
	player room.PlayerID // changed only by the client's own goroutine
	rooms  []string
	share  limits.Share

	user   *room.SiteUser // nil for a guest; changed only by the client's own goroutine
	closed bool
	sink   Sink   // nil if there is no connection
	name   string // the last given, for chat from outside a seat
}

// Connect returns a client that is told of its player's rooms through sink. It
// must be closed. Call [Client.Resume] if the player may already hold seats.
func (h *Hub) Connect(player room.PlayerID, account *limits.Account, sink Sink) *Client {
	c := h.Visit(player, account)
	c.sink = sink
	h.add(c)
	return c
}

// Visit returns a client with no connection: it is told nothing, never counts
// as present, and need not be closed.
func (h *Hub) Visit(player room.PlayerID, account *limits.Account) *Client {
	return &Client{hub: h, share: limits.Share{Account: account}, player: player}
}

// Player returns whom the client acts for.
func (c *Client) Player() room.PlayerID {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.player
}

// Spend takes n from the connection's share of a limit.
func (c *Client) Spend(limit limits.Limit, n int) error {
	if err := c.share.Spend(limit, n); err != nil {
		return c.hub.engine.Refusal(err)
	}
	return nil
}

// Become makes a client that holds no seat act for another player, and resumes
// that player's rooms. It goes on watching what it watched.
func (c *Client) Become(player room.PlayerID) {
	c.hub.remove(c)
	c.mu.Lock()
	c.player = player
	c.mu.Unlock()
	c.hub.add(c)
	for _, id := range c.roomIDs() {
		c.hub.withAudience(id, func(a *audience) {
			if w := a.watcherOf(c); w != nil {
				w.player = player
				if r := a.live.Room(); r.Holder(player) != nil || r.IsBanned(player) {
					a.detach(c) // if seated, to come back below
				}
			}
		})
	}
	c.Resume()
}

// Close ends the connection. The player keeps their seats.
func (c *Client) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.hub.remove(c)
	for _, id := range c.roomIDs() {
		c.hub.withAudience(id, func(a *audience) { a.detach(c) })
	}
}

func (c *Client) isClosed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed
}

// remember notes that the client is in a room, unless it knew or has closed.
func (c *Client) remember(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || slices.Contains(c.rooms, id) {
		return false
	}
	c.rooms = append(c.rooms, id)
	return true
}

func (c *Client) forget(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.rooms, id); i >= 0 {
		c.rooms = slices.Delete(c.rooms, i, i+1)
	}
}

// In reports whether the client is in a room. It may be called from any goroutine.
func (c *Client) In(id string) bool { return c.sharedID(id) != "" }

// sharedID returns the engine's own copy of a room's id, which is quicker to look up, or "" if the client is not in that room.
func (c *Client) sharedID(id string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.rooms, id); i >= 0 {
		return c.rooms[i]
	}
	return ""
}

func (c *Client) roomIDs() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.rooms)
}
