package rooms

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/parlor/parlor/games"
)

const (
	quickTurnSeconds = "60" // so that a stranger cannot keep one waiting for ever
	maxTickets       = 16
	// ticketTrust is how long, in milliseconds, a ticket from another node is
	// believed before its room exists or its holder is seen to be connected.
	ticketTrust = 2000
	ticketPoll  = 25 * time.Millisecond
)

// A ticket points at a room that waits for strangers. The tickets for one game
// and set of options are one record, so that two who ask at once, on any nodes,
// race to write it and the loser finds the winner's.
type ticket struct {
	Room   string `json:"room"`
	Node   string `json:"node"`
	Issued int64  `json:"issued"`
}

var (
	errStaleTicket = Refuse(WrongState, "The room no longer waits")
	errHolderAway  = Refuse(WrongState, "Nobody in the room is connected")
)

// QuickMatch seats the player with someone connected who asked for the same
// game and options, or else in a new public room to wait.
func (c *Client) QuickMatch(game string, options json.RawMessage, name string) (*Snapshot, error) {
	s := c.s
	if s.cfg.NoLobby {
		return nil, errNoLobby
	}
	g, err := s.offered(game)
	if err != nil {
		return nil, err
	}
	cmd, err := c.prepare(CreateRequest{Game: game, Options: withTurnClock(g, options), Name: name, Public: true})
	if err != nil {
		return nil, err
	}
	id := identify("ticket", game+"\x00"+string(cmd.terms.options))
	queue := &s.tickets[int(id[0])%len(s.tickets)]
	queue.Lock()
	defer queue.Unlock()
	for range maxAttempts {
		snapshot, err := c.seek(ticketPrefix+string(id[:]), cmd)
		if !errors.Is(err, ErrConflict) && !is(err, RoomExists) {
			return snapshot, err
		}
	}
	return nil, s.unavailable(errContended)
}

func withTurnClock(g games.Game, options json.RawMessage) json.RawMessage {
	fields := map[string]json.RawMessage{}
	if !g.Info().Clocked || options != nil && json.Unmarshal(options, &fields) != nil || fields == nil {
		return options
	}
	if seconds, set := fields["turnSeconds"]; !set || string(seconds) == "null" {
		fields["turnSeconds"] = json.RawMessage(quickTurnSeconds)
	}
	options, _ = json.Marshal(fields) // it has just been unmarshalled
	return options
}

// seek joins the longest waiting room, or issues a ticket and makes its room.
func (c *Client) seek(key string, cmd *create) (*Snapshot, error) {
	s := c.s
	rec, stored, err := s.loadSide(key)
	if err != nil {
		return nil, s.unavailable(err)
	}
	var tickets, kept []ticket
	_ = json.Unmarshal(stored.data, &tickets) // without them, nobody is waiting
	for _, t := range tickets {
		switch snapshot, err := c.redeem(t, cmd); {
		case err == nil || is(err, Unavailable) || is(err, GameFailed):
			return snapshot, err
		case errors.Is(err, errHolderAway):
			kept = append(kept, t) // they may only be reloading the page
		}
	}

	if err := c.mayCreate(); err != nil {
		return nil, err
	}
	cmd.charter.id = newCode()
	kept = append(slices.Delete(kept, 0, max(0, len(kept)-maxTickets+1)), ticket{cmd.charter.id, s.node, s.store.Now()})
	data, _ := json.Marshal(kept) // plain fields always marshal
	if err := s.putSide(key, rec.Rev, data, s.ttl); errors.Is(err, ErrConflict) {
		return nil, err
	} else if err != nil {
		return nil, s.unavailable(err)
	}
	return c.createAt(cmd)
}

func (c *Client) redeem(t ticket, want *create) (*Snapshot, error) {
	s := c.s
	trusted := t.Node != s.node && s.store.Now()-t.Issued < ticketTrust
	o := order{command: &join{who: c.player, name: want.name}, by: c, guard: func(at *Snapshot) error {
		switch r := at.room; {
		case r.phase() != Waiting || !r.public || !r.coded || r.name != want.terms.name:
			return errStaleTicket
		case at.present.Seats == 0 && !trusted && !c.seatedIn(at):
			return errHolderAway
		}
		return nil
	}}
	for wait := millis(ticketTrust - (s.store.Now() - t.Issued)); ; wait -= ticketPoll {
		res, err := c.run(t.Room, o, c.enter)
		if err == nil {
			s.tellSeated(c.player, t.Room)
			return res.snapshot, nil
		}
		// The ticket is written first, so its room may be a moment behind.
		if !is(err, RoomNotFound) || !trusted || wait <= 0 || !sleep(s.ctx, ticketPoll) {
			return nil, err
		}
	}
}
