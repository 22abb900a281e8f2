package wordgrid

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

var fixed = board(strings.Fields(`
	qu e s t i
	a  r e n o
	t  s d g s
	e  i l a p
	m  x o b y`))

// onBoard starts a match, and puts its first round on a given board.
func onBoard(t *testing.T, b board, options string, seats ...int) *playtest.Match {
	t.Helper()
	return putOnBoard(t, playtest.Start(t, New(), options, 1, seats...), b)
}

func putOnBoard(t *testing.T, m *playtest.Match, b board) *playtest.Match {
	t.Helper()
	if viewOf(t, m, games.Spectator).Phase == preRound {
		m.Timeout()
	}
	s := *games.Peek[state](m.State)
	s.Board = b
	saved, _ := json.Marshal(s)
	var err error
	if m.State, err = m.Game.Load(m.Table, append([]byte{0}, saved...)); err != nil {
		t.Fatal(err)
	}
	return m
}

func viewOf(t *testing.T, m *playtest.Match, seat int) (v view) {
	t.Helper()
	if err := json.Unmarshal(m.View(seat), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func enter(m *playtest.Match, seat int, words ...string) {
	for _, word := range words {
		m.Play(seat, `{"word":%q}`, word)
	}
}

func TestRandomPlay(t *testing.T) {
	report, err := gametest.Check(t.Context(), New(), gametest.Config{Matches: 16, Options: []json.RawMessage{
		[]byte(`{"target":20,"roundSeconds":30}`),
		[]byte(`{"players":1,"target":5}`),
		[]byte(`{"players":8,"target":3,"roundSeconds":1}`),
		[]byte(`{"players":4,"target":10,"roundSeconds":9,"preRoundSeconds":0,"postRoundSeconds":0}`),
	}})
	if err != nil || report.Scrambles == 0 {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestRecordedMatches(t *testing.T) {
	const short = `{"players":3,"target":15,"roundSeconds":5}`
	for _, g := range []games.Game{New().Info().Replaces, New()} {
		path := "testdata/version" + g.Info().Version + ".jsonl"
		gametest.Golden(t, g, path, short, `{"players":1,"target":1,"roundSeconds":1,"preRoundSeconds":0}`)
	}
}

func TestOptions(t *testing.T) {
	config, err := New().Configure([]byte(`{"players":5}`))
	want := `{"players":5,"roundSeconds":180,"preRoundSeconds":3,"postRoundSeconds":20,"target":100}`
	if string(config.Options) != want || config.MinPlayers != 1 || config.MaxPlayers != 5 {
		t.Errorf("got %s for %d to %d players, %v", config.Options, config.MinPlayers, config.MaxPlayers, err)
	}
}

func TestPhases(t *testing.T) {
	m := playtest.Start(t, New(), `{}`, 1, 0, 1)
	lasts := func(seconds int64) {
		t.Helper()
		if got := m.Status().Deadline - m.Now; got != seconds*1000 {
			t.Errorf("%s lasts %d ms, want %d s", viewOf(t, m, 0).Phase, got, seconds)
		}
	}
	m.Sees(0, `"phase":"preround","round":1,"board":null,"words":[],"counts":[0,0],"scores":[0,0]`, `"results":null,"missed":null`)
	m.Refuse(0, `{"word":"rest"}`, "only during a round")
	lasts(3)
	m.Timeout()
	m.Sees(0, `"phase":"inround","round":1,"board":["`, `"results":null,"missed":null`)
	lasts(180)
	m.Timeout()
	m.Sees(0, `"phase":"postround"`, `"results":[[],[]],"missed":["`)
	m.Refuse(0, `{"word":"rest"}`, "only during a round")
	lasts(20)
	m.Timeout()
	m.Sees(0, `"phase":"preround","round":2,"board":null`, `"results":null,"missed":null`)
}

func TestPhasesOfNoLengthAreSkipped(t *testing.T) {
	m := playtest.Start(t, New(), `{"preRoundSeconds":0,"postRoundSeconds":0}`, 1, 0, 1)
	m.Sees(0, `"phase":"inround","round":1`)
	m.Timeout()
	m.Sees(0, `"phase":"inround","round":2`)
}

func TestDone(t *testing.T) {
	m := onBoard(t, fixed, `{}`, 0, 1)
	m.Play(0, `{"done":true}`)
	m.Play(0, `{"done":true}`)
	enter(m, 0, "rest")
	m.Sees(1, `"phase":"inround"`, `"counts":[1,0]`, `"done":[true,false]`)
	m.Play(1, `{"done":true}`)
	m.Sees(1, `"phase":"postround"`, `"done":[false,false]`)
}

func TestRefusals(t *testing.T) {
	m := onBoard(t, fixed, `{}`, 0, 1)
	enter(m, 0, " \tReSt ")
	for move, why := range map[string]string{
		`{"word":"REST"}`:             "already have",
		`{"word":"red"}`:              "at least 4 letters",
		`{"word":""}`:                 "at least 4 letters",
		`{"word":"re st"}`:            "only the letters",
		`{"word":"rést"}`:             "only the letters",
		`{"word":"zebra"}`:            "cannot be traced",
		`{"word":"tent"}`:             "cannot be traced", // the t twice
		`{"word":"tiar"}`:             "cannot be traced", // over the edge
		`{"word":"qest"}`:             "cannot be traced", // half of qu
		`{"word":7}`:                  "word must be text",
		`{}`:                          "either a word",
		`{"done":false}`:              "either a word",
		`{"word":"nest","done":true}`: "either a word",
	} {
		m.Refuse(0, move, why)
	}
}

func TestWordLimit(t *testing.T) {
	m := onBoard(t, board(strings.Split("abcdefghijklmnopzrstuvwxy", "")), `{"players":1}`, 0)
	b := viewOf(t, m, 0).Board
	var words []string
	for i := 0; len(words) <= maxWords; i++ {
		if word := b[i%25] + b[i/25%25] + b[i/625%25] + b[i/15625]; b.spells(word) {
			words = append(words, word)
		}
	}
	enter(m, 0, words[:maxWords]...)
	m.Refuse(0, fmt.Sprintf(`{"word":%q}`, words[maxWords]), "only 300 words")
}

func TestScoring(t *testing.T) {
	m := onBoard(t, fixed, `{"players":3}`, 0, 1, 2)
	enter(m, 0, "rest", "quest", "questions", "tsdg")
	enter(m, 1, "rest", "quarts", "rested", "question", "quat")
	enter(m, 2, "ares", "arts", "gone")
	m.Sees(1, `"words":["rest","quarts","rested","question","quat"],"counts":[4,5,3],"scores":[0,0,0]`)
	m.Sees(games.Spectator, `"words":[]`)
	if view := string(m.View(2)); strings.Contains(view, "quest") || strings.Contains(view, "rest") {
		t.Errorf("seat 2 sees another's word: %s", view)
	}

	m.Timeout()
	v := viewOf(t, m, games.Spectator)
	want := "[[{rest 0 duplicate} {quest 2 scored} {questions 11 scored} {tsdg 0 invalid}] " +
		"[{rest 0 duplicate} {quarts 3 scored} {rested 3 scored} {question 11 scored} {quat 0 invalid}] " +
		"[{ares 1 scored} {arts 1 scored} {gone 1 scored}]] [13 17 3]"
	if got := fmt.Sprint(v.Results, v.Scores); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if len(v.Missed) != maxMissed || slices.Contains(v.Missed, "questions") || len(v.Missed[0]) < 8 {
		t.Errorf("missed: %v", v.Missed)
	}
	if got := points("resting"); got != 5 {
		t.Errorf("seven letters score %d", got)
	}
}

func TestVariantsScoreButNotInAMatchOfTheFirstVersion(t *testing.T) {
	words := []string{"cafex", "saute", "intro", "donut", "xxxxx"}
	b := board(strings.Split(strings.Join(words, ""), ""))
	for g, want := range map[games.Game]string{New(): `"scores":[7]`, New().Info().Replaces: `"scores":[0]`} {
		m := putOnBoard(t, playtest.Start(t, g, `{"players":1}`, 1, 0), b)
		enter(m, 0, "cafe", "saute", "intro", "donut")
		m.Timeout()
		m.Sees(0, want)
	}
}

// fullGrid has eight full lists and their results.
func fullGrid(t testing.TB) *playtest.Match {
	m := playtest.Start(t, New(), `{"players":8,"preRoundSeconds":0}`, 1, 0, 1, 2, 3, 4, 5, 6, 7)
	s := games.Peek[state](m.State) // nothing else holds this state
	for seat := range s.Players {
		for i := range maxWords {
			s.Players[seat].Words = append(s.Players[seat].Words, fmt.Sprintf("%025d", seat*maxWords+i))
		}
	}
	m.Timeout()
	m.Play(0, `{"done":true}`)
	return m
}

func TestSayingDoneAgainChangesNothing(t *testing.T) {
	m := fullGrid(t)
	first := m.Report().Unchanged
	m.Play(0, `{"done":true}`)
	if again := m.Report().Unchanged; first || !again {
		t.Errorf("Unchanged is %v, then %v", first, again)
	}
}

func BenchmarkDoneAgain(b *testing.B) {
	m := fullGrid(b)
	for b.Loop() {
		m.Play(0, `{"done":true}`)
	}
}

func TestEnding(t *testing.T) {
	for name, c := range map[string]struct{ first, second, phase, outcome string }{
		"short of the target": {"rest", "tsdg", "postround", `null`},
		"tied for first":      {"quest", "quart", "postround", `null`},
		"just on the target":  {"rest", "quest", "gameover", `{"winners":[1],"reason":"win","scores":[1,2]}`},
		"both past it":        {"question", "quarts", "gameover", `{"winners":[0],"reason":"win","scores":[11,3]}`},
	} {
		t.Run(name, func(t *testing.T) {
			m := onBoard(t, fixed, `{"target":2}`, 0, 1)
			enter(m, 0, c.first)
			enter(m, 1, c.second)
			m.Timeout()
			m.Sees(0, `"phase":"`+c.phase, `"results":[[{`)
			m.Ended(c.outcome)
		})
	}
}

func TestLeaving(t *testing.T) {
	m := onBoard(t, fixed, `{"players":5}`, 0, 2, 3)
	enter(m, 0, "rest")
	enter(m, 2, "rest", "question")
	m.Play(0, `{"done":true}`)
	m.Play(3, `{"done":true}`)
	m.Leave(2)
	m.Sees(0, `"phase":"postround"`, `"scores":[1,0,0,0]`, `"left":[false,true,true,false]`)
	m.Refuse(2, `{"done":true}`, "not your turn")
	m.Ended(`null`)
	m.Leave(0)
	m.Ended(`{"winners":[3],"reason":"forfeit","scores":[1,0,0,0]}`)

	alone := onBoard(t, fixed, `{}`, 0)
	alone.Leave(0)
	alone.Ended(`{"winners":[],"reason":"forfeit","scores":[0]}`)
}

func TestWhoLeftCannotWin(t *testing.T) {
	s := state{Players: []player{{Score: 50}, {Playing: true, Score: 20}, {Playing: true, Score: 10}}}
	if seat, ok := s.winner(20); seat != 1 || !ok {
		t.Errorf("got seat %d, %t", seat, ok)
	}
}
