package games

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
)

// A Scrambler is a [State] with secrets, which package gametest can check.
type Scrambler interface {
	// Scramble returns a state that differs at random in all that viewer must
	// not know, and in nothing else. It returns [errors.ErrUnsupported] if the
	// game turns out to have no way to do that.
	Scramble(viewer int, r *rand.Rand) (State, error)
}

// Peek returns the typed state behind s, secrets and all, or nil if s does not
// come from [Rules] with that state type. The caller must not change it.
func Peek[S any](s State) *S {
	switch s := s.(type) {
	case *clockedState:
		return Peek[S](s.State)
	case interface{ peek() *S }:
		return s.peek()
	}
	return nil
}

// match is what all the states of one match share.
type match[O, S, M, V any] struct {
	game    *typedGame[O, S, M, V]
	options O
	seats   []int
	opener  int
}

func (m *match[O, S, M, V]) step(ctx Context) Step[O] {
	return Step[O]{Options: m.options, Seats: m.seats, Opener: m.opener, Now: ctx.Now, seed: ctx.Seed}
}

// scratch holds what a step would otherwise allocate and drop at once.
type scratch[O, M any] struct {
	step Step[O]
	move M
}

// typedState is a state of [Rules]. It is changed only between fork and seal.
type typedState[O, S, M, V any] struct {
	match     *match[O, S, M, V]
	data      S
	forfeited byte // 1 + the seat whose leaving ended the match, or 0

	status    Status
	spectator json.RawMessage
	views     []json.RawMessage // in the order of match.seats; nil without secrets
}

func (s *typedState[O, S, M, V]) peek() *S { return &s.data } //nolint:unused // Peek calls it

func (s *typedState[O, S, M, V]) Status() Status { return s.status }

func (s *typedState[O, S, M, V]) View(seat int) json.RawMessage {
	if s.views != nil {
		if i := slices.Index(s.match.seats, seat); i >= 0 {
			return s.views[i]
		}
	}
	return s.spectator
}

func (s *typedState[O, S, M, V]) Apply(in Input, ctx Context) (_ State, err error) {
	defer catch(&err)
	if err := s.admit(in, ctx); err != nil {
		return nil, err
	}
	g := s.match.game
	tmp := g.scratch.Get().(*scratch[O, M])
	defer g.scratch.Put(tmp)
	*tmp = scratch[O, M]{step: s.match.step(ctx)}

	next := s.fork()
	switch {
	case in.Kind == Move:
		if err := g.move.decode(in.Move, reflect.ValueOf(&tmp.move).Elem(), "a move"); err != nil {
			return nil, Illegal(err.Error())
		}
		if err := g.rules.Move(&next.data, in.Seat, tmp.move, &tmp.step); err != nil {
			return nil, err
		}
	case in.Kind == Timeout:
		g.rules.Timeout(&next.data, &tmp.step)
	case g.rules.Leave != nil:
		g.rules.Leave(&next.data, in.Seat, &tmp.step)
	default:
		next.forfeited = byte(in.Seat + 1)
	}
	return next.seal()
}

const (
	errOver  = Illegal("The match is over")
	errEarly = Illegal("Time is not up")
)

// admit holds the caller to its side of the contract, so that rules need not.
func (s *typedState[O, S, M, V]) admit(in Input, ctx Context) error {
	switch {
	case s.status.Outcome != nil:
		return errOver
	case in.Kind == Move && !slices.Contains(s.status.Active, in.Seat):
		return Illegal("It is not your turn")
	case in.Kind == Timeout && (s.status.Deadline == 0 || ctx.Now < s.status.Deadline):
		return errEarly
	case in.Kind == Leave && !slices.Contains(s.match.seats, in.Seat):
		return Illegal("That seat is not in the match")
	}
	return nil
}

