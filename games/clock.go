package games

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/parlor/parlor/internal/jsonappend"
	"github.com/parlor/parlor/internal/jsonscan"
)

const clockOption = "turnSeconds"

var clockShape = &shape{
	Type: "integer", Title: "Seconds per turn", Description: "Running out of time loses. 0 is no clock.",
	Default: []byte("0"), Minimum: new(0.0), Maximum: new(86400.0),
}

// Clocked gives a game the option turnSeconds, which g itself never sees.
//
// Each active seat has its own clock, which starts when the seat becomes
// active and again with each of its own moves. The first to run out lose, and
// everyone else still in the match wins. A deadline of g's own that falls no
// later comes first. With turnSeconds 0 the states are g's own, at no cost.
func Clocked(g Game) Game {
	if g.Info().Clocked {
		return g
	}
	c := &clockedGame{inner: g, info: *g.Info()}
	c.info.Clocked = true

	schema, err := optionsObject(c.info.Options)
	if err != nil {
		return c // Configure still takes the option; g's schema is not ours to mend
	}
	schema, properties := cutMember(schema, "properties")
	schema, _ = cutMember(schema, "type")
	clock, _ := json.Marshal(clockShape) // fixed, and tested
	properties, _ = cutMember(properties, clockOption)
	schema = addMember(schema, "type", []byte(`"object"`))
	c.info.Options = addMember(schema, "properties", addMember(properties, clockOption, clock))
	return c
}

// cutMember takes a member out of a JSON object, keeping the rest in order.
func cutMember(object []byte, name string) (rest, value []byte) {
	rest = []byte("{}")
	for key, v := range jsonscan.Members(object) {
		if string(key) == name {
			value = v
		} else {
			rest = addMember(rest, string(key), v)
		}
	}
	return rest, value
}

// addMember appends to an object that came from cutMember or addMember.
func addMember(object []byte, name string, value []byte) []byte {
	object = object[:len(object)-1]
	if len(object) > 1 {
		object = append(object, ',')
	}
	object = append(jsonappend.Text(object, name), ':')
	return append(append(object, value...), '}')
}

// splitClock parts turnSeconds from the options of the game itself.
func splitClock(options []byte) (rest []byte, seconds int64, err error) {
	if options, err = optionsObject(options); err != nil {
		return nil, 0, err
	}
	rest, value := cutMember(options, clockOption)
	if value != nil && !jsonscan.IsNull(value) {
		err = clockShape.decode(value, reflect.ValueOf(&seconds).Elem(), clockOption)
	}
	return rest, seconds, err
}

type clockedGame struct {
	inner  Game
	info   Info
	recent recent[clockOptions]
}

type clockOptions struct {
	rest    []byte
	seconds int64
}

// split is splitClock for options that Configure has passed.
func (g *clockedGame) split(options []byte) (rest []byte, seconds int64, err error) {
	parts, err := g.recent.parse(options, func(text []byte) (o clockOptions, err error) {
		o.rest, o.seconds, err = splitClock(text)
		return o, err
	})
	return parts.rest, parts.seconds, err
}

func (g *clockedGame) Info() *Info { return &g.info }

func (g *clockedGame) Configure(options json.RawMessage) (Config, error) {
	options, seconds, err := splitClock(options)
	if err != nil {
		return Config{}, err
	}
	config, err := g.inner.Configure(options)
	if e, ok := errors.AsType[*unknownError](err); ok && e.name == optionsName {
		e.object.Properties = slices.Concat(e.object.Properties, fields{{name: clockOption}})
	}
	if err != nil {
		return Config{}, err
	}
	options, _ = cutMember(config.Options, clockOption)
	config.Options = addMember(options, clockOption, fmt.Append(nil, seconds))
	return config, nil
}

func (g *clockedGame) Start(table Table, ctx Context) (State, error) {
	options, seconds, err := g.split(table.Options)
	if err != nil {
		return nil, err
	}
	table.Options = options
	inner, err := g.inner.Start(table, ctx)
	if err != nil || seconds == 0 {
		return inner, err
	}
	s := &clockedState{State: inner, seats: slices.Clone(table.Seats), limit: seconds * 1000}
	for range inner.Status().Active {
		s.due = append(s.due, ctx.Now+s.limit)
	}
	return s.seal(), nil
}

