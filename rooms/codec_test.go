package rooms

import (
	"bytes"
	"encoding/hex"
	"reflect"
	"testing"

	"github.com/parlor/parlor/games"
)

// sample sets every stored field.
func sample() *room {
	return &room{
		charter: &charter{"K7QF2M", true, REST, true, []byte("hash"), PlayerID{1}, "origin", 1767225600000, [32]byte{2}},
		terms:   &terms{name: "marbles", rules: "1", options: []byte("{}"), least: 2, most: 3},
		players: []player{{PlayerID{3}, 2, "ada", Classic, games.Hard, 4, true, true, 5, moveIDs(nil).with("id", 1<<39)}},
		host:    2, roster: 6, gone: departure{PlayerID{7}, true},
		version: 8, clock: 9, touched: 10, due: 11, memo: []byte("memo"),
		match: 12, opener: 1, seats: 1<<63 | 6, steps: 13, history: history{14, 15, 16, 17},
		status: games.Status{Outcome: &games.Outcome{Winners: []int{2}, Reason: games.Win}},
	}
}

const format1 = "010c4b375146324d0204020868617368010000000000000000000000000000000c6f726967696e80a0d5edee6602000000000000000000000000000000000000000000000000000000000000000e6d6172626c65730231047b7d0406020300000000000000000000000000000004066164610208686172640802020a1a26df60157b238c5a0000000080040c02070000000000000000000000000000000210121416086d656d6f1802f3ffffffffffffffff011a1c1e20220202040677696e"

func TestFormat1(t *testing.T) {
	data, _ := appendRoom(nil, sample())
	if got := hex.EncodeToString(data); got != format1 {
		t.Errorf("the stored form has changed to %s", got)
	}
	r, saved, err := decodeRoom(append(data, "state"...))
	if err != nil || string(saved) != "state" || !reflect.DeepEqual(r, sample()) {
		t.Errorf("got %+v, %q, %v", r, saved, err)
	}
	if version, ok := r.players[0].moveIDs.find("id"); !ok || version != 1<<39 {
		t.Errorf("the move id gives version %d, %v", version, ok)
	}
	for n := range data {
		if _, _, err := decodeRoom(data[:n]); err == nil {
			t.Errorf("the first %d bytes were taken for a room", n)
		}
	}
}

func FuzzDecodeRoom(f *testing.F) {
	data, _ := appendRoom(nil, sample())
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decodeStep(Entry{Data: data})
		decodeClosing(data)
		r, _, err := decodeRoom(data)
		if err != nil {
			return
		}
		first, _ := appendRoom(nil, r)
		r, _, err = decodeRoom(first)
		if second, _ := appendRoom(nil, r); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%x came back as %x, %v", first, second, err)
		}
	})
}
