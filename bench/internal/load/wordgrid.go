package load

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	wordPlayers = 8
	gridSize    = 5
	// Every phase is ended by the players, well before its clock runs out.
	wordFields = `"game":"wordgrid","options":{"players":8,"preRoundSeconds":0,"roundSeconds":600,"postRoundSeconds":120}`
)

// WordGrid has eight players enter about 20 words each, end the round, and go
// on to the next. They all find the same ones, so the match never ends.
func WordGrid() Game {
	return func(r *run, n int) (table, error) {
		m, err := seatRoom(r, n, wordPlayers, wordFields)
		if err != nil {
			return nil, err
		}
		t := &wordTable{room: m}
		return t, t.readBoard()
	}
}

type wordTable struct {
	*room
	words   []string // quoted
	entered int      // by all players in this round
}

// readBoard finds the first four cells of each row and column, from either end.
func (t *wordTable) readBoard() error {
	var state struct{ View struct{ Board []string } }
	if err := json.Unmarshal(t.state[:len(t.state)-1], &state); err != nil || len(state.View.Board) != gridSize*gridSize {
		return fmt.Errorf("no board in %s", t.state)
	}
	t.words, t.entered = nil, 0
	trace := func(from, step int) {
		cells := state.View.Board
		word := strconv.Quote(cells[from] + cells[from+step] + cells[from+2*step] + cells[from+3*step])
		if !slices.Contains(t.words, word) {
			t.words = append(t.words, word)
		}
	}
	for i := range gridSize {
		trace(i*gridSize, 1)
		trace(i*gridSize+gridSize-1, -1)
		trace(i, gridSize)
		trace(i+gridSize*(gridSize-1), -gridSize)
	}
	return nil
}

func (t *wordTable) move() error {
	mover, n := t.entered%wordPlayers, t.entered/wordPlayers
	t.entered++
	counts := strings.Repeat(strconv.Itoa(n+1)+",", mover+1) + strings.Repeat(strconv.Itoa(n)+",", wordPlayers-mover-1)
	return t.play(mover, `{"word":`+t.words[n]+`}`, func(seat int) []byte {
		last := "[" // of this seat's own list
		if seat <= mover {
			last = t.words[n]
		} else if n > 0 {
			last = t.words[n-1]
		}
		t.want = join(t.want, last, `],"counts":[`, counts[:len(counts)-1], `]`)
		return t.want
	})
}

func (t *wordTable) renew() (int, error) {
	if t.entered < len(t.words)*wordPlayers {
		return 0, nil
	}
	for _, phases := range [][2]string{{"inround", "postround"}, {"postround", "inround"}} {
		for seat := range wordPlayers {
			t.want = join(t.want, `"phase":"`, phases[(seat+1)/wordPlayers], `"`)
			if err := t.play(seat, `{"done":true}`, all(t.want)); err != nil {
				return 0, err
			}
		}
	}
	return 2 * wordPlayers, t.readBoard()
}
