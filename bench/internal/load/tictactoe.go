package load

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// TicTacToe is the game through the native events.
func TicTacToe(moveIDs bool, spectators int) Game {
	return func(r *run, n int) (table, error) {
		t, err := seatTicTacToe(r, n)
		if err != nil {
			return nil, err
		}
		t.moveIDs = moveIDs
		for range spectators {
			if err := t.addSpectator(r); err != nil {
				return nil, err
			}
		}
		return t, nil
	}
}

type ticTacToeTable struct {
	*room
	script script
}

func seatTicTacToe(r *run, n int) (*ticTacToeTable, error) {
	m, err := seatRoom(r, n, 2, `"game":"tictactoe"`)
	return &ticTacToeTable{m, script{game: n}}, err
}

func (t *ticTacToeTable) move() error {
	mark, turn := t.script.next()
	t.want = join(t.want, `"board":`, turn.board)
	return t.play((t.opener()+mark)%2, turn.move, all(t.want))
}

func (t *ticTacToeTable) renew() (int, error) {
	if err := t.awaitCrowd(); err != nil || !t.script.restart() {
		return 0, err
	}
	return t.rematch()
}

// A turn is a native move, and the board after it, as JSON.
type turn struct{ move, board string }

// A script is a place in an endless series of games, the same on every run and
// through either interface.
type script struct{ game, played int }

// next returns a turn and who plays it: 0 for X and 1 for O.
func (s *script) next() (mark int, t turn) {
	mark, t = s.played%2, s.turns()[s.played]
	s.played++
	return mark, t
}

// restart goes on to the next game if this one is over, and reports whether it did.
func (s *script) restart() bool {
	if s.played < len(s.turns()) {
		return false
	}
	*s = script{game: s.game + 1}
	return true
}

func (s *script) turns() []turn { return randomGames[s.game%len(randomGames)] }

var randomGames = func() (games [200][]turn) {
	for i := range games {
		board, held := slices.Repeat([]string{"null"}, 9), [2]int{}
		for n, cell := range rand.New(rand.NewPCG(uint64(i), 0)).Perm(9) {
			board[cell] = []string{`"X"`, `"O"`}[n%2]
			games[i] = append(games[i], turn{fmt.Sprintf(`{"cell":%d}`, cell), "[" + strings.Join(board, ",") + "]"})
			if held[n%2] |= 1 << cell; hasLine(held[n%2]) {
				break
			}
		}
	}
	return games
}()

// hasLine takes a bit for each cell, and so an octal digit for each row.
func hasLine(cells int) bool {
	return slices.ContainsFunc([]int{0o7, 0o70, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124}, func(line int) bool {
		return cells&line == line
	})
}
