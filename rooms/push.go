package rooms

import (
	"slices"

	"github.com/parlor/parlor/games"
)

// A Sink receives what a [Client] is to be told. Its methods are called from
// any goroutine, in order for any one room, and with that room locked: they
// must not block or call the [Service].
type Sink interface {
	RoomChanged(Update)
	// RoomClosed reports that the client is out of the room. The update holds
	// the last state, and the seat that the client had.
	RoomClosed(Update, CloseReason)
	Chat(ChatLine)
	// Lobby is given the JSON of the lobby's state, which it must not change.
	Lobby(state []byte)
}

// An Update is a room's state on its way to one client.
type Update struct {
	*Snapshot
	Seat  int // or games.Spectator
	Cause Cause
	Own   bool // the client's own request brought it about
}

// Cause is why an [Update] is sent.
type Cause uint8

// The causes of an [Update].
const (
	// Arrived is the first update for a room, or one asked for by [Client.Resend].
	Arrived Cause = iota
	// Stored follows a stored change. In a cluster it may span several.
	Stored
	// Presence follows a change in who is connected, and in nothing else.
	Presence
)

// A watcher is a client that is in a room.
type watcher struct {
	client *Client
	player PlayerID
	seat   int8
	hidden bool // does not count as a spectator
}

// install makes r the cached room and tells its watchers. A zero rev means that
// the room has been deleted, with r as its last state.
func (s *Service) install(h *hotRoom, r *room, rev Revision, closed CloseReason, by *Client) *Snapshot {
	prev := h.room
	// A room that was loaded need not follow from the cached one, whatever its
	// counters say: the store may have lost commits, or lost rules have come back.
	unrelated := prev == nil || !h.fresh && (rev != h.rev || !r.lost())
	h.fresh, h.recheckAt = true, r.clock+recheckSoon
	if rev == (Revision{}) {
		last := s.snapshot(h, r)
		s.dismiss(h, last, by, func(w watcher) CloseReason {
			if w.seat != games.Spectator && w.player == r.gone.player {
				return r.gone.reason()
			}
			return closed
		})
		h.room, h.rev, h.chat, h.there = nil, rev, nil, attendance{}
		h.stopWaiting()
		return last
	}

	h.room, h.rev = r, rev
	if prev == nil {
		h.there = s.census.elsewhere(h.id, rev.Epoch, s.node)
	}
	known := len(h.watchers)
	if unrelated || prev.roster != r.roster {
		known = s.reseat(h, by)
	}
	snapshot := s.snapshot(h, r)
	if unrelated || prev.version != r.version {
		h.push(snapshot, h.watchers[:known], Stored, by)
	}
	for _, w := range h.watchers[known:] {
		s.greet(h, snapshot, w, by)
	}
	return snapshot
}

func (d departure) reason() CloseReason {
	if d.kicked {
		return Kicked
	}
	return Left
}

// reseat matches the watchers to the seats: those who lost theirs go, and
// every connection of a seated player comes in. It returns how many of the
// watchers were there before.
func (s *Service) reseat(h *hotRoom, by *Client) (known int) {
	r := h.room
	s.dismiss(h, s.snapshot(h, r), by, func(w watcher) CloseReason {
		switch {
		case w.seat == games.Spectator || r.holder(w.player) != nil:
			return ""
		case w.player == r.gone.player:
			return r.gone.reason()
		}
		return Left
	})
	for i, w := range h.watchers {
		if !w.hidden {
			h.watchers[i].seat = int8(r.seatOf(w.player))
		}
	}
	known = len(h.watchers)
	for _, p := range r.players {
		if p.bot() {
			continue
		}
		for _, c := range s.clientsOf(p.id) {
			h.attach(watcher{client: c, player: p.id, seat: int8(p.seat)})
		}
	}
	h.count()
	return known
}

// dismiss sends away each watcher for whom there is a reason.
func (s *Service) dismiss(h *hotRoom, last *Snapshot, by *Client, reason func(watcher) CloseReason) {
	h.watchers = slices.DeleteFunc(h.watchers, func(w watcher) bool {
		why := reason(w)
		if why != "" {
			w.client.forget(h.id)
			w.client.sink.RoomClosed(Update{last, int(w.seat), Stored, w.client == by}, why)
		}
		return why != ""
	})
	h.count()
}

// push sends a snapshot, and with it any change in presence that was waiting.
func (h *hotRoom) push(snapshot *Snapshot, to []watcher, cause Cause, by *Client) {
	if h.pending != nil {
		h.pending.pushAt = 0
	}
	for _, w := range to {
		w.client.sink.RoomChanged(Update{snapshot, int(w.seat), cause, w.client == by})
	}
}

// attach adds a watcher, unless its client is there already or has closed.
func (h *hotRoom) attach(w watcher) bool {
	if !w.client.remember(h.id) {
		return false
	}
	h.watchers = append(h.watchers, w)
	return true
}

// admit lets a client in without a stored change: a player coming back, or a
// spectator. The others hear of it shortly.
func (s *Service) admit(h *hotRoom, w watcher) error {
	if w.client.sink == nil || w.client.in(h.id) {
		return nil
	}
	if w.seat == games.Spectator && len(h.watchers)-len(h.room.players) >= maxSpectators {
		return Refuse(RoomFull, "This room has as many spectators as it can take")
	}
	if h.attach(w) {
		if h.count() && len(h.watchers) > 1 {
			s.pushSoon(h)
		}
		s.greet(h, s.snapshot(h, h.room), w, nil)
	}
	return nil
}

// greet gives a new watcher the room and its recent chat.
func (s *Service) greet(h *hotRoom, snapshot *Snapshot, w watcher, by *Client) {
	w.client.sink.RoomChanged(Update{snapshot, int(w.seat), Arrived, w.client == by})
	if !h.hearsChat(w) {
		return
	}
	replayChat(w.client.sink, h.chat)
	if h.watchers[0] == w && h.there != (attendance{}) {
		s.askForChat(h)
	}
}

// detach takes a client out of a room without telling it. It keeps its seat.
func (s *Service) detach(h *hotRoom, c *Client) {
	i := slices.IndexFunc(h.watchers, func(w watcher) bool { return w.client == c })
	if i < 0 {
		return
	}
	c.forget(h.id)
	h.watchers = slices.Delete(h.watchers, i, i+1)
	if h.count() && len(h.watchers) > 0 {
		s.pushSoon(h)
	}
	if len(h.watchers) == 0 {
		s.lastOut(h)
	}
}
