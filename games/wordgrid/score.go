package wordgrid

import (
	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/wordgrid/internal/lexicon"
)

// maxMissed is how many words nobody found are shown after a round.
const maxMissed = 10

type result struct {
	Word   string `json:"word"`
	Points int    `json:"points"`
	Status string `json:"status"`
}

func points(word string) int {
	return [...]int{4: 1, 5: 2, 6: 3, 7: 5, 8: 11}[min(len(word), 8)]
}

// score judges the round that has just ended.
func (s *state) score() {
	finders := map[string]int{}
	for _, p := range s.Players {
		for _, word := range p.Words {
			finders[word]++
		}
	}

	s.Results = make([][]result, len(s.Players))
	for seat, p := range s.Players {
		s.Results[seat] = make([]result, len(p.Words))
		for i, word := range p.Words {
			r := result{word, points(word), "scored"}
			if finders[word] > 1 {
				r = result{word, 0, "duplicate"}
			} else if !s.isWord(word) {
				r = result{word, 0, "invalid"}
			}
			s.Results[seat][i] = r
			s.Players[seat].Score += r.Points
		}
	}

	s.Missed = []string{}
	for _, f := range s.Board.solve() {
		if finders[f.word] == 0 && len(s.Missed) < maxMissed {
			s.Missed = append(s.Missed, f.word)
		}
	}
}

func (s *state) isWord(word string) bool {
	return lexicon.Has(word) || s.Revised && lexicon.HasVariant(word)
}

func (s *state) end(outcome *games.Outcome) {
	if s.Revised {
		for _, p := range s.Players {
			outcome.Scores = append(outcome.Scores, float64(p.Score))
		}
	}
	s.Outcome = outcome
}

// winner returns the player who has reached the target and leads alone.
func (s *state) winner(target int) (seat int, ok bool) {
	best := target - 1
	for _, i := range s.playing() {
		if score := s.Players[i].Score; score > best {
			seat, best, ok = i, score, true
		} else if score == best {
			ok = false
		}
	}
	return seat, ok
}
