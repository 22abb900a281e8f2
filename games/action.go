package games

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/parlor/parlor/internal/jsonscan"
)

// ActionRules is one of the Actions of [Rules] with the options O and the state
// S. Its data D is a struct, checked as a move is; struct{} for none.
type ActionRules[O, S, D any] struct {
	Name string
	// Do takes the action for any seat in the match, on a private copy of the
	// state. An [Illegal] error refuses it.
	Do func(s *S, seat int, data D, step *Step[O]) error

	// The rest is optional.

	// Redact returns what a replay shows of the data, which is otherwise nothing.
	Redact func(data D, seat int) any
	// Samples suggests data for package gametest to try. Do may refuse them.
	Samples func(s *S, seat int) []D
}

// AnyAction is an [ActionRules] with any type of data.
type AnyAction[O, S any] interface {
	compile() (action[O, S], error)
}

// An action is an [ActionRules] whose data is JSON.
type action[O, S any] struct {
	name    string
	do      func(s *S, in Input, step *Step[O]) error
	samples func(s *S, seat int) []json.RawMessage
}

func (r ActionRules[O, S, D]) compile() (action[O, S], error) { //nolint:unused // compileActions calls it
	if r.Name == "" || r.Do == nil {
		return action[O, S]{}, errors.New("it needs a Name and Do")
	}
	shape, err := objectShape(reflect.TypeFor[D](), "field")
	do := func(s *S, in Input, step *Step[O]) error {
		text := in.Move
		if len(text) == 0 || jsonscan.IsNull(text) {
			text = []byte("{}")
		}
		var data D
		if err := shape.decode(text, reflect.ValueOf(&data).Elem(), "the data"); err != nil {
			return Illegal(err.Error())
		}
		if err := r.Do(s, in.Seat, data, step); err != nil {
			return err
		}
		if r.Redact != nil && len(in.Move) > 0 {
			step.show(r.Redact(data, in.Seat))
		}
		return nil
	}
	samples := func(s *S, seat int) (list []json.RawMessage) {
		if r.Samples != nil {
			for _, data := range r.Samples(s, seat) {
				list = append(list, mustMarshal(data))
			}
		}
		return list
	}
	return action[O, S]{r.Name, do, samples}, err
}

func (g *typedGame[O, S, M, V]) compileActions() error {
	for i, rules := range g.rules.Actions {
		action, err := rules.compile()
		if err == nil && slices.Contains(g.info.Actions, action.name) {
			err = fmt.Errorf("the name %q is taken", action.name)
		}
		if err != nil {
			return fmt.Errorf("action %d: %w", i, err)
		}
		g.actions = append(g.actions, action)
		g.info.Actions = append(g.info.Actions, action.name)
	}
	return nil
}

func (s *typedState[O, S, M, V]) Samples(seat int) (inputs []Input, err error) {
	defer catch(&err)
	for _, action := range s.match.game.actions {
		for _, data := range action.samples(&s.data, seat) {
			inputs = append(inputs, Input{Kind: Action, Seat: seat, Action: action.name, Move: data})
		}
	}
	return inputs, nil
}
