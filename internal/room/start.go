package room

import (
	"fmt"

	"github.com/parlor/parlor/games"
)

// Start begins the first match before the room is full.
type Start struct{ Who PlayerID }

func (c Start) apply(d *Draft) error {
	switch err := d.requireHost(c.Who); {
	case err != nil:
		return err
	case d.Phase() == Playing:
		return Refuse(WrongState, "The match has already begun")
	case d.Phase() == Finished:
		return Refuse(WrongState, "A rematch takes every player's vote")
	case len(d.Players) < d.MinPlayers:
		return Refuse(WrongState, "This game needs %d players", d.MinPlayers)
	}
	return d.begin()
}

// Rematch is a vote for a new match.
type Rematch struct{ Who PlayerID }

func (c Rematch) apply(d *Draft) error {
	p, err := d.actor(c.Who)
	switch {
	case err != nil:
		return err
	case d.Phase() == Waiting:
		return Refuse(WrongState, "The match has not begun")
	case len(d.Players) < d.MinPlayers:
		return Refuse(WrongState, "A new match needs %d players", d.MinPlayers)
	case d.Policy.OneVote:
		return d.begin()
	case p.Ready && !d.unanimous():
		return d.keep()
	}
	d.edit(p.Seat).Ready = true
	if d.unanimous() {
		return d.begin()
	}
	return nil
}

// Ready returns the seats that have voted for the next match.
func (r *Room) Ready() Seats { return r.SeatsWhere(func(p *Player) bool { return p.Ready }) }

func (r *Room) unanimous() bool { return r.Ready() == r.humans() }

// begin starts the next match. If it fails, the draft is as it was.
func (d *Draft) begin() error {
	next := *d.Room
	next.Rules = d.newestRules()
	if next.Game == nil {
		return gameFailed(errRulesLost)
	}
	next.Seats = d.occupied()
	next.Opener = next.Seats.lowest()
	if later := next.Seats >> (d.Opener + 1); d.Match > 0 && !d.Policy.FixedOpener && later != 0 {
		next.Opener = d.Opener + 1 + later.lowest()
	}
	next.Match++
	next.Steps, next.StartedAt, next.former = 0, d.Clock+d.env.Skew, nil
	first, err := ask(func() (games.State, error) { return next.Game.Start(next.table(), next.context()) })
	if err != nil {
		return gameFailed(err)
	}

	previous := d.Members()
	d.cutShort()
	*d.Room, d.Began = next, true
	d.unshare()
	for i := range d.Players {
		p := &d.Players[i]
		p.Ready, p.Dealt, p.Out, p.Turn = false, true, false, d.Version
	}
	d.TrimLog = d.Log.begin(d.Match)
	d.advance(first, Step{Seat: games.Spectator, Previous: previous})
	return nil
}

// newestRules returns the newest version of the game, if it suits the room as it is.
func (d *Draft) newestRules() *Rules {
	g := d.env.Games.Get(d.GameName)
	if g == nil || d.Game != nil && g.Info().Version == d.GameVersion {
		return d.Rules
	}
	rules, err := NewRules(g, d.Options)
	if n := len(d.Players); err != nil || n < rules.MinPlayers || n > rules.MaxPlayers {
		return d.Rules
	}
	if d.humans() != d.occupied() && !g.Info().Bots {
		return d.Rules
	}
	return rules
}

const maxOptionsBytes = 8 << 10

// NewRules checks a room's options against its game.
func NewRules(g games.Game, options []byte) (_ *Rules, err error) {
	defer contain(&err)
	if len(options) > maxOptionsBytes {
		return nil, Refuse(BadRequest, "The options may take up to %d bytes", maxOptionsBytes)
	}
	cfg, err := g.Configure(options)
	if err != nil {
		return nil, Refuse(BadRequest, "%v", err)
	}
	if cfg.MinPlayers < 1 || cfg.MinPlayers > cfg.MaxPlayers || cfg.MaxPlayers > games.MaxSeats {
		return nil, gameFailed(fmt.Errorf("%d to %d players cannot be seated", cfg.MinPlayers, cfg.MaxPlayers))
	}
	info := g.Info()
	return &Rules{info.Name, info.Version, cfg.Options, cfg.MinPlayers, cfg.MaxPlayers, g}, nil
}
