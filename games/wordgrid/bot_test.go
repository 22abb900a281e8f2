package wordgrid

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/internal/playtest"
	"github.com/parlor/parlor/games/wordgrid/internal/lexicon"
)

// untilDone lets bots play until the one in seat 0 is done or the round ends.
func untilDone(t *testing.T, m *playtest.Match, levels ...games.Level) (words []string, took time.Duration) {
	t.Helper()
	start := m.Now
	v := viewOf(t, m, 0)
	for ; v.Phase == inRound && !v.Done[0]; v = viewOf(t, m, 0) {
		m.BotStep(levels...)
	}
	return v.Words, time.Duration(m.Now-start) * time.Millisecond
}

func TestBotsSpreadKnownWordsOverTheRound(t *testing.T) {
	for level, skill := range skills {
		for _, round := range []time.Duration{time.Second, 3 * time.Minute} {
			m := onBoard(t, fixed, fmt.Sprintf(`{"roundSeconds":%v}`, round.Seconds()), 0, 1)
			words, took := untilDone(t, m, level, "")
			if len(words) < skill.fewest || took < round/3 || took >= round {
				t.Errorf("%s entered %d words in %v of %v", level, len(words), took, round)
			}
			for _, word := range words {
				if p, _ := lexicon.Root().Add(word); p.Level() == 0 || p.Level() > skill.vocabulary {
					t.Errorf("%s played %s, of level %d", level, word, p.Level())
				}
			}
		}
	}
}

func TestThinkingAgainKeepsTheTime(t *testing.T) {
	m := onBoard(t, fixed, `{}`, 0, 1)
	first := m.Think(0, games.Easy).Pause
	m.Now += 2000
	enter(m, 1, "rest")
	if again := m.Think(0, games.Easy).Pause; again != first-2*time.Second {
		t.Errorf("the pause was %v, and two seconds later is %v", first, again)
	}
}

func TestBotsWrapUpForSomeoneWhoIsDone(t *testing.T) {
	m := onBoard(t, fixed, `{"players":3,"target":1000}`, 0, 1, 2)
	m.Play(2, `{"done":true}`)
	if words, took := untilDone(t, m, games.Hard, games.Easy, ""); len(words) != 25 || took > 2*wrapUp {
		t.Errorf("it entered %d words in %v", len(words), took)
	}
}

func TestBotsDoNotHoldUpTheOtherPhases(t *testing.T) {
	m := playtest.Start(t, New(), `{}`, 1, 0, 1)
	for range 2 {
		if got := m.Think(0, games.Hard); string(got.Move) != `{"done":true}` || got.Pause != 0 {
			t.Errorf("%s: %s after %v", viewOf(t, m, 0).Phase, got.Move, got.Pause)
		}
		m.BotStep(games.Hard, "")
		if got := m.Think(0, games.Hard); got.Move != nil {
			t.Errorf("once done, it plays %s", got.Move)
		}
		m.Timeout()
		m.Timeout()
	}
}

func TestOffensiveWordsScoreButAreNeverOffered(t *testing.T) {
	const rude = "turds"
	m := onBoard(t, strings.Split(rude+strings.Repeat("x", 20), ""), `{}`, 0, 1)
	if words, _ := untilDone(t, m, games.Hard, ""); len(words) > 0 {
		t.Errorf("the bot played %v", words)
	}
	enter(m, 1, rude[:4])
	m.Timeout()
	if v := viewOf(t, m, 1); slices.Contains(v.Missed, rude) || v.Scores[1] != 1 || !lexicon.Has(rude) {
		t.Errorf("missed %v, scores %v", v.Missed, v.Scores)
	}
}

func TestPointsInARound(t *testing.T) {
	const boards = 20
	for level, want := range map[games.Level][2]int{games.Easy: {7, 15}, games.Medium: {16, 25}, games.Hard: {60, 200}} {
		total := 0
		for seed := range uint64(boards) {
			m := playtest.Start(t, New(), `{"players":1,"preRoundSeconds":0}`, seed, 0)
			untilDone(t, m, level)
			total += viewOf(t, m, 0).Scores[0]
		}
		t.Logf("%s: %d", level, total/boards)
		if mean := total / boards; mean < want[0] || mean > want[1] {
			t.Errorf("%s scores %d, want from %d to %d", level, mean, want[0], want[1])
		}
	}
}

func TestLevelsAreInOrder(t *testing.T) {
	playtest.Tournament(t, New(), `{"roundSeconds":40,"target":20}`, 20)
}
