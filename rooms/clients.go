package rooms

import (
	"slices"
	"sync"
)

// clients is the directory of this node's connections.
type clients struct {
	mu       sync.Mutex // taken after a room's lock, and before a client's
	byPlayer map[PlayerID][]*Client
	// unresumed are the clients that the store's absence may have kept out of a room.
	unresumed map[*Client]bool
}

func (d *clients) init() { d.byPlayer, d.unresumed = map[PlayerID][]*Client{}, map[*Client]bool{} }

func (d *clients) add(c *Client) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byPlayer[c.player] = append(d.byPlayer[c.player], c)
}

func (d *clients) remove(c *Client) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.unresumed, c)
	if rest := slices.DeleteFunc(d.byPlayer[c.player], func(o *Client) bool { return o == c }); len(rest) > 0 {
		d.byPlayer[c.player] = rest
	} else {
		delete(d.byPlayer, c.player)
	}
}

func (d *clients) of(player PlayerID) []*Client {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.byPlayer[player])
}

func (d *clients) resumeLater(c *Client) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.sink != nil && !c.isClosed() {
		d.unresumed[c] = true
	}
}

// retryResumes stops at the first failure, as the store is then likely still away.
func (d *clients) retryResumes() {
	for c := d.takeUnresumed(); c != nil; c = d.takeUnresumed() {
		if !c.tryResume() {
			return
		}
	}
}

func (d *clients) takeUnresumed() *Client {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range d.unresumed {
		delete(d.unresumed, c)
		return c
	}
	return nil
}
