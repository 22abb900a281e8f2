package games

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

type binaryState interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// goneFollows is a bit of the first byte of a saved state.
const goneFollows = 0x80

// Save writes the forfeited byte, then gone as a varint if any seat has left,
// then the state of the rules.
func (s *typedState[O, S, M, V]) Save(dst []byte) (_ []byte, err error) {
	defer catch(&err)
	if s.gone == 0 {
		dst = append(dst, s.forfeited)
	} else {
		dst = binary.AppendUvarint(append(dst, s.forfeited|goneFollows), s.gone)
	}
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
	first, saved := saved[0], saved[1:]
	if first&goneFollows != 0 {
		gone, n := binary.Uvarint(saved)
		if n <= 0 {
			return errors.New("the seats that have left are damaged")
		}
		s.gone, saved = gone, saved[n:]
	}
	s.forfeited = first &^ goneFollows
	if s.forfeited != 0 && !slices.Contains(s.match.seats, int(s.forfeited)-1) {
		return fmt.Errorf("seat %d is not in the match", s.forfeited-1)
	}
	if data, ok := any(&s.data).(binaryState); ok {
		return data.UnmarshalBinary(bytes.Clone(saved))
	}
	return json.Unmarshal(saved, &s.data)
}
