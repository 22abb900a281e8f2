package rooms

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// The census is this node's picture of who is connected to which room, on
// every node. The lobby is read from it, so listing touches no room and no store.
type census struct {
	mu      sync.Mutex // taken after a room's lock
	rooms   map[string]*tally
	listed  []*tally         // those with a card, newest first
	vacated map[string]int64 // when another node's attendance last changed
}

// A tally is what the nodes report of one room.
type tally struct {
	id      string
	reports map[string]*report // by node
	card    *card              // the newest reported
}

// A report is one node's word on a room. It is never changed.
type report struct {
	Epoch uint64 `json:"epoch"`
	attendance
	Card *card `json:"card,omitempty"` // of a public room

	stamp cardStamp
}

// A card is how the lobby shows a room.
type card struct {
	Created int64  `json:"created"`
	Version uint64 `json:"version"`
	Open    bool   `json:"open"` // a seat can be taken
	Listing
}

// A cardStamp differs whenever a room's card does, and is cheap to compare.
type cardStamp struct {
	roster, match uint64
	votes         seatSet
	phase         Status
}

func stampOf(r *room, listed bool) cardStamp {
	if !listed {
		return cardStamp{}
	}
	return cardStamp{r.roster, r.match, r.seatsWhere(func(p *player) bool { return p.rematch }), r.phase()}
}

func cardOf(r *room) *card {
	return &card{r.created, r.version, r.phase() != Playing && !r.full(), Listing{
		RoomID: r.id, Game: r.name, Options: r.options, Players: r.shownPlayers(0), MaxPlayers: r.most, Locked: r.password != nil,
	}}
}

// A place is where a room stands in the lobby's order.
type place struct {
	created int64
	id      string
}

func (c *census) find(p place) (int, bool) {
	return slices.BinarySearchFunc(c.listed, p, func(t *tally, p place) int {
		return cmp.Or(cmp.Compare(p.created, t.card.Created), cmp.Compare(t.id, p.id))
	})
}

// record enters a node's report on a room; nil withdraws it.
func (s *Service) record(node, id string, r *report) {
	if s.census.set(node, id, r) {
		s.lobbyChanged()
	}
	if node != s.node {
		s.census.touch(id, s.store.Now())
		s.post(id, Message{Kind: presenceChanged})
	}
}

// set reports whether the lobby is affected.
func (c *census) set(node, id string, r *report) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.rooms[id]
	if t == nil {
		if t = (&tally{id: id, reports: map[string]*report{}}); c.rooms == nil {
			c.rooms = map[string]*tally{}
		}
		c.rooms[id] = t
	}
	if t.reports[node] = r; r == nil {
		delete(t.reports, node)
	}
	if len(t.reports) == 0 {
		delete(c.rooms, id)
	}

	was := t.card
	if was != nil {
		i, _ := c.find(place{was.Created, id})
		c.listed = slices.Delete(c.listed, i, i+1)
	}
	t.card = nil
	for _, r := range t.reports {
		if n := r.Card; n != nil && (t.card == nil || cmp.Or(cmp.Compare(n.Created, t.card.Created), cmp.Compare(n.Version, t.card.Version)) > 0) {
			t.card = n
		}
	}
	if t.card != nil {
		i, _ := c.find(place{t.card.Created, id})
		c.listed = slices.Insert(c.listed, i, t)
	}
	return was != nil || t.card != nil
}

// reportsOf returns all that one node has reported, by room.
func (c *census) reportsOf(node string) map[string]*report {
	c.mu.Lock()
	defer c.mu.Unlock()
	reports := map[string]*report{}
	for id, t := range c.rooms {
		if r := t.reports[node]; r != nil {
			reports[id] = r
		}
	}
	return reports
}

// elsewhere adds up a room's attendance on every node but one.
func (c *census) elsewhere(id string, epoch uint64, but string) (sum attendance) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.rooms[id]; t != nil {
		for node, r := range t.reports {
			if node != but && r.Epoch == epoch {
				sum = sum.plus(r.attendance)
			}
		}
	}
	return sum
}

func (c *census) touch(id string, now int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.vacated == nil {
		c.vacated = map[string]int64{}
	}
	c.vacated[id] = now
}

// lastSeen returns the latest that anyone can have left a room on another
// node, or 0 if that is more than a grace period ago.
func (c *census) lastSeen(id string) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.vacated[id]
}

func (c *census) forget(before int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.vacated, func(_ string, at int64) bool { return at < before })
}

// each calls f on the listed rooms after a place, or on all if it is nil, until
// f returns false.
func (c *census) each(after *place, f func(*tally) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	from := 0
	if after != nil {
		var found bool
		if from, found = c.find(*after); found {
			from++
		}
	}
	for _, t := range c.listed[from:] {
		if !f(t) {
			return
		}
	}
}

// listing returns the room's card with its players' presence filled in.
func (t *tally) listing() Listing {
	var present attendance
	for _, r := range t.reports {
		present = present.plus(r.attendance)
	}
	l := t.card.Listing
	l.Players = slices.Clone(l.Players)
	for i, p := range l.Players {
		l.Players[i].Connected = p.Bot || present.Seats.has(p.Seat)
	}
	return l
}
