package session

import (
	"slices"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/rooms/presence"
	"github.com/parlor/parlor/rooms/room"
)

// enter lets a client in without a stored change: a player coming back, or a spectator.
func (a *audience) enter(w watcher) error {
	if w.sink == nil || w.client.In(a.live.Room().ID) {
		return nil
	}
	if w.seat == games.Spectator && !a.live.Room().IsScreen(w.player) {
		if err := a.checkSpectators(w); err != nil {
			return err
		}
	}
	if a.attach(w) {
		a.live.SetPresent(a.members())
		a.greet(a.live.Snapshot(), w, nil)
	}
	return nil
}

// checkSpectators refuses one more spectator, or observer, if there is no room
// for another of that kind. The two are counted apart, and so is each address.
func (a *audience) checkSpectators(w watcher) error {
	all, neighbours, account := 0, 0, w.client.share.Account
	for _, other := range a.watchers {
		if other.seat == games.Spectator && other.hidden == w.hidden {
			all++
			if other.client.share.Account == account {
				neighbours++
			}
		}
	}
	switch {
	case all >= maxSpectators:
		return room.Refuse(room.RoomFull, "This room has as many spectators as it can take")
	case neighbours >= account.Most(limits.Spectators):
		return a.hub.engine.Refusal(limits.Exceeded(limits.Spectators))
	}
	return nil
}

// attach adds a watcher, unless its client is there already or has closed.
func (a *audience) attach(w watcher) bool {
	if !w.client.remember(a.live.ID()) {
		return false
	}
	if a.backlog != nil {
		w.sent = a.backlog.last
	}
	a.watchers = append(a.watchers, w)
	return true
}

// detach takes a client out of the room without telling it. It keeps its seat.
func (a *audience) detach(c *Client) {
	w := a.watcherOf(c)
	if w == nil {
		return
	}
	a.deliver(w)
	c.forget(a.live.Room().ID)
	a.watchers = slices.DeleteFunc(a.watchers, func(w watcher) bool { return w.client == c })
	a.live.SetPresent(a.members())
}

// watcherOf returns nil if the client is not in the room.
func (a *audience) watcherOf(c *Client) *watcher {
	for i := range a.watchers {
		if a.watchers[i].client == c {
			return &a.watchers[i]
		}
	}
	return nil
}

func (a *audience) members() (here presence.Members) {
	for _, w := range a.watchers {
		switch {
		case w.hidden:
			here.Observed = true
		case w.seat == games.Spectator:
			here.Spectators++
		default:
			here.Seats = here.Seats.With(int(w.seat))
		}
	}
	return here
}
