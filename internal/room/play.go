package room

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/parlor/parlor/games"
)

// Move is a person's move.
type Move struct {
	Who    PlayerID
	Move   json.RawMessage
	MoveID string // "" for none
	Match  uint64 // 0 for any
	// Derive, if set, works out the move and the room's next memo.
	Derive func(state games.State, seat int, match uint64, memo []byte) (move, nextMemo []byte, err error)
}

func (c *Move) apply(d *Draft) error {
	p, err := d.actor(c.Who)
	if err != nil {
		return err
	}
	seat := p.Seat
	if c.MoveID != "" {
		if version, ok := p.moveIDs.find(hashMoveID(c.MoveID)); ok {
			d.Repeated = version
			return d.keep()
		}
	}
	switch {
	case d.Phase() == Waiting:
		return Refuse(NotPlaying, "The match has not begun")
	case d.Phase() == Finished:
		return Refuse(NotPlaying, "The match is over")
	case c.Match != 0 && c.Match != d.Match:
		return Refuse(NotPlaying, "That move is for another match")
	case d.Lost():
		return gameFailed(errRulesLost)
	case !d.Active(seat):
		return Refuse(NotYourTurn, "It is not your turn")
	}
	move := c.Move
	if c.Derive != nil {
		if move, d.Memo, err = c.Derive(d.State, seat, d.Match, d.Memo); err != nil {
			return err
		}
	}
	if c.MoveID != "" {
		p = d.edit(seat)
		p.moveIDs = p.moveIDs.with(hashMoveID(c.MoveID), d.Version)
	}
	return d.play(games.Input{Kind: games.Move, Seat: seat, Move: move})
}

// context gives each step of each match randomness of its own.
func (r *Room) context() games.Context {
	var material [32 + 8]byte
	copy(material[:], r.Secret[:])
	binary.LittleEndian.PutUint64(material[32:], r.Position())
	return games.Context{Now: r.Clock, Seed: sha256.Sum256(material[:])}
}

// play gives the running match an input. If it fails, the draft is as it was.
func (d *Draft) play(in games.Input) error {
	d.Steps++
	next, err := ask(func() (games.State, error) { return d.State.Apply(in, d.context()) })
	if err != nil {
		d.Steps--
		if illegal, ok := errors.AsType[games.Illegal](err); ok && in.Kind == games.Move {
			return &Error{Code: IllegalMove, Message: string(illegal)}
		}
		return gameFailed(err)
	}
	d.Moved = in.Kind == games.Move
	was := d.Status.Active
	d.advance(next, Step{Seat: in.Seat, Move: in.Move})
	for i := range d.Players {
		seat := d.Players[i].Seat
		if in.Kind == games.Timeout || d.Moved && seat == in.Seat || d.Active(seat) && !slices.Contains(was, seat) {
			d.edit(seat).Turn = d.Version
		}
	}
	return nil
}

// withdraw takes a seat out of the running match, if it is in one.
func (d *Draft) withdraw(seat int) {
	if p := d.At(seat); d.Phase() != Playing || !p.Dealt || p.Out {
		return
	}
	if d.play(games.Input{Kind: games.Leave, Seat: seat}) != nil {
		d.abort() // faulty rules must not trap a player
	}
	d.edit(seat).Out = true
}

// A moment is a state of the match, with all that a step asks of it.
type moment struct {
	state  games.State
	status games.Status
	view   json.RawMessage // the spectator's
}

// ask makes all of a step's calls to the game. A panic in any of them comes
// before the draft has changed, so a timeout or a departure can go on to abort the match.
func ask(step func() (games.State, error)) (n moment, err error) {
	defer contain(&err)
	if n.state, err = step(); err != nil {
		return n, err
	}
	n.status, n.view = n.state.Status(), n.state.View(games.Spectator)
	return n, nil
}

// advance moves the match on, and logs the step.
func (d *Draft) advance(to moment, step Step) {
	d.State, d.Status = to.state, to.status
	step.Position, step.View = d.Position(), to.view
	if d.Log.add(len(step.Move) + len(step.View)) {
		d.Logged = step
	}
	if d.Status.Outcome != nil {
		d.finish(d.Status.Outcome)
	}
}

func (d *Draft) finish(outcome *games.Outcome) {
	d.Status, d.Finished = games.Status{Outcome: outcome}, true
	for _, seat := range outcome.Winners {
		if p := d.edit(seat); p != nil {
			p.Wins++
		}
	}
}

func (d *Draft) abort() { d.finish(&games.Outcome{Winners: []int{}, Reason: games.Aborted}) }
