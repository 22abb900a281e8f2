// Package pace makes bots move at a person's speed. It knows no game.
package pace

import (
	"math/rand/v2"
	"time"
)

// Turn returns a wait before a move, given the time left (0 for no limit).
func Turn(r *rand.Rand, left time.Duration) time.Duration {
	pause := time.Duration(300+r.IntN(401)) * time.Millisecond
	if left > 0 {
		return min(pause, left/2)
	}
	return pause
}

// Pick returns one of moves at random and a wait before it, or nil if there is none.
func Pick[M ~[]byte](moves []M, r *rand.Rand, left time.Duration) (M, time.Duration) {
	if len(moves) == 0 {
		return nil, 0
	}
	return moves[r.IntN(len(moves))], Turn(r, left)
}
