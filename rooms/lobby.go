package rooms

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	lobbyListSize = 50  // of each list in the lobby's state
	listingPage   = 100 // rooms
	// The lobby is pushed at most this often, and less often to a larger
	// audience, so that its share of the server's time stays small.
	lobbyDelay           = 200 * time.Millisecond
	lobbyDelayPerWatcher = 3 * time.Millisecond
)

// A Listing is a public room as the lobby shows it.
type Listing struct {
	RoomID     string          `json:"roomId"`
	Game       string          `json:"game"`
	Options    json.RawMessage `json:"options"`
	Players    []Player        `json:"players"`
	MaxPlayers int             `json:"maxPlayers"`
	Locked     bool            `json:"locked"`
}

// A Page is some of the public rooms that somebody is connected to, newest first.
type Page struct {
	Waiting []Listing `json:"waiting"` // those with a seat to take
	Playing []Listing `json:"playing"`
	Cursor  *string   `json:"cursor"` // nil on the last page
}

// Listings returns a page of one game's public rooms, or of all if game is "".
func (s *Service) Listings(game, cursor string) (*Page, error) {
	if s.cfg.NoLobby {
		return nil, errNoLobby
	}
	var after *place
	if cursor != "" {
		created, id, _ := strings.Cut(cursor, ":")
		n, err := strconv.ParseInt(created, 36, 64)
		if err != nil || id == "" {
			return nil, Refuse(BadRequest, "That cursor did not come from this list")
		}
		after = &place{n, id}
	}
	page := &Page{Waiting: []Listing{}, Playing: []Listing{}}
	var last *tally
	s.census.each(after, func(t *tally) bool {
		switch {
		case game != "" && t.card.Game != game:
			return true
		case len(page.Waiting)+len(page.Playing) == listingPage:
			page.Cursor = new(strconv.FormatInt(last.card.Created, 36) + ":" + last.id)
			return false
		case t.card.Open:
			page.Waiting = append(page.Waiting, t.listing())
		default:
			page.Playing = append(page.Playing, t.listing())
		}
		last = t
		return true
	})
	return page, nil
}

type lobby struct {
	mu       sync.Mutex // taken after a room's lock, and before the census's
	visitors map[*Client]visitor
	arrivals uint64
	crowds   map[string]*crowd // on the other nodes
	shared   *crowd            // this node's, as the others last heard it
	chat     []ChatLine
	state    []byte // nil if it has changed since it was last encoded
	pushing  bool   // a push is on its way
}

type visitor struct {
	player  PlayerID
	name    string
	arrival uint64
	seen    []byte // the last state sent
}

// A crowd is those in the lobby on one node.
type crowd struct {
	Names []string `json:"names"` // the latest few
	Size  int      `json:"size"`
}

// WatchLobby sends the client the lobby's state, now and as it changes, and its chat.
func (c *Client) WatchLobby(name string) error {
	s, l := c.s, &c.s.lobby
	if s.cfg.NoLobby {
		return errNoLobby
	}
	if _, err := c.introduce(name); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.visitors == nil {
		l.visitors = map[*Client]visitor{}
	}
	_, again := l.visitors[c]
	l.arrivals++
	v := visitor{player: c.player, name: cmp.Or(c.name, "Guest"), arrival: l.arrivals}
	l.visitors[c] = v
	// In a rush, newcomers share the last state rather than each encode their own.
	if len(l.visitors) <= lobbyListSize {
		l.state = nil
	}
	v.seen = s.lobbyState()
	l.visitors[c] = v
	c.sink.Lobby(v.seen)
	if !again {
		replayChat(c.sink, l.chat)
	}
	s.pushLobbySoon()
	return nil
}

// UnwatchLobby undoes [Client.WatchLobby].
func (c *Client) UnwatchLobby() {
	l := &c.s.lobby
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, ok := l.visitors[c]; ok {
		delete(l.visitors, c)
		c.s.pushLobbySoon()
	}
}

func (s *Service) lobbyChanged() {
	l := &s.lobby
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.visitors) > 0 {
		s.pushLobbySoon()
	}
}

// pushLobbySoon is called with the lobby locked.
func (s *Service) pushLobbySoon() {
	if l := &s.lobby; !l.pushing {
		l.pushing = true
		s.after(max(lobbyDelay, time.Duration(len(l.visitors))*lobbyDelayPerWatcher), s.pushLobby)
	}
}

func (s *Service) pushLobby() {
	l := &s.lobby
	l.mu.Lock()
	l.pushing, l.state = false, nil
	s.lobbyState()
	audience := slices.Collect(maps.Keys(l.visitors))
	if here := l.crowd(); s.bus != nil && (l.shared == nil || here.Size != l.shared.Size || !slices.Equal(here.Names, l.shared.Names)) {
		l.shared = here
		s.peers.queue(func(b *bulletin) { b.Crowd = here })
	}
	l.mu.Unlock()

	for _, c := range audience {
		l.mu.Lock()
		if v, ok := l.visitors[c]; ok && !bytes.Equal(v.seen, l.state) {
			v.seen = l.state
			l.visitors[c] = v
			c.sink.Lobby(l.state)
		}
		l.mu.Unlock()
		runtime.Gosched() // moves go first
	}
}

// lobbyState returns the lobby's JSON. It is called with the lobby locked.
func (s *Service) lobbyState() []byte {
	l := &s.lobby
	if l.state != nil {
		return l.state
	}
	type person struct {
		Name string `json:"name"`
	}
	var state struct {
		Waiting []Listing `json:"waiting"`
		Playing []Listing `json:"playing"`
		Online  []person  `json:"online"`
		Totals  struct {
			Waiting int `json:"waiting"`
			Playing int `json:"playing"`
			Online  int `json:"online"`
		} `json:"totals"`
	}
	state.Waiting, state.Playing, state.Online = []Listing{}, []Listing{}, []person{}
	s.census.each(nil, func(t *tally) bool {
		list, total := &state.Playing, &state.Totals.Playing
		if t.card.Open {
			list, total = &state.Waiting, &state.Totals.Waiting
		}
		if *total++; *total <= lobbyListSize {
			*list = append(*list, t.listing())
		}
		return true
	})
	crowds := []*crowd{l.crowd()}
	for _, node := range slices.Sorted(maps.Keys(l.crowds)) {
		crowds = append(crowds, l.crowds[node])
	}
	for _, c := range crowds {
		state.Totals.Online += c.Size
		for _, name := range c.Names[:min(len(c.Names), lobbyListSize-len(state.Online))] {
			state.Online = append(state.Online, person{name})
		}
	}
	l.state, _ = json.Marshal(state) // every part is known to marshal
	return l.state
}

// crowd counts this node's visitors, each player once, the latest first.
func (l *lobby) crowd() *crowd {
	latest := slices.SortedFunc(maps.Values(l.visitors), func(a, b visitor) int { return cmp.Compare(b.arrival, a.arrival) })
	c, counted := new(crowd), map[PlayerID]bool{}
	for _, v := range latest {
		if !counted[v.player] {
			if counted[v.player] = true; len(c.Names) < lobbyListSize {
				c.Names = append(c.Names, v.name)
			}
		}
	}
	c.Size = len(counted)
	return c
}

// share returns what a node that has just appeared needs of the lobby.
func (l *lobby) share() (*crowd, []ChatLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.crowd(), slices.Clone(l.chat)
}

func (l *lobby) setCrowd(node string, c *crowd) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.crowds == nil {
		l.crowds = map[string]*crowd{}
	}
	if l.crowds[node] = c; c == nil {
		delete(l.crowds, node)
	}
}
