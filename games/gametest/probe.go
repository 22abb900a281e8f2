package gametest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/parlor/parlor/games"
)

var junk = []string{
	`null`, `true`, `-1`, `0`, `0.5`, `1000000`, `1e300`, `""`, `"1"`, `"__proto__"`, `"\u0000💥"`, `[]`, `[[1]]`, `{}`, `{"x":1}`,
}

// spoil returns nonsense, or a good move with nonsense in one of its fields.
func (m *match) spoil(move json.RawMessage) json.RawMessage {
	value := json.RawMessage(pick(m.rand, junk))
	var fields map[string]json.RawMessage
	if json.Unmarshal(move, &fields) != nil || len(fields) == 0 || m.rand.IntN(4) == 0 {
		return value
	}
	fields[pick(m.rand, slices.Sorted(maps.Keys(fields)))] = value
	return marshal(fields)
}

// tryJunk plays a spoilt move and an earlier one in place of a good one. The
// game may take or refuse them, and the match goes on from s either way.
func (m *match) tryJunk(s games.State, good Input) error {
	moves := []json.RawMessage{m.spoil(good.Move)}
	if len(m.Inputs) > 0 {
		if earlier := pick(m.rand, m.Inputs); earlier.Kind == games.Move {
			moves = append(moves, earlier.Move)
		}
	}
	for _, move := range moves {
		in := good
		in.Move = move
		if err := m.try(s, in); err != nil {
			m.Inputs = append(m.Inputs, in)
			return err
		}
	}
	return nil
}

func (m *match) try(s games.State, in Input) error {
	step := len(m.Inputs) + 1
	_, err := m.apply(s, step, in)
	refusal, refused := errors.AsType[games.Illegal](err)
	if err != nil && !refused {
		return fmt.Errorf("a bad move made the game fail, where it should be refused as illegal: %w", err)
	}
	if !refused {
		return m.portraits[step-1].match(s, m.Table.Seats, "an accepted input changed the state before it")
	}
	if err := m.portraits[step-1].match(s, m.Table.Seats, "a refused move changed the state"); err != nil {
		return err
	}
	twin, err := m.scramble(s, in.Seat)
	if twin == nil {
		return err
	}
	_, err = m.apply(twin, step, in)
	if other, ok := errors.AsType[games.Illegal](err); ok && other != refusal {
		return difference("a secret shows in a refusal", string(refusal), string(other))
	}
	return nil
}

// scramble returns nil for a game that has no way to scramble.
func (m *match) scramble(s games.State, viewer int) (games.State, error) {
	scrambler, ok := s.(games.Scrambler)
	if !ok {
		return nil, nil
	}
	twin, err := scrambler.Scramble(viewer, m.rand)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("scrambling for %s: %w", nameOf(viewer), err)
	}
	return twin, nil
}

func (m *match) checkSecrets(s games.State) error {
	saved, _ := s.Save(nil) // portray has just done this
	for _, viewer := range viewers(m.Table.Seats) {
		twin, err := m.scramble(s, viewer)
		if twin == nil {
			return err
		}
		if first, then := sight(s, viewer), sight(twin, viewer); first != then {
			return difference("a secret shows to "+nameOf(viewer), first, then)
		}
		if scrambled, err := twin.Save(nil); err == nil && !slices.Equal(saved, scrambled) {
			m.report.Scrambles++
		}
	}
	return nil
}