func (s *typedState[O, S, M, V]) fork() *typedState[O, S, M, V] {
	next := &typedState[O, S, M, V]{match: s.match, data: s.data, forfeited: s.forfeited}
	if unshare := s.match.game.unshare; unshare != nil {
		unshare(reflect.ValueOf(&next.data).Elem())
	}
	return next
}

// seal works out the status and the views. The server asks for them after
// every step anyway, and here a fault in them can still fail that step.
func (s *typedState[O, S, M, V]) seal() (_ State, err error) {
	s.status = s.judge()
	if s.spectator, err = s.render(Spectator); err != nil {
		return nil, err
	}
	if s.match.game.rules.NoSecrets {
		return s, nil
	}
	s.views = make([]json.RawMessage, len(s.match.seats))
	for i, seat := range s.match.seats {
		if s.views[i], err = s.render(seat); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *typedState[O, S, M, V]) judge() Status {
	rules := &s.match.game.rules
	if s.forfeited != 0 {
		return Status{Outcome: &Outcome{Winners: without(s.match.seats, 1<<(s.forfeited-1)), Reason: Forfeit}}
	}
	if outcome := rules.Outcome(&s.data); outcome != nil {
		if outcome.Winners == nil {
			outcome = &Outcome{Winners: []int{}, Reason: outcome.Reason}
		}
		return Status{Outcome: outcome}
	}
	status := Status{Active: rules.Active(&s.data)}
	if rules.Deadline != nil {
		status.Deadline = rules.Deadline(&s.data)
	}
	return status
}

// with returns ascending seats with one more, unless it is among them.
func with(seats []int, seat int) []int {
	i, found := slices.BinarySearch(seats, seat)
	if found {
		return seats
	}
	return slices.Insert(slices.Clone(seats), i, seat)
}

// without returns the seats whose bits are not set in mask, and never nil.
func without(seats []int, mask uint64) []int {
	rest := make([]int, 0, len(seats))
	for _, seat := range seats {
		if mask&(1<<seat) == 0 {
			rest = append(rest, seat)
		}
	}
	return rest
}

func (s *typedState[O, S, M, V]) render(seat int) (json.RawMessage, error) {
	rules := &s.match.game.rules
	view := rules.View(&s.data, seat)
	if rules.AppendView != nil {
		return rules.AppendView(view, nil), nil
	}
	return json.Marshal(view)
}

// Moves lists nothing if the rules panic. A bot that then tries reports why.
func (s *typedState[O, S, M, V]) Moves(seat int) []json.RawMessage {
	g := s.match.game
	if g.rules.Moves == nil || !slices.Contains(s.status.Active, seat) {
		return nil
	}
	moves, _ := g.listMoves(s.View(seat), seat)
	return moves
}

func (s *typedState[O, S, M, V]) Scramble(viewer int, r *rand.Rand) (_ State, err error) {
	defer catch(&err)
	scramble := s.match.game.rules.Scramble
	if scramble == nil {
		return nil, errors.ErrUnsupported
	}
	next := s.fork()
	scramble(&next.data, viewer, r)
	return next.seal()
}

type binaryState interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// Save writes the forfeited byte, then the state of the rules.
func (s *typedState[O, S, M, V]) Save(dst []byte) (_ []byte, err error) {
	defer catch(&err)
	dst = append(dst, s.forfeited)
	if data, ok := any(&s.data).(binaryState); ok {
		return data.AppendBinary(dst)
	}
	text, err := json.Marshal(&s.data)
	return append(dst, text...), err
}

func (s *typedState[O, S, M, V]) load(saved []byte) error {
	if len(saved) == 0 {
		return errors.New("it is empty")
	}
	if s.forfeited = saved[0]; s.forfeited != 0 && !slices.Contains(s.match.seats, int(s.forfeited)-1) {
		return fmt.Errorf("seat %d is not in the match", s.forfeited-1)
	}
	if data, ok := any(&s.data).(binaryState); ok {
		return data.UnmarshalBinary(bytes.Clone(saved[1:]))
	}
	return json.Unmarshal(saved[1:], &s.data)
}
