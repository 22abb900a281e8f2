package marbles

import (
	"context"
	"time"

	"github.com/parlor/parlor/games"
)

// think rests on one fact: a loser pays what the winner chose, so a big bet or
// a big handful risks nothing. An easy bot has not noticed, a medium one half
// has, and a hard one also mixes odd and even so that it cannot be outguessed.
func think(_ context.Context, turn games.BotTurn[options, view]) (*move, time.Duration) {
	v, r := turn.View, turn.Rand
	stake := v.Stakes[turn.Seat]
	count, guessOdd := stake, 0.5
	switch turn.Level {
	case games.Easy:
		count = 1 + r.IntN(min(stake, 2+stake/4))
	case games.Hard:
		best := solve(v.Stakes[v.Hider], v.Stakes[1-v.Hider])
		if guessOdd = best.guessOdd; v.Phase == hiding {
			mostOdd, mostEven := handfuls(stake)
			if count = mostEven; r.Float64() < best.hideOdd {
				count = mostOdd
			}
		}
	default:
		count = max(1+r.IntN(stake), 1+r.IntN(stake))
		if v.Stakes[v.Hider] == 1 {
			guessOdd = 1
		}
	}

	m := move{Guess: new(even)}
	switch {
	case v.Phase == hiding:
		m = move{Hide: &count}
	case v.Phase == betting:
		m = move{Bet: &count}
	case r.Float64() < guessOdd:
		m = move{Guess: new(odd)}
	}
	return &m, turn.Pause()
}

// handfuls returns the largest odd and even numbers within a stake.
func handfuls(stake int) (mostOdd, mostEven int) { return (stake - 1) | 1, stake &^ 1 }

// A strategy is the equilibrium of one round, as chances.
type strategy struct{ hideOdd, guessOdd, hiderWins float64 }

// solve finds the equilibrium for the given stakes by value iteration. With
// the largest bet and handfuls, a round is a game of two choices a side.
func solve(hider, guesser int) strategy {
	// A round ends the match at least about half the time, so this is plenty.
	const sweeps = 40
	total := hider + guesser
	byStake := make([]strategy, total+1) // of the hider
	byStake[total].hiderWins = 1
	// after is the hider's chance of the match once they have that stake and guess.
	after := func(stake int) float64 { return 1 - byStake[total-min(max(stake, 0), total)].hiderWins }

	for range sweeps {
		for stake := 1; stake < total; stake++ {
			mostOdd, mostEven := handfuls(stake)
			caught := after(stake - (total - stake))
			oddGain, evenGain := after(stake+mostOdd)-caught, after(stake+mostEven)-caught
			switch gains := oddGain + evenGain; {
			case stake == 1:
				byStake[stake] = strategy{1, 1, caught}
			case oddGain > 0 && evenGain > 0:
				byStake[stake] = strategy{evenGain / gains, oddGain / gains, caught + oddGain*evenGain/gains}
			default:
				byStake[stake] = strategy{0.5, 0.5, caught + gains/4}
			}
		}
	}
	return byStake[hider]
}
