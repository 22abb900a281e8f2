package load

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

const startingStake = 10

// Marbles is random play, in which each view must hold its own secret and not the other's.
func Marbles() Game {
	return func(r *run, n int) (table, error) {
		m, err := seatRoom(r, n, 2, `"game":"marbles"`)
		return &marblesTable{room: m, rand: rand.New(rand.NewPCG(uint64(n), 0)), stakes: [2]int{startingStake, startingStake}}, err
	}
}

type marblesTable struct {
	*room
	rand        *rand.Rand
	stakes      [2]int
	hider       int
	hidden, bet int // 0 until chosen
}

func (t *marblesTable) move() error {
	guesser := 1 - t.hider
	switch {
	case t.hidden == 0:
		t.hidden = 1 + t.rand.IntN(t.stakes[t.hider])
		return t.play(t.hider, `{"hide":`+strconv.Itoa(t.hidden)+`}`, t.secrets)
	case t.bet == 0:
		t.bet = 1 + t.rand.IntN(t.stakes[guesser])
		return t.play(guesser, `{"bet":`+strconv.Itoa(t.bet)+`}`, t.secrets)
	}
	parity, loser, owed := t.rand.IntN(2), guesser, t.hidden
	if parity == t.hidden%2 {
		loser, owed = t.hider, t.bet
	}
	owed = min(owed, t.stakes[loser])
	t.stakes[loser] -= owed
	t.stakes[1-loser] += owed
	t.hider, t.hidden, t.bet = guesser, 0, 0
	t.want = fmt.Appendf(t.want[:0], `"stakes":[%d,%d]`, t.stakes[0], t.stakes[1])
	return t.play(guesser, [2]string{`{"guess":"even"}`, `{"guess":"odd"}`}[parity], all(t.want))
}

func (t *marblesTable) secrets(seat int) []byte {
	hidden, bet := "null", "null"
	if seat == t.hider {
		hidden = strconv.Itoa(t.hidden)
	} else if t.bet > 0 {
		bet = strconv.Itoa(t.bet)
	}
	t.want = join(t.want, `"hidden":`, hidden, `,"bet":`, bet, `,`)
	return t.want
}

func (t *marblesTable) renew() (int, error) {
	if t.stakes[0] > 0 && t.stakes[1] > 0 {
		return 0, nil
	}
	changes, err := t.rematch()
	t.stakes, t.hider = [2]int{startingStake, startingStake}, t.opener()
	return changes, err
}
