package rooms

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/background"
	"github.com/parlor/parlor/internal/lobby"
	"github.com/parlor/parlor/internal/room"
	"github.com/parlor/parlor/internal/store"
)

const (
	quickTurnSeconds = "60" // so that a stranger cannot keep one waiting for ever
	// ticketTrust is how long, in milliseconds, a ticket from another node is
	// believed before its room exists or its holder is seen to be connected.
	ticketTrust = 2000
	ticketPoll  = 25 * time.Millisecond
)

var (
	errStaleTicket = Refuse(WrongState, "The room no longer waits")
	errHolderAway  = Refuse(WrongState, "Nobody in the room is connected")
)

// QuickMatch seats the player with someone connected who asked for the same
// game and options, or else in a new public room to wait.
func (c *Client) QuickMatch(game string, options json.RawMessage, name string) (snapshot *Snapshot, err error) {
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
	for range store.MaxAttempts {
		err = s.queues.With(s.ctx, cmd.Rules, func(q *lobby.Queue) (err error) {
			snapshot, err = c.seek(q, cmd)
			return err
		})
		if _, refused := errors.AsType[*Error](err); err == nil || refused && !room.Is(err, RoomExists) {
			return snapshot, err
		} else if !refused && !errors.Is(err, ErrConflict) {
			break
		}
	}
	return nil, s.unavailable(err)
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
func (c *Client) seek(q *lobby.Queue, cmd *room.Create) (*Snapshot, error) {
	var kept []lobby.Ticket
	for _, t := range q.Tickets {
		switch snapshot, err := c.redeem(t, cmd); {
		case err == nil || room.Is(err, Unavailable) || room.Is(err, GameFailed):
			return snapshot, err
		case errors.Is(err, errHolderAway):
			kept = append(kept, t) // they may only be reloading the page
		}
	}
	release, err := c.reserveRoom()
	if err != nil {
		return nil, err
	}
	defer release()
	cmd.Settings.ID = newCode()
	if err := q.Replace(c.s.ctx, append(kept, lobby.Ticket{Room: cmd.Settings.ID, Node: c.s.node, Issued: c.s.store.Now()})); err != nil {
		return nil, err
	}
	return c.createAt(cmd)
}

func (c *Client) redeem(t lobby.Ticket, want *room.Create) (*Snapshot, error) {
	s := c.s
	trusted := t.Node != s.node && s.store.Now()-t.Issued < ticketTrust
	req := request{command: &room.Join{Who: c.player, Name: want.Name}, by: c, guard: func(at *Snapshot) error {
		switch r := at.room; {
		case r.Phase() != Waiting || !r.Public || !r.Coded || r.GameName != want.Rules.GameName:
			return errStaleTicket
		case at.present.Seats == 0 && !trusted && !c.seatedIn(at):
			return errHolderAway
		}
		return nil
	}}
	for wait := millis(ticketTrust - (s.store.Now() - t.Issued)); ; wait -= ticketPoll {
		res, err := c.run(t.Room, req, c.enter)
		if err == nil {
			s.presence.Seated(c.player, t.Room)
			return res.snapshot, nil
		}
		// The ticket is written first, so its room may be a moment behind.
		if !room.Is(err, RoomNotFound) || !trusted || wait <= 0 || !background.Sleep(s.ctx, ticketPoll) {
			return nil, err
		}
	}
}
