package room

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/parlor/parlor/games"
)

const maxMoveBytes = 8 << 10

// Move is a person's move, or with an Action their action.
type Move struct {
	Who    PlayerID
	Action string
	Move   json.RawMessage // or the action's data
	MoveID string          // "" for none
	Match  uint64          // 0 for any
	Turn   *uint64         // nil for any
	// Derive, if set, works out the move and the room's next memo once the player
	// is known to be on turn, for doors whose clients send something other than
	// moves. It may run more than once, and must not block.
	Derive func(state games.State, seat int, match uint64, memo []byte) (move, nextMemo []byte, err error)
}

func (c *Move) apply(d *Draft) error {
	if len(c.Move) > maxMoveBytes {
		return Refuse(BadRequest, "A move may take up to %d bytes", maxMoveBytes)
	}
	p, err := d.actor(c.Who)
	if err = cmp.Or(CheckLength("A move id", c.MoveID, 0, MaxIDLength), err); err != nil {
		return err
	}
	var id uint64
	if c.MoveID != "" {
		id = hashMoveID(c.MoveID)
		if version, ok := p.moveIDs.find(id); ok {
			d.Repeated = version
			return d.keep()
		}
	}
	in, err := c.input(d, p)
	if err == nil {
		err = d.play(in)
	}
	if err != nil {
		return err
	}
	if c.MoveID != "" || p.StandIn {
		p = d.edit(in.Seat)
		p.StandIn = false
	}
	if c.MoveID != "" {
		p.moveIDs = p.moveIDs.with(id, d.Version)
	}
	return nil
}

// input returns what the game is to be given, if the player may give it anything.
func (c *Move) input(d *Draft, p *Player) (in games.Input, err error) {
	in = games.Input{Kind: games.Move, Seat: p.Seat, Move: c.Move, Action: c.Action}
	switch err = d.requireMatch(c.Match); {
	case err != nil:
	case d.Lost():
		err = gameFailed(errRulesLost)
	case c.Action != "" && !d.InMatch(p):
		err = errNotInMatch
	case c.Action != "" && !slices.Contains(d.Game.Info().Actions, c.Action):
		err = Refuse(IllegalMove, "This game has no action called %.64q", c.Action)
	case c.Action != "":
		in.Kind = games.Action
	case c.Turn != nil && *c.Turn != p.Turn:
		err = Refuse(StaleTurn, "That move came too late for its turn")
	case !d.Active(p.Seat) || !d.InMatch(p):
		err = Refuse(NotYourTurn, "It is not your turn")
	case c.Derive != nil:
		in.Move, d.Memo, err = c.Derive(d.State, p.Seat, d.Match, d.Memo)
	}
	return in, err
}

// context gives each step of each match a seed of its own. Where moves can be taken back, a
// step that draws no number passes its seed on, so that playing other moves first changes no roll.
func (r *Room) context() games.Context {
	var material [32 + 8]byte
	copy(material[:], r.Secret[:])
	binary.LittleEndian.PutUint64(material[32:], r.Position()-r.unusedSeeds)
	return games.Context{Now: r.MatchTime(), Seed: sha256.Sum256(material[:]), Roster: r.gameRoster}
}

// play gives the running match an input. If it fails, the draft is as it was.
func (d *Draft) play(in games.Input) error {
	chosen := in.Kind == games.Move || in.Kind == games.Action
	d.Steps++
	next, err := ask(func() (games.State, error) { return d.State.Apply(in, d.context()) })
	if err != nil {
		d.Steps--
		if illegal, ok := errors.AsType[games.Illegal](err); ok && (chosen || in.Kind == games.Join) {
			return &Error{Code: IllegalMove, Message: string(illegal)}
		}
		return gameFailed(err)
	}
	if chosen && next.report.Unchanged {
		return d.keep()
	}

	step := Step{Seat: in.Seat, Action: in.Action, Joined: in.Kind == games.Join}
	wasActive, mover := SeatsOf(d.Status.Active), in.Seat
	switch {
	case chosen && d.Status.Secret != nil:
		step, mover = Step{Seat: games.Spectator}, games.Spectator
	case next.report.Redacted:
		step.Move = next.report.Shown
	case in.Kind == games.Move:
		step.Move = in.Move
	}
	undo := d.undo.with(d.savePointFor(&in, &next.report))
	d.Moved = chosen
	if !chosen {
		d.otherSteps++
	}
	if d.advance(&next, step) && !d.Finished {
		d.undo = undo
	}
	newTurns := SeatsOf(d.Status.Active) &^ wasActive
	if d.Touched != d.Clock && newTurns&d.humans() != 0 {
		d.Touched = d.Clock // whoever is now on turn has a whole TTL to move
	}
	switch in.Kind {
	case games.Timeout:
		d.changeTurns(d.occupied())
		for _, seat := range next.report.Late {
			d.edit(seat).TimedOut = true
		}
		d.markOut(next.report.Late...)
	case games.Move:
		d.changeTurns(newTurns.With(in.Seat))
		d.declineDraw(mover)
		d.clearVotes()
	default:
		d.changeTurns(newTurns)
	}
	return nil
}

func (d *Draft) changeTurns(seats Seats) {
	for i := range d.Players {
		if seats.Has(d.Players[i].Seat) {
			d.unshare()
			d.Players[i].Turn = d.Version
		}
	}
}

// A moment is a state of the match, with all that a step asks of it.
type moment struct {
	state  games.State
	status games.Status
	view   json.RawMessage // the spectator's
	report games.Report
}

// ask makes all of a step's calls to the game. A panic in any of them comes
// before the draft has changed, so a timeout or a departure can go on to abort the match.
func ask(step func() (games.State, error)) (m moment, err error) {
	defer contain(&err)
	if m.state, err = step(); err != nil {
		return m, err
	}
	m.status, m.view, m.report = m.state.Status(), m.state.View(games.Spectator), m.state.Report()
	if m.status.Outcome != nil {
		err = m.status.Outcome.Check() // a hand-written game may not have
	}
	return m, err
}

// advance moves the match on, and reports whether the log had room for the step.
func (d *Draft) advance(to *moment, step Step) (logged bool) {
	d.State, d.Status, d.undo = to.state, to.status, nil
	if d.Steps > 0 && d.Game.Info().Undoable && !to.report.Drew {
		d.unusedSeeds++
	}
	d.Events = append(d.Events, to.report.Events...)
	step.Position, step.View = d.Position(), to.view
	if logged = d.Log.add(len(step.Move) + len(step.View)); logged {
		d.Logged = step
	}
	if d.Status.Outcome != nil {
		d.finish(d.Status.Outcome)
	}
	return logged
}
