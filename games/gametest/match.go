package gametest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/internal/pace"
)

// A match is one random match and the checks along it.
type match struct {
	Playthrough
	game   games.Game
	report *Report
	rand   *rand.Rand
	// trouble is the chance, at each step, of a timeout and of a departure. Half
	// the matches have none, so that they reach the end by play.
	trouble float64

	now       int64 // since the start
	present   []int
	states    []games.State
	portraits []portrait
}

func newMatch(g games.Game, config games.Config, seed uint64, report *Report) *match {
	r := rand.New(rand.NewPCG(seed, 0))
	seats := r.Perm(config.MaxPlayers)[:config.MinPlayers+r.IntN(config.MaxPlayers-config.MinPlayers+1)]
	table := games.Table{Options: config.Options, Seats: slices.Sorted(slices.Values(seats)), Opener: seats[0]}
	return &match{
		Playthrough: Playthrough{Seed: seed, Table: table},
		game:        g, report: report, rand: r,
		trouble: pick(r, []float64{0, 0, 0.02, 0.15}),
		present: slices.Clone(table.Seats),
	}
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (m *match) play(ctx context.Context, maxSteps int) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the game panicked: %v", p)
		}
	}()
	s, err := m.game.Start(m.Table, m.context(0, 0))
	if err != nil {
		return fmt.Errorf("setting up: %w", err)
	}
	if err := m.arrive(s); err != nil {
		return err
	}
	for s.Status().Outcome == nil && len(m.present) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(m.Inputs) == maxSteps {
			return fmt.Errorf("the match has not ended after %d inputs", maxSteps)
		}
		in, err := m.choose(ctx, s)
		if err != nil {
			return err
		}
		if s, err = m.step(s, in); err != nil {
			return err
		}
	}
	return m.checkHistory()
}

// choose returns the next input, as a server might give it.
func (m *match) choose(ctx context.Context, s games.State) (Input, error) {
	status := s.Status()
	timeout := Input{games.Input{Kind: games.Timeout}, max(m.now, status.Deadline-epoch) + m.rand.Int64N(3)}
	leave := Input{games.Input{Kind: games.Leave, Seat: pick(m.rand, m.present)}, m.now}
	timed := status.Deadline != 0
	switch {
	case timed && (epoch+m.now >= status.Deadline || m.rand.Float64() < m.trouble):
		return timeout, nil
	case m.rand.Float64() < m.trouble:
		return leave, nil
	}
	for _, i := range m.rand.Perm(len(status.Active)) {
		seat := status.Active[i]
		thought, err := m.think(ctx, s, seat)
		if err != nil {
			return Input{}, fmt.Errorf("the bot in seat %d failed: %w", seat, err)
		}
		if thought.Move == nil {
			continue
		}
		at := m.now + thought.Pause.Milliseconds()/int64(len(status.Active))
		if timed && epoch+at >= status.Deadline {
			return timeout, nil
		}
		return Input{games.Input{Seat: seat, Move: thought.Move}, at}, nil
	}
	switch {
	case timed:
		return timeout, nil
	case m.report.Moves > 0 || m.game.Info().Bots:
		return Input{}, fmt.Errorf("the match is stuck: seats %v are active but have no move, and there is no deadline", status.Active)
	}
	return leave, nil // the game offers no way to play it
}

// think takes a listed move if there is one, but now and then asks the bot.
func (m *match) think(ctx context.Context, s games.State, seat int) (games.Thought, error) {
	turn := games.Turn{
		Seat: seat, Options: m.Table.Options, View: s.View(seat), Moves: s.Moves(seat),
		Level: pick(m.rand, []games.Level{games.Easy, games.Medium, games.Hard}),
		Rand:  rand.New(rand.NewPCG(m.rand.Uint64(), 0)),
	}
	if deadline := s.Status().Deadline; deadline != 0 {
		turn.Left = time.Duration(deadline-epoch-m.now) * time.Millisecond
	}
	thinker, ok := m.game.(games.Thinker)
	if !ok || !m.game.Info().Bots || len(turn.Moves) > 0 && m.rand.IntN(10) > 0 {
		move, pause := pace.Pick(turn.Moves, turn.Rand, turn.Left)
		return games.Thought{Move: move, Pause: pause}, nil
	}
	if !m.game.Info().OfferMoves {
		turn.Moves = nil
	}
	return thinker.Think(ctx, turn)
}