func (g *clockedGame) Load(table Table, saved []byte) (State, error) {
	options, seconds, err := g.split(table.Options)
	if err != nil {
		return nil, err
	}
	if table.Options = options; seconds == 0 {
		return g.inner.Load(table, saved)
	}
	s := &clockedState{seats: slices.Clone(table.Seats), limit: seconds * 1000}
	if saved, err = s.loadClocks(saved); err != nil {
		return nil, fmt.Errorf("loading the clocks of %s: %w", g.info.Name, err)
	}
	if s.State, err = g.inner.Load(table, saved); err != nil {
		return nil, err
	}
	if len(s.due) != len(s.State.Status().Active) {
		return nil, fmt.Errorf("the clocks of %s do not match its active seats", g.info.Name)
	}
	return s.seal(), nil
}

func (g *clockedGame) Think(ctx context.Context, turn Turn) (Thought, error) {
	thinker, ok := g.inner.(Thinker)
	if !ok {
		return Thought{}, errNoBot
	}
	turn.Options, _ = cutMember(turn.Options, clockOption)
	return thinker.Think(ctx, turn)
}

// clockedState is a state with running clocks. In its masks, bit n is seat n.
type clockedState struct {
	State
	seats  []int
	limit  int64   // milliseconds for a turn
	due    []int64 // when each of the inner state's active seats runs out
	gone   uint64  // who has left
	late   uint64  // who ran out, and so ended the match
	status Status
}

func (s *clockedState) seal() *clockedState {
	s.status = s.State.Status()
	switch {
	case s.late != 0:
		s.status = Status{Outcome: &Outcome{Winners: without(s.seats, s.gone|s.late), Reason: TimedOut}}
	case s.status.Outcome == nil && len(s.due) > 0:
		if first := slices.Min(s.due); s.status.Deadline == 0 || first < s.status.Deadline {
			s.status.Deadline = first
		}
	}
	return s
}

func (s *clockedState) Status() Status { return s.status }

func (s *clockedState) Moves(seat int) []json.RawMessage {
	if s.late != 0 {
		return nil
	}
	return s.State.Moves(seat)
}

func (s *clockedState) Apply(in Input, ctx Context) (_ State, err error) {
	if s.late != 0 {
		return nil, errOver
	}
	next, before := *s, s.State.Status()
	if in.Kind == Timeout && s.status.Deadline != before.Deadline {
		if ctx.Now < s.status.Deadline {
			return nil, errEarly
		}
		for i, seat := range before.Active {
			if s.due[i] == s.status.Deadline {
				next.late |= 1 << seat
			}
		}
		return next.seal(), nil
	}

	if next.State, err = s.State.Apply(in, ctx); err != nil {
		return nil, err
	}
	if in.Kind == Leave {
		next.gone |= 1 << in.Seat
	}
	active := next.State.Status().Active
	next.due = make([]int64, len(active))
	for i, seat := range active {
		next.due[i] = ctx.Now + s.limit
		moved := in.Kind == Move && in.Seat == seat
		if was := slices.Index(before.Active, seat); was >= 0 && !moved {
			next.due[i] = s.due[was]
		}
	}
	return next.seal(), nil
}

func (s *clockedState) Scramble(viewer int, r *rand.Rand) (_ State, err error) {
	scrambler, ok := s.State.(Scrambler)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	next := *s
	if next.State, err = scrambler.Scramble(viewer, r); err != nil {
		return nil, err
	}
	return next.seal(), nil
}

// Save writes gone, late, the number of clocks and each clock as varints, then
// the inner state.
func (s *clockedState) Save(dst []byte) ([]byte, error) {
	dst = binary.AppendUvarint(dst, s.gone)
	dst = binary.AppendUvarint(dst, s.late)
	dst = binary.AppendUvarint(dst, uint64(len(s.due)))
	for _, due := range s.due {
		dst = binary.AppendUvarint(dst, uint64(due))
	}
	return s.State.Save(dst)
}

func (s *clockedState) loadClocks(saved []byte) (rest []byte, err error) {
	r := bytes.NewBuffer(saved)
	read := func() (n uint64) {
		if err == nil {
			n, err = binary.ReadUvarint(r)
		}
		return n
	}
	s.gone, s.late = read(), read()
	for n := read(); n > 0 && err == nil; n-- {
		s.due = append(s.due, int64(read()))
	}
	if err == nil && len(s.due) > 0 && slices.Min(s.due) <= 0 {
		err = errors.New("a clock has no time") // it would never run out
	}
	return r.Bytes(), err
}
