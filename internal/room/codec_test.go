package room

import (
	"bytes"
	"encoding/hex"
	"reflect"
	"testing"

	"github.com/parlor/parlor/games"
)

// sample sets every stored field.
func sample() *Room {
	return &Room{
		Settings: &Settings{"K7QF2M", true, REST, olderPolicy, true, []byte("hash"), PlayerID{1}, "origin", 1767225600000, [32]byte{2}},
		Rules:    &Rules{GameName: "marbles", GameVersion: "1", Options: []byte("{}"), MinPlayers: 2, MaxPlayers: 3},
		Players:  []Player{{PlayerID{3}, 2, "ada", Classic, games.Hard, 4, true, true, 5, moveIDs(nil).with("id", 1<<39)}},
		Host:     2, Seating: 6, Gone: Departure{PlayerID{7}, true},
		Version: 8, Clock: 9, Touched: 10, Due: 11, Memo: []byte("memo"),
		Match: 12, Opener: 1, Seats: 1<<63 | 6, Steps: 13, Log: Log{14, 15, 16, 17},
		Status: games.Status{Outcome: &games.Outcome{Winners: []int{2}, Reason: games.Win}},
	}
}

const format1 = "010c4b375146324d0204020868617368010000000000000000000000000000000c6f726967696e80a0d5edee6602000000000000000000000000000000000000000000000000000000000000000e6d6172626c65730231047b7d0406020300000000000000000000000000000004066164610208686172640802020a1a26df60157b238c5a0000000080040c02070000000000000000000000000000000210121416086d656d6f1802f3ffffffffffffffff011a1c1e20220202040677696e"

func TestFormat1(t *testing.T) {
	data, _ := Encode(nil, sample())
	if got := hex.EncodeToString(data); got != format1 {
		t.Errorf("the stored form has changed to %s", got)
	}
	r, saved, err := Decode(append(data, "state"...))
	if err != nil || string(saved) != "state" || !reflect.DeepEqual(r, sample()) {
		t.Errorf("got %+v, %q, %v", r, saved, err)
	}
	if version, ok := r.Players[0].moveIDs.find("id"); !ok || version != 1<<39 {
		t.Errorf("the move id gives version %d, %v", version, ok)
	}
	for n := range data {
		if _, _, err := Decode(data[:n]); err == nil {
			t.Errorf("the first %d bytes were taken for a room", n)
		}
	}
}

func FuzzDecodeRoom(f *testing.F) {
	data, _ := Encode(nil, sample())
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = DecodeStep(0, data)
		DecodeClosing(data)
		r, _, err := Decode(data)
		if err != nil {
			return
		}
		first, _ := Encode(nil, r)
		r, _, err = Decode(first)
		if second, _ := Encode(nil, r); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%x came back as %x, %v", first, second, err)
		}
	})
}
