// Package pig is the rules of the dice game Pig.
package pig

import (
	"slices"

	"github.com/parlor/parlor/games"
)

// New returns the game. It lists its moves, so it needs no page of its own and has bots.
func New() games.Game {
	return games.Clocked(games.New(games.Rules[options, state, move, state]{
		Name:        "pig",
		Title:       "Pig",
		Description: "Roll to add to the pot, or hold to bank it. A one loses the pot.",
		Rules:       howToPlay,
		Version:     "1",
		MinPlayers:  2,
		MaxPlayers:  6,
		Setup:       setup,
		Active:      func(s *state) []int { return []int{s.Turn} },
		Move:        play,
		Outcome:     outcome,
		View:        func(s *state, _ int) state { return *s },
		NoSecrets:   true,
		Moves:       func(state, int) []move { return []move{{"roll"}, {"hold"}} },
		OfferMoves:  true,
	}))
}

const howToPlay = `On your turn, roll the die as often as you dare. Each roll adds to the pot, but a one empties it and ends your turn.

Hold to add the pot to your score. The first to reach the target wins.`

type options struct {
	Target int `json:"target" default:"50" min:"2" max:"200" title:"Points to win"`
}

type state struct {
	Scores map[int]int `json:"scores"` // by seat
	Target int         `json:"target"`
	Turn   int         `json:"turn"`
	Pot    int         `json:"pot"`
	Die    int         `json:"die"` // the last roll
}

type move struct {
	Action string `json:"action" enum:"roll,hold"`
}

func setup(step *games.Step[options]) state {
	s := state{Scores: map[int]int{}, Target: step.Options.Target, Turn: step.Opener}
	for _, seat := range step.Seats {
		s.Scores[seat] = 0
	}
	return s
}

func play(s *state, seat int, m move, step *games.Step[options]) error {
	if m.Action == "roll" {
		s.Die = 1 + step.Rand().IntN(6)
		step.Emit("rolled", s.Die)
		if s.Die > 1 {
			s.Pot += s.Die
			return nil
		}
		s.Pot = 0
	}
	s.Scores[seat] += s.Pot
	s.Pot = 0
	s.Turn = step.Seats[(slices.Index(step.Seats, seat)+1)%len(step.Seats)]
	return nil
}

func outcome(s *state) *games.Outcome {
	for seat, score := range s.Scores {
		if score >= s.Target {
			return games.Won(seat)
		}
	}
	return nil
}
