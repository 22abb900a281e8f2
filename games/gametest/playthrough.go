package gametest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parlor/parlor/games"
)

// A Playthrough is all that it takes to repeat a match.
type Playthrough struct {
	Seed   uint64
	Table  games.Table
	Inputs []Input
}

// An Input is one step of a [Playthrough].
type Input struct {
	games.Input
	At int64 // milliseconds after the start
}

func (in Input) String() string {
	switch in.Kind {
	case games.Timeout:
		return fmt.Sprintf("at %d ms time runs out", in.At)
	case games.Leave:
		return fmt.Sprintf("at %d ms seat %d leaves", in.At, in.Seat)
	default:
		return fmt.Sprintf("at %d ms seat %d plays %s", in.At, in.Seat, in.Move)
	}
}

func (p Playthrough) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "seed %d, options %s, seats %v, opener %d", p.Seed, p.Table.Options, p.Table.Seats, p.Table.Opener)
	for i, in := range p.Inputs {
		fmt.Fprintf(&b, "\n%4d. %v", i+1, in)
	}
	return b.String()
}

// Replay returns the first state, and the one after each input until an error.
func (p Playthrough) Replay(g games.Game) ([]games.State, error) {
	s, err := g.Start(p.Table, p.context(0, 0))
	if err != nil {
		return nil, fmt.Errorf("setting up: %w", err)
	}
	states := []games.State{s}
	for i, in := range p.Inputs {
		if s, err = p.apply(s, i+1, in); err != nil {
			return states, fmt.Errorf("input %d (%v): %w", i+1, in, err)
		}
		states = append(states, s)
	}
	return states, nil
}

// epoch is when every match starts: 2026-01-01.
const epoch = 1_767_225_600_000

func (p Playthrough) context(step int, at int64) games.Context {
	return games.Context{Now: epoch + at, Seed: sha256.Sum256(fmt.Appendf(nil, "%d/%d", p.Seed, step))}
}

// apply wipes the move afterwards, as a server reusing its buffer would.
func (p Playthrough) apply(s games.State, step int, in Input) (games.State, error) {
	in.Move = bytes.Clone(in.Move)
	defer clear(in.Move)
	return s.Apply(in.Input, p.context(step, in.At))
}

// A portrait is a copy of all that can be asked of a state, a line for each answer.
type portrait []string

func portray(s games.State, seats []int) (portrait, error) {
	const prefix = "prefix"
	saved, err := s.Save([]byte(prefix))
	if err != nil {
		return nil, fmt.Errorf("saving: %w", err)
	}
	saved, ok := bytes.CutPrefix(saved, []byte(prefix))
	if !ok {
		return nil, fmt.Errorf("saving overwrote the bytes it should append to, with %q", saved)
	}
	status := s.Status()
	p := portrait{
		fmt.Sprintf("active %v, deadline %d, outcome %s", status.Active, status.Deadline, marshal(status.Outcome)),
		fmt.Sprintf("saved %#q", saved),
	}
	for _, viewer := range viewers(seats) {
		if view := s.View(viewer); !json.Valid(view) {
			return nil, fmt.Errorf("the view of %s is not JSON: %q", nameOf(viewer), view)
		}
		p = append(p, sight(s, viewer))
	}
	return p, nil
}

// sight is all that a viewer is sent.
func sight(s games.State, viewer int) string {
	text := fmt.Appendf(nil, "%s sees %s", nameOf(viewer), s.View(viewer))
	if viewer != games.Spectator {
		for i, move := range s.Moves(viewer) {
			if i == 0 {
				text = append(text, " and may play"...)
			}
			text = append(append(text, ' '), move...)
		}
	}
	return string(text)
}

// match returns an error that shows the first difference between p and s.
func (p portrait) match(s games.State, seats []int, otherwise string) error {
	q, err := portray(s, seats)
	if err != nil {
		return fmt.Errorf("%s: %w", otherwise, err)
	}
	for i := range p {
		if p[i] != q[i] {
			return difference(otherwise, p[i], q[i])
		}
	}
	return nil
}

func difference(what, first, then string) error {
	return fmt.Errorf("%s\n  first: %s\n  then:  %s", what, first, then)
}

func viewers(seats []int) []int { return append([]int{games.Spectator}, seats...) }

func nameOf(viewer int) string {
	if viewer == games.Spectator {
		return "a spectator"
	}
	return fmt.Sprint("seat ", viewer)
}
