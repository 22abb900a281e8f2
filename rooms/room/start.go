package room

import (
	"fmt"
	"slices"

	"github.com/parlor/parlor/games"
)

// StartGame begins the first match before the room would by itself.
type StartGame struct{ Who PlayerID }

func (c StartGame) apply(d *Draft) error {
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
	if err := d.checkRatedStart(); err != nil {
		return err
	}
	return d.begin(d.occupied())
}

// Rematch is a vote for a new match.
type Rematch struct {
	Who      PlayerID
	Match    uint64 // the one to be followed; 0 for any
	Withdraw bool
}

func (c Rematch) apply(d *Draft) error {
	p, err := d.actor(c.Who)
	switch {
	case err != nil:
		return err
	case d.Phase() == Waiting:
		return Refuse(WrongState, "The match has not begun")
	case c.Match != 0 && c.Match != d.Match:
		return errOtherMatch
	case d.Policy.playsToTheEnd() && d.Phase() == Playing:
		return Refuse(WrongState, "This match must be played to its end")
	case d.isOver():
		return errOneMatch
	case c.Withdraw && !p.Ready:
		return d.keep()
	case c.Withdraw:
		d.edit(p.Seat).Ready = false
		return nil
	case len(d.Players) < d.MinPlayers:
		return Refuse(WrongState, "A new match needs %d players", d.MinPlayers)
	case d.Policy.OneVote:
		d.edit(p.Seat).Ready = true
		return d.begin(d.occupied())
	case p.Ready && d.starters(d.env.Presence) == 0:
		return d.keep()
	}
	d.edit(p.Seat).Ready = true
	return d.startIfAgreed()
}

// Ready returns the seats that are ready for the next match, or have voted for it.
func (r *Room) Ready() Seats { return r.SeatsWhere(func(p *Player) bool { return p.Ready }) }

// clearVotes follows a move, so that nobody can use a vote that was cast in another position.
func (d *Draft) clearVotes() {
	for i := range d.Players {
		if d.Players[i].Ready {
			d.unshare()
			d.Players[i].Ready = false
		}
	}
}

var errOneMatch = Refuse(WrongState, "This room plays one match")

// isOver reports whether the room has had the only match that it may.
func (r *Room) isOver() bool { return r.Policy.OneMatch && r.Match > 0 }

func (r *Room) startsWhenFull() bool {
	if r.Phase() == Waiting {
		return r.Policy.Start == StartFull || r.Policy.Quick
	}
	// In a reserved or rated room, a player could otherwise begin a match by leaving and coming back.
	return r.Policy.Start == StartFull && !r.Policy.playsToTheEnd()
}

// starters returns who would play if the votes were to begin a match now, or 0 if they do not.
func (r *Room) starters(at Presence) Seats {
	all, unready, phase := r.occupied(), r.humans()&^r.Ready(), r.Phase()
	away := r.humans() &^ at.Connected
	timed := away != 0 && r.needsPresence()
	if timed {
		unready |= away
	}
	switch {
	case all.count() < r.MinPlayers || r.humans() == 0 || phase == Waiting && r.startsWhenFull():
		return 0
	case r.isOver() || r.Policy.Reserved && (phase == Playing || r.awaitsOwner() || unready&r.reservedSeats() != 0):
		return 0
	case r.Policy.ratedByPlayers() && (phase == Playing || unready != 0 || r.awaitsAbsent(at)):
		return 0
	case unready == 0:
		return all
	case phase == Playing || unready&^at.Absent != 0 || r.Ready()&^unready == 0:
		return 0
	case phase == Waiting && !timed:
		return all // absent players keep their seats for the first match
	case (all &^ unready).count() < max(r.MinPlayers, 2):
		return 0 // a vote to play others must not start a solo match
	case phase == Waiting && r.turnLength() == 0:
		return all // the game's own clock goes on without them, and they can still come
	}
	return all &^ unready
}

func (d *Draft) startIfAgreed() error {
	if seats := d.starters(d.env.Presence); seats != 0 {
		return d.beginAgreed(seats)
	}
	return nil
}

func (d *Draft) startAfterArrival() error {
	switch {
	case !d.startsWhenFull():
		return d.startIfAgreed()
	case d.full() && !d.awaitsAbsent(d.env.Presence):
		return d.begin(d.occupied())
	}
	return nil
}

// begin starts the next match. If it fails, the draft is as it was. Those who
// are left out of it lose their seats, unless the room waits for the absent.
func (d *Draft) begin(seats Seats) error {
	next := *d.Room
	next.Rules = d.newestRules(seats.count())
	if next.Game == nil {
		return gameFailed(errRulesLost)
	}
	next.Match++
	next.Seats, next.Opener = seats, seats.lowest()
	if later := seats >> (d.Opener + 1); d.Match > 0 && !d.Policy.FixedOpener && later != 0 {
		next.Opener = d.Opener + 1 + later.lowest()
	}
	next.Steps, next.otherSteps, next.StartedAt, next.Pause, next.former = 0, 0, d.Clock+d.env.Skew, Pause{}, nil
	next.unusedSeeds = 0
	next.Players = slices.Clone(d.Players)
	for i := range next.Players {
		p := &next.Players[i]
		p.Dealt, p.Turn, p.entered = seats.Has(p.Seat), d.Version, nil
		p.Ready, p.Draw, p.StandIn, p.Out, p.TimedOut = false, false, false, false, false
	}
	next.gameRoster = next.newGameRoster()
	first, err := ask(func() (games.State, error) { return next.Game.Start(next.table(), next.context()) })
	if err != nil {
		return gameFailed(err)
	}

	setup := Step{Seat: games.Spectator}
	if d.Match > 0 {
		setup.Previous = d.Members()
	}
	if d.Phase() == Playing {
		d.cutShort(d.restartOutcome(d.Ready()))
	}
	*d.Room, d.Began, d.shared = next, true, false
	d.TrimLog = d.Log.begin(d.Match)
	d.advance(&first, setup)
	if leftOut := d.occupied() &^ seats; leftOut != 0 && d.Policy.Absence != AbsenceWait {
		for _, seat := range leftOut.List() {
			d.unseat(Departure{Seat: seat, Reason: Absent})
		}
		d.keepHost()
	}
	return nil
}

// newestRules returns the newest version of the game, if it suits the room as it is.
func (d *Draft) newestRules(players int) *Rules {
	g := d.env.Games.Get(d.GameName)
	if g == nil || d.Game != nil && g.Info().Version == d.GameVersion {
		return d.Rules
	}
	rules, err := NewRules(g, d.Options)
	if err != nil || players < rules.MinPlayers || max(len(d.Players), len(d.Reservations)) > rules.MaxPlayers {
		return d.Rules
	}
	if d.needsBots() && !g.Info().Bots {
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