// step applies an input, and again to the same state, and to a reloaded one.
func (m *match) step(s games.State, in Input) (games.State, error) {
	if in.Kind == games.Move {
		if err := m.tryJunk(s, in); err != nil {
			return nil, err
		}
	}
	before := m.portraits[len(m.Inputs)]
	loaded, err := m.reload(s, before)
	if err != nil {
		return nil, err
	}

	m.Inputs, m.now = append(m.Inputs, in), in.At
	next, err := m.apply(s, len(m.Inputs), in)
	if err != nil {
		return nil, fmt.Errorf("an input that should be accepted was not: %w", err)
	}
	if err := before.match(s, m.Table.Seats, "an accepted input changed the state before it"); err != nil {
		return nil, err
	}
	switch in.Kind {
	case games.Move:
		m.report.Moves++
	case games.Leave:
		m.present = slices.DeleteFunc(m.present, func(seat int) bool { return seat == in.Seat })
	case games.Timeout:
	}
	if err := m.arrive(next); err != nil {
		return nil, err
	}
	if err := m.repeat(s, in, "the same input gave a different result"); err != nil {
		return nil, err
	}
	return next, m.repeat(loaded, in, "after saving and loading, the same input gave a different result")
}

func (m *match) repeat(s games.State, in Input, otherwise string) error {
	next, err := m.apply(s, len(m.Inputs), in)
	if err != nil {
		return fmt.Errorf("%s: %w", otherwise, err)
	}
	return m.portraits[len(m.Inputs)].match(next, m.Table.Seats, otherwise)
}

func (m *match) reload(s games.State, want portrait) (games.State, error) {
	saved, err := s.Save(nil)
	if err != nil {
		return nil, fmt.Errorf("saving: %w", err)
	}
	loaded, err := m.game.Load(m.Table, saved)
	if err != nil {
		return nil, fmt.Errorf("loading: %w", err)
	}
	return loaded, want.match(loaded, m.Table.Seats, "saving and loading changed the state")
}

// arrive records a new state and checks it by itself.
func (m *match) arrive(s games.State) error {
	p, err := portray(s, m.Table.Seats)
	if err != nil {
		return err
	}
	m.states, m.portraits = append(m.states, s), append(m.portraits, p)
	if err := m.checkStatus(s.Status()); err != nil {
		return err
	}
	return m.checkSecrets(s)
}

func (m *match) checkStatus(status games.Status) error {
	stranger := func(seats []int) func(int) bool {
		return func(seat int) bool { return !slices.Contains(seats, seat) }
	}
	switch outcome, active := status.Outcome, status.Active; {
	case outcome != nil && outcome.Winners == nil:
		return errors.New("the winners are nil, not a list")
	case outcome != nil && slices.ContainsFunc(outcome.Winners, stranger(m.Table.Seats)):
		return fmt.Errorf("the winners %v are not all among the seats", outcome.Winners)
	case outcome != nil && outcome.Reason == "":
		return errors.New("the outcome has no reason")
	case outcome != nil:
		return nil
	case slices.ContainsFunc(active, stranger(m.present)):
		return fmt.Errorf("seats %v are active, but only %v are in the match", active, m.present)
	case !slices.IsSorted(active) || len(slices.Compact(slices.Clone(active))) < len(active):
		return fmt.Errorf("the active seats %v are not in ascending order", active)
	case len(active) == 0 && status.Deadline == 0:
		return errors.New("the match is stuck: it has no active seat, no deadline and no outcome")
	}
	return nil
}

// checkHistory looks back over the whole match, and plays it again.
func (m *match) checkHistory() error {
	last := len(m.Inputs)
	if _, err := m.reload(m.states[last], m.portraits[last]); err != nil {
		return err
	}
	again, err := m.Replay(m.game)
	if err != nil {
		return fmt.Errorf("the same inputs gave a different match: %w", err)
	}
	for i, p := range m.portraits {
		if err := p.match(m.states[i], m.Table.Seats, fmt.Sprintf("the state after %d inputs changed later", i)); err != nil {
			return err
		}
		if err := p.match(again[i], m.Table.Seats, fmt.Sprintf("the same inputs gave a different match, after %d of them", i)); err != nil {
			return err
		}
	}
	return nil
}
