package tictactoe

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/gametest"
	"github.com/parlor/parlor/games/internal/playtest"
)

// play starts a match that seat 0 opens, and plays the cells in turn.
func play(t testing.TB, options string, cells ...int) *playtest.Match {
	t.Helper()
	m := playtest.Start(t, New(), options, 1, 0, 1)
	for turn, cell := range cells {
		m.Play(turn%2, `{"cell":%d}`, cell)
	}
	return m
}

func TestRandomPlay(t *testing.T) {
	gametest.Run(t, New(), `{}`, `{"turnSeconds":1}`, `{"size":4,"winLength":3,"turnSeconds":60}`, `null`, `{"size":3}`)
}

func TestRecordedMatches(t *testing.T) {
	const timed = `{"turnSeconds":30}`
	gametest.Golden(t, New(), "testdata/version1.jsonl", timed, timed, `{"size":12,"winLength":3}`, `{"size":4}`, `{}`, timed, timed, timed, timed, timed)
}

func TestOptions(t *testing.T) {
	for options, want := range map[string]string{
		`{}`:                          `{"size":3,"winLength":3,"turnSeconds":0}`,
		`{"size":25}`:                 `{"size":25,"winLength":25,"turnSeconds":0}`,
		`{"winLength":5,"size":15}`:   `{"size":15,"winLength":5,"turnSeconds":0}`,
		`{"size":4,"winLength":null}`: `{"size":4,"winLength":4,"turnSeconds":0}`,
		`{"size":26}`:                 "size must be a whole number from 3 to 25",
		`{"size":2}`:                  "size must be a whole number from 3 to 25",
		`{"winLength":0}`:             "winLength must be a whole number from 3 to 25",
		`{"winLength":4}`:             "winLength must be from 3 to the size, which is 3",
	} {
		config, err := New().Configure([]byte(options))
		if string(config.Options) != want && fmt.Sprint(err) != want {
			t.Errorf("%s: got %s, %v; want %s", options, config.Options, err, want)
		}
	}
}

func TestEndings(t *testing.T) {
	const xWins, oWins, five = `{"winners":[0],"reason":"win"}`, `{"winners":[1],"reason":"win"}`, `{"size":5,"winLength":3}`
	for name, c := range map[string]struct {
		options       string
		cells         []int
		line, outcome string
	}{
		"row":               {`{}`, []int{3, 0, 5, 1, 4}, "[3,4,5]", xWins},
		"column":            {`{}`, []int{0, 8, 1, 5, 3, 2}, "[2,5,8]", oWins},
		"diagonal":          {`{}`, []int{0, 1, 4, 2, 8}, "[0,4,8]", xWins},
		"other diagonal":    {`{}`, []int{6, 1, 4, 0, 2}, "[2,4,6]", xWins},
		"draw":              {`{}`, []int{0, 1, 2, 4, 3, 5, 7, 6, 8}, "null", `{"winners":[],"reason":"draw"}`},
		"in the last cell":  {`{}`, []int{0, 1, 2, 3, 4, 5, 7, 6, 8}, "[0,4,8]", xWins},
		"short diagonal":    {five, []int{14, 0, 18, 1, 22}, "[14,18,22]", xWins},
		"longer than asked": {five, []int{0, 20, 1, 22, 3, 24, 2}, "[0,1,2,3]", xWins},
		"no wrapped row":    {five, []int{3, 20, 4, 22, 5}, "null", "null"},
		"no wrapped slant":  {five, []int{1, 20, 5, 22, 9}, "null", "null"},
	} {
		t.Run(name, func(t *testing.T) {
			m := play(t, c.options, c.cells...)
			m.Sees(games.Spectator, `"line":`+c.line)
			m.Ended(c.outcome)
		})
	}
}

func TestOpenerPlaysX(t *testing.T) {
	m := playtest.Start(t, New(), `{}`, 1, 1, 0)
	m.Sees(0, `"marks":["O","X"]`, `"last":null`)
	m.Refuse(0, `{"cell":4}`, "not your turn")
	m.Play(1, `{"cell":4}`)
	m.Play(0, `{"cell":0}`)
	m.Sees(1, `{"size":3,"winLength":3,"board":["O",null,null,null,"X",null,null,null,null],"marks":["O","X"],"line":null,"last":0}`)
}

func TestRefusals(t *testing.T) {
	m := play(t, `{}`, 4)
	m.Refuse(1, `{"cell":4}`, "taken")
	m.Refuse(1, `{"cell":9}`, "from 0 to 8")
	m.Refuse(1, `{"cell":-1}`, "from 0 to 8")
	m.Refuse(1, `{}`, "cell is missing")
}

func TestHistory(t *testing.T) {
	for _, options := range []string{`{}`, `{"turnSeconds":5}`} {
		if got := History(play(t, options, 4, 0, 8).State); !slices.Equal(got, []int{4, 0, 8}) {
			t.Errorf("%s: got %v", options, got)
		}
	}
	if got := History(nil); got != nil {
		t.Errorf("no state: got %v", got)
	}
}

func FuzzLoad(f *testing.F) {
	m := play(f, `{"size":25,"turnSeconds":9}`, 624, 0, 128)
	saved, _ := m.Save(nil)
	for n := range len(saved) + 1 {
		f.Add(saved[:n])
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		s, err := m.Game.Load(m.Table, saved)
		if strings.Contains(fmt.Sprint(err), "panic") || err == nil && !json.Valid(s.View(0)) {
			t.Errorf("%q: %v", saved, err)
		}
	})
}
