// Package marbles is the odd-or-even betting game, and its bots. It knows only
// the rules.
package marbles

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/parlor/parlor/games"
)

// New returns the game.
func New() games.Game {
	second := firstVersion()
	second.Version, second.Replaces = "2", games.Clocked(games.New(firstVersion()))
	second.Move = (*state).moveAndReveal
	return games.Clocked(games.New(second))
}

const howToPlay = `In each round one player hides some of their marbles. The other bets some of their own, and guesses whether the hidden number is odd or even.

A right guess wins the bet from the hider. A wrong guess costs the number that was hidden, whatever the bet was. Nobody pays more than they have.

Then the roles swap. Whoever wins all the marbles wins the match.`

// revealTime is how long a page may take to show how a round ended.
const revealTime = 3 * time.Second

func firstVersion() games.Rules[options, state, move, view] {
	return games.Rules[options, state, move, view]{
		Name:        "marbles",
		Title:       "Marbles",
		Description: "One hides some marbles, the other bets on odd or even. Win them all.",
		Rules:       howToPlay,
		Version:     "1",
		MinPlayers:  2,
		MaxPlayers:  2,
		Setup:       setup,
		Active:      (*state).active,
		Move:        (*state).move,
		Outcome:     (*state).outcome,
		View:        (*state).view,
		Scramble:    (*state).scramble,
		Moves:       view.moves,
		Bot:         think,
	}
}

// A view is what a seat sees. After the winning guess, Phase and Hider stay as
// they were in that round.
type view struct {
	Stakes    [2]int `json:"stakes"`
	Phase     string `json:"phase"` // "hide", "bet" or "guess"
	Hider     int    `json:"hider"`
	Hidden    *int   `json:"hidden"` // for the hider alone
	Bet       *int   `json:"bet"`    // for the guesser alone
	LastRound *round `json:"lastRound"`
	Paid      int    `json:"paid,omitempty"` // by the loser of the last round, from version 2
}

// A round that has finished is open to all.
type round struct {
	Hider   int    `json:"hider"`
	Hidden  int    `json:"hidden"`
	Bet     int    `json:"bet"`
	Guess   string `json:"guess"` // "odd" or "even"
	Correct bool   `json:"correct"`
}

const (
	hiding, betting, guessing = "hide", "bet", "guess"
	odd, even                 = "odd", "even"
)

type options struct {
	Marbles int `json:"marbles" default:"10" min:"1" max:"100" title:"Marbles" description:"How many each player starts with."`
}

// state is the view with nothing held back.
type state view

type move struct {
	Hide  *int    `json:"hide,omitempty"`
	Bet   *int    `json:"bet,omitempty"`
	Guess *string `json:"guess,omitempty"`
}

func setup(step *games.Step[options]) state {
	each := step.Options.Marbles
	return state{Stakes: [2]int{each, each}, Phase: hiding, Hider: step.Opener}
}

func (s *state) guesser() int { return 1 - s.Hider }

func (s *state) active() []int {
	if s.Phase == hiding {
		return []int{s.Hider}
	}
	return []int{s.guesser()}
}

func (s *state) move(seat int, m move, _ *games.Step[options]) error {
	stake := s.Stakes[seat]
	switch s.Phase {
	case hiding:
		if m.Hide == nil || m != (move{Hide: m.Hide}) || *m.Hide < 1 || *m.Hide > stake {
			return games.Illegalf("You must hide from 1 to %d marbles", stake)
		}
		s.Hidden, s.Phase = m.Hide, betting
	case betting:
		if m.Bet == nil || m != (move{Bet: m.Bet}) || *m.Bet < 1 || *m.Bet > stake {
			return games.Illegalf("You must bet from 1 to %d marbles", stake)
		}
		s.Bet, s.Phase = m.Bet, guessing
	case guessing:
		var guess string
		if m.Guess != nil && m == (move{Guess: m.Guess}) {
			guess = strings.ToLower(*m.Guess)
		}
		if guess != odd && guess != even {
			return games.Illegal("You must guess odd or even")
		}
		s.settle(guess)
	}
	return nil
}

// moveAndReveal is move, and then says what a round cost and leaves time to show it.
func (s *state) moveAndReveal(seat int, m move, step *games.Step[options]) error {
	before := s.Stakes[0]
	err := s.move(seat, m, step)
	if won := s.Stakes[0] - before; won != 0 {
		s.Paid = max(won, -won)
		step.Pause(revealTime)
	}
	return err
}

func (s *state) settle(guess string) {
	last := round{Hider: s.Hider, Hidden: *s.Hidden, Bet: *s.Bet, Guess: guess, Correct: guess == parity(*s.Hidden)}
	if last.Correct {
		s.pay(s.Hider, last.Bet)
	} else {
		s.pay(s.guesser(), last.Hidden)
	}
	s.LastRound, s.Hidden, s.Bet = &last, nil, nil
	if s.outcome() == nil {
		s.Hider, s.Phase = s.guesser(), hiding
	}
}

// pay hands the other player what is owed, or all that the loser has.
func (s *state) pay(loser, owed int) {
	paid := min(owed, s.Stakes[loser])
	s.Stakes[loser] -= paid
	s.Stakes[1-loser] += paid
}

func parity(n int) string {
	if n%2 == 1 {
		return odd
	}
	return even
}

func (s *state) outcome() *games.Outcome {
	for seat, stake := range s.Stakes {
		if stake == 0 {
			return games.Won(1 - seat)
		}
	}
	return nil
}

func (s *state) view(seat int) view {
	v := view(*s)
	if seat != s.Hider {
		v.Hidden = nil
	}
	if seat != s.guesser() {
		v.Bet = nil
	}
	return v
}

func (s *state) scramble(viewer int, r *rand.Rand) {
	if s.Hidden != nil && viewer != s.Hider {
		*s.Hidden = 1 + r.IntN(s.Stakes[s.Hider])
	}
	if s.Bet != nil && viewer != s.guesser() {
		*s.Bet = 1 + r.IntN(s.Stakes[s.guesser()])
	}
}

func (v view) moves(seat int) (moves []move) {
	if v.Phase == guessing {
		return []move{{Guess: new(odd)}, {Guess: new(even)}}
	}
	for n := 1; n <= v.Stakes[seat]; n++ {
		if v.Phase == hiding {
			moves = append(moves, move{Hide: new(n)})
		} else {
			moves = append(moves, move{Bet: new(n)})
		}
	}
	return moves
}
