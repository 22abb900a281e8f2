package room

import (
	"slices"

	"github.com/parlor/parlor/games"
)

// A take-back returns a match to a state that was saved before a move. Only an
// unbroken run of the latest moves can be taken back: any other step ends it. So
// the same people are in the match, and each has already seen their view of that state.
//
// The count of steps never goes down, and the log is only added to. The take-back
// is an entry of its own, which tells readers to drop those before it: see [Standing].

const (
	// smallState is the first size, in bytes, of the buffer for a saved state.
	smallState = 32
	// maxTimeBack is in milliseconds: see [Room.mayGiveBack].
	maxTimeBack = 300_000
)

var errNoUndo = Refuse(WrongState, "You have no move that can be taken back")

// takeBacks is what can be taken back, and who agrees to it. It is replaced and never changed.
type takeBacks struct {
	moves []savePoint // oldest first
	asker int
	votes Seats // the asker and those who agree; 0 while nobody asks
}

// A savePoint is the match just before a move.
type savePoint struct {
	seat  int
	undo  games.Undo
	now   int64  // on the match's clock, as the move was made
	step  uint64 // the move's
	seed  uint64 // the number of the move's seed
	state []byte
}

// OfferUndo asks to go back to before the player's last move, or agrees to another's asking.
type OfferUndo struct {
	Who      PlayerID
	Match    uint64  // 0 for any
	Turn     *uint64 // nil for any
	Withdraw bool
	Decline  bool // another's asking
}

func (c OfferUndo) apply(d *Draft) error {
	p, err := d.contender(c.Who, c.Match)
	if err != nil {
		return err
	}
	votes := d.undoVotes()
	switch voted := votes.Has(p.Seat); {
	case c.Turn != nil && *c.Turn != p.Turn:
		return Refuse(StaleTurn, "That came too late for its turn")
	case c.Decline && votes != 0 || c.Withdraw && voted && p.Seat == d.undo.asker:
		d.undo = &takeBacks{moves: d.undo.moves}
	case c.Withdraw && voted:
		d.undo = &takeBacks{d.undo.moves, d.undo.asker, votes &^ Seats(0).With(p.Seat)}
	case c.Decline || c.Withdraw || voted:
		return d.keep()
	case !d.CanUndo(p.Seat):
		return errNoUndo
	case votes == 0:
		return d.voteToUndo(p.Seat, p.Seat)
	default:
		return d.voteToUndo(d.undo.asker, p.Seat)
	}
	return nil
}

func (r *Room) undoVotes() Seats {
	if r.undo == nil {
		return 0
	}
	return r.undo.votes
}

// CanUndo reports whether a seat may now ask for a take-back, or agree to one.
func (r *Room) CanUndo(seat int) bool {
	if r.undo == nil || r.Lost() || r.At(seat) == nil || !r.InMatch(r.At(seat)) {
		return false
	}
	i := r.undo.lastMoveOf(seat)
	return r.undo.votes != 0 || i >= 0 && (r.undo.moves[i].undo == games.UndoOwn || r.takesAgreedUndo())
}

// takesAgreedUndo is false in a rated room. It is also false in a reserved room with
// a bot, which always agrees, so that a player could retry until they had beaten it.
func (r *Room) takesAgreedUndo() bool {
	return !r.Policy.Rated && (!r.Policy.Reserved || r.humans() == r.occupied())
}

// mayGiveBack reports whether a player alone may turn the match's clock back to a
// move. Among strangers, or where the result counts, all take-backs together give back
// at most maxTimeBack or one turn. Otherwise moving and taking back would stall for ever.
func (r *Room) mayGiveBack(point savePoint) bool {
	return !r.Policy.playsToTheEnd() && !r.Policy.Quick || r.Clock-point.now <= max(maxTimeBack, r.turnLength())
}

// lastMoveOf returns the index of a seat's last move, or -1 if that cannot be taken back.
func (t *takeBacks) lastMoveOf(seat int) int {
	for i, move := range slices.Backward(t.moves) {
		if move.seat == seat {
			if move.undo == games.UndoOwn && i < len(t.moves)-1 {
				break
			}
			return i
		}
	}
	return -1
}

func (d *Draft) voteToUndo(asker, voter int) error {
	d.undo = &takeBacks{d.undo.moves, asker, d.undo.votes.With(voter)}
	i := d.undo.lastMoveOf(asker)
	if d.undo.moves[i].undo == games.UndoAgreed && d.peopleInMatch()&^d.undo.votes != 0 {
		return nil
	}
	return d.takeBack(i)
}

// takeBack returns the match to before one of its saved moves.
func (d *Draft) takeBack(i int) error {
	point, earlier := d.undo.moves[i], d.undo.moves[:i]
	to, err := ask(func() (games.State, error) { return d.Game.Load(d.table(), point.state) })
	if err != nil {
		return gameFailed(err)
	}
	if point.undo == games.UndoOwn && to.status.Deadline != 0 && !d.mayGiveBack(point) {
		return errNoUndo
	}
	d.Steps++
	d.otherSteps++
	d.Undone++
	d.unusedSeeds = d.Steps + 1 - point.seed
	d.Pause = Pause{lag: d.Clock - point.now} // which turns every clock back, the game's own too
	d.State, d.Status, d.undo = to.state, to.status, nil
	if i > 0 {
		d.undo = &takeBacks{moves: earlier}
	}
	// It is logged even if the log is full, since the moves that it cancels were.
	d.Logged = Step{Position: d.Position(), Seat: games.Spectator, View: to.view, cancelsFrom: Position(d.Match, point.step)}
	d.Log.add(len(to.view))
	d.changeTurns(d.occupied())
	d.declineDraw(games.Spectator)
	d.clearVotes()
	return nil
}

// savePointFor returns what it takes to undo the move that is being played, or a
// point with no state if it cannot be undone. Under a secret turn it cannot: the
// asking, and even who may ask, would tell who has moved.
func (d *Draft) savePointFor(in *games.Input, report *games.Report) (point savePoint) {
	if in.Kind != games.Move || report.Undo == games.UndoNever || d.Policy.Basic || d.Status.Secret != nil {
		return point
	}
	defer contain(new(error))
	if state, err := d.State.Save(make([]byte, 0, smallState)); err == nil {
		point = savePoint{in.Seat, report.Undo, d.Clock - d.Pause.lag, d.Steps, d.Steps - d.unusedSeeds, state}
	}
	return point
}

// with returns the moves that can be taken back after one more, within the limits.
func (t *takeBacks) with(point savePoint) *takeBacks {
	size := len(point.state)
	if size == 0 || size > games.MaxUndoBytes {
		return nil
	}
	var earlier []savePoint
	if t != nil {
		earlier = t.moves[max(0, len(t.moves)+1-games.MaxUndoMoves):]
	}
	for i, move := range slices.Backward(earlier) {
		if size += len(move.state); size > games.MaxUndoBytes {
			earlier = earlier[i+1:]
			break
		}
	}
	return &takeBacks{moves: slices.Concat(earlier, []savePoint{point})}
}

// Standing adds a log's next entry to the steps that have not been taken back.
// No entry drops any but the last [games.MaxUndoMoves] of them.
func Standing(steps []Step, entry Step) []Step {
	if entry.cancelsFrom == 0 {
		return append(steps, entry)
	}
	for len(steps) > 0 && steps[len(steps)-1].Position >= entry.cancelsFrom {
		steps = steps[:len(steps)-1]
	}
	return steps
}
