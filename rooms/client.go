package rooms

import (
	"net/netip"
	"slices"
	"sync"

	"github.com/parlor/parlor/internal/throttle"
)

// A Client acts for one player over one connection. Its methods must be called
// one at a time.
type Client struct {
	s        *Service
	sink     Sink // nil if there is no connection
	addr     netip.Addr
	buckets  [quotaCount]throttle.Bucket
	name     string // the last given, for chat from outside a seat
	user     *User  // nil for a guest
	originID string // see origin

	mu     sync.Mutex // taken after a room's lock, and the directory's
	player PlayerID   // changed only by the client's own goroutine
	rooms  []string
	closed bool
}

// Connect returns a client that is told of its player's rooms through sink. It
// must be closed. Call [Client.Resume] if the player may already hold seats.
func (s *Service) Connect(player PlayerID, addr netip.Addr, sink Sink) *Client {
	c := &Client{s: s, sink: sink, addr: addr, player: player}
	s.clients.add(c)
	return c
}

// Visit returns a client with no connection: it is told nothing, never counts
// as present, and need not be closed.
func (s *Service) Visit(player PlayerID, addr netip.Addr) *Client {
	return &Client{s: s, addr: addr, player: player}
}

// Player returns whom the client acts for.
func (c *Client) Player() PlayerID {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.player
}

// origin stands for the client's address in the store, which need not hold the
// address itself. It is "" if nothing is counted by address.
func (c *Client) origin() string {
	if c.originID == "" && !c.s.cfg.NoRateLimits && c.addr.IsValid() {
		id := identify("address", throttle.Network(c.addr).String())
		c.originID = string(id[:6])
	}
	return c.originID
}

// Become makes a client that holds no seat act for another player, and resumes
// that player's rooms. It goes on watching what it watched.
func (c *Client) Become(player PlayerID) {
	c.s.clients.remove(c)
	c.mu.Lock()
	c.player = player
	c.mu.Unlock()
	c.s.clients.add(c)
	for _, id := range c.roomIDs() {
		c.s.cache.with(id, func(l *liveRoom) {
			if w := l.watcherOf(c); w != nil {
				w.player = player
				if l.room.Holder(player) != nil {
					l.detach(c) // to come back below, seated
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
	c.s.clients.remove(c)
	c.UnwatchLobby()
	for _, id := range c.roomIDs() {
		c.s.cache.with(id, func(l *liveRoom) { l.detach(c) })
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

func (c *Client) in(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.rooms, id)
}

func (c *Client) roomIDs() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.rooms)
}
