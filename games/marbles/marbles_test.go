package marbles

import (
	"math"
	"testing"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/gametest"
	"github.com/parlor/parlor/games/internal/playtest"
)

func playRound(m *playtest.Match, hider, hide, bet int, guess string) {
	m.Play(hider, `{"hide":%d}`, hide)
	m.Play(1-hider, `{"bet":%d}`, bet)
	m.Play(1-hider, `{"guess":%q}`, guess)
}

func TestRandomPlay(t *testing.T) {
	if report := gametest.Run(t, New(), `{}`, `{"marbles":1}`, `{"marbles":100}`, `{"turnSeconds":5}`); report.Scrambles == 0 {
		t.Error("no secret was checked")
	}
}

func TestRecordedMatches(t *testing.T) {
	for _, g := range []games.Game{New().Info().Replaces, New()} {
		gametest.Golden(t, g, "testdata/version"+g.Info().Version+".jsonl", `{}`, `{"turnSeconds":30}`, `{"marbles":1}`)
	}
}

func TestTheClockWaitsForTheReveal(t *testing.T) {
	m := playtest.Start(t, New(), `{"turnSeconds":5}`, 1, 0, 1)
	playRound(m, 0, 4, 5, "odd")
	after := m.Status().Deadline - m.Now
	m.Play(1, `{"hide":1}`)
	if next := m.Status().Deadline - m.Now; after != 5000+revealTime.Milliseconds() || next != 5000 {
		t.Errorf("the turn after a round has %d ms, and the next %d", after, next)
	}
}

func TestAMatch(t *testing.T) {
	m := playtest.Start(t, New(), `{}`, 1, 0, 1)
	m.Sees(0, `{"stakes":[10,10],"phase":"hide","hider":0,"hidden":null,"bet":null,"lastRound":null}`)

	playRound(m, 0, 3, 2, "ODD") // a right call wins the bet
	m.Sees(games.Spectator, `"stakes":[8,12],"phase":"hide","hider":1`, `{"hider":0,"hidden":3,"bet":2,"guess":"odd","correct":true},"paid":2`)

	playRound(m, 1, 5, 1, "Even") // a wrong one pays the number hidden
	m.Sees(1, `"stakes":[3,17],"phase":"hide","hider":0,"hidden":null,"bet":null`, `"correct":false},"paid":5`)
	m.Ended(`null`)

	playRound(m, 0, 2, 17, "even") // nobody pays more than they have
	m.Sees(0, `"stakes":[0,20],"phase":"guess","hider":0`, `"hidden":2,"bet":17`, `"paid":3`)
	m.Ended(`{"winners":[1],"reason":"win"}`)
}

func TestHiderCanWin(t *testing.T) {
	m := playtest.Start(t, New(), `{"marbles":3}`, 1, 1, 0)
	playRound(m, 1, 1, 2, "odd")
	playRound(m, 0, 4, 1, "odd")
	m.Sees(0, `"stakes":[6,0]`)
	m.Ended(`{"winners":[0],"reason":"win"}`)
}

func TestSecrets(t *testing.T) {
	m := playtest.Start(t, New(), `{}`, 1, 0, 1)
	m.Play(0, `{"hide":7}`)
	m.Play(1, `{"bet":4}`)
	m.Sees(0, `"hidden":7,"bet":null`)
	m.Sees(1, `"hidden":null,"bet":4`)
	m.Sees(games.Spectator, `"hidden":null,"bet":null`)
	m.Leave(1)
	m.Ended(`{"winners":[0],"reason":"forfeit"}`)
	m.Sees(games.Spectator, `"hidden":null,"bet":null`)
}

func TestRefusals(t *testing.T) {
	m := playtest.Start(t, New(), `{}`, 1, 0, 1)
	playRound(m, 0, 3, 2, "odd")
	for _, move := range []string{`{}`, `{"hide":0}`, `{"hide":13}`, `{"bet":1}`, `{"hide":1,"bet":1}`} {
		m.Refuse(1, move, "You must hide from 1 to 12 marbles")
	}
	m.Play(1, `{"hide":12}`)
	for _, move := range []string{`{"bet":-1}`, `{"bet":9}`, `{"guess":"odd"}`, `{"bet":1,"guess":"odd"}`} {
		m.Refuse(0, move, "You must bet from 1 to 8 marbles")
	}
	m.Play(0, `{"bet":8}`)
	for _, move := range []string{`{"guess":""}`, `{"guess":"both"}`, `{"bet":1}`, `{"guess":"odd","hide":1}`} {
		m.Refuse(0, move, "You must guess odd or even")
	}
}

func TestSolve(t *testing.T) {
	// Worked by hand. A hider with one marble is always caught. With 2 against
	// 1, a wrong guess loses all; a right one leaves the guesser hiding 2
	// against 1 in turn, so the hider's chance w is 1/2 + (1-w)/2.
	for stakes, want := range map[[2]int]strategy{{1, 5}: {1, 1, 0}, {2, 1}: {0.5, 0.5, 2.0 / 3}} {
		got := solve(stakes[0], stakes[1])
		if math.Abs(got.hideOdd-want.hideOdd)+math.Abs(got.guessOdd-want.guessOdd)+math.Abs(got.hiderWins-want.hiderWins) > 1e-6 {
			t.Errorf("stakes %v: got %+v, want %+v", stakes, got, want)
		}
	}
}

func TestLevelsAreInOrder(t *testing.T) { playtest.Tournament(t, New(), `{}`, 1000) }
