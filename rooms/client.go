package rooms

import (
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/parlor/parlor/internal/throttle"
)

// A Client acts for one player over one connection. Its methods must be called
// one at a time.
type Client struct {
	s       *Service
	sink    Sink // nil if there is no connection
	addr    netip.Addr
	buckets [quotaCount]throttle.Bucket
	name    string // the last given, for chat from outside a seat

	mu     sync.Mutex // taken after a room's lock, and the service's
	player PlayerID   // changed only by the client's own goroutine
	rooms  []string
	closed bool
}

// Connect returns a client that is told of its player's rooms through sink. It
// must be closed. Call [Client.Resume] if the player may already hold seats.
func (s *Service) Connect(player PlayerID, addr netip.Addr, sink Sink) *Client {
	c := &Client{s: s, sink: sink, addr: addr, player: player}
	s.register(c)
	return c
}

// Visit returns a client with no connection: it is told nothing, never counts
// as present, and need not be closed.
func (s *Service) Visit(player PlayerID, addr netip.Addr) *Client {
	return &Client{s: s, addr: addr, player: player}
}

// introduce checks a name, and keeps it for chat.
func (c *Client) introduce(name string) (string, error) {
	name = strings.TrimSpace(name)
	err := checkLength("A name", name, 0, maxNameLength)
	if err == nil && name != "" {
		c.name = name
	}
	return name, err
}

// Player returns whom the client acts for.
func (c *Client) Player() PlayerID { return c.player }

// Resume brings the client into every room where its player has a seat. If the
// store is away, that happens once it is back.
func (c *Client) Resume() {
	if c.resume() != nil {
		c.resumeLater()
	}
}

func (c *Client) resumeLater() {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	if c.sink != nil && !c.isClosed() {
		c.s.unresumed[c] = true
	}
}

func (c *Client) resume() error {
	c.mu.Lock()
	player, closed := c.player, c.closed
	c.mu.Unlock()
	if closed {
		return nil
	}
	var failed error
	for after := ""; ; {
		keys, err := c.s.store.Tagged(c.s.ctx, playerTag(player), after, maxRoomsPerClient)
		if err != nil {
			return c.s.unavailable(err)
		}
		for _, key := range keys {
			if err := c.s.resume(c, player, strings.TrimPrefix(key, roomPrefix)); err != nil && !unreadable(err) {
				failed = err
			}
			after = key
		}
		if len(keys) < maxRoomsPerClient {
			return failed
		}
	}
}

func (s *Service) resume(c *Client, player PlayerID, id string) error {
	h := s.lock(id)
	defer s.unlock(h)
	// The player is back, so this does not wait to see if their grace has run out.
	if !h.fresh || s.bus != nil {
		if err := s.load(h); err != nil {
			return err
		}
	}
	if h.room == nil || h.room.holder(player) == nil {
		return nil
	}
	return s.admit(h, watcher{client: c, player: player, seat: int8(h.room.seatOf(player))})
}

// retryResumes stops at the first failure, as the store is then likely still away.
func (s *Service) retryResumes() {
	for c := s.takeUnresumed(); c != nil; c = s.takeUnresumed() {
		if c.resume() != nil {
			c.resumeLater()
			return
		}
	}
}

func (s *Service) takeUnresumed() *Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.unresumed {
		delete(s.unresumed, c)
		return c
	}
	return nil
}

// Become makes a client that holds no seat act for another player, and resumes
// that player's rooms. It goes on watching what it watched.
func (c *Client) Become(player PlayerID) {
	c.s.unregister(c)
	c.mu.Lock()
	c.player = player
	c.mu.Unlock()
	c.s.register(c)
	for _, id := range c.roomIDs() {
		h := c.s.lock(id)
		if i := slices.IndexFunc(h.watchers, func(w watcher) bool { return w.client == c }); i >= 0 {
			if h.watchers[i].player = player; h.room.holder(player) != nil {
				c.s.detach(h, c) // to come back below, seated
			}
		}
		c.s.unlock(h)
	}
	c.Resume()
}

// Close ends the connection. The player keeps their seats.
func (c *Client) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.s.unregister(c)
	c.UnwatchLobby()
	for _, id := range c.roomIDs() {
		h := c.s.lock(id)
		c.s.detach(h, c)
		c.s.unlock(h)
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

func (s *Service) register(c *Client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients[c.player] = append(s.clients[c.player], c)
}

func (s *Service) unregister(c *Client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.unresumed, c)
	if rest := slices.DeleteFunc(s.clients[c.player], func(o *Client) bool { return o == c }); len(rest) > 0 {
		s.clients[c.player] = rest
	} else {
		delete(s.clients, c.player)
	}
}

func (s *Service) clientsOf(player PlayerID) []*Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.clients[player])
}
