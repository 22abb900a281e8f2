package script

import (
	"context"
	"encoding/json"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/script/internal/sandbox"
)

// botPause is the least time a bot seems to think. It takes up to twice that.
const botPause = 500 * time.Millisecond

// Think asks the script's bot(), or else picks one of the listed moves.
func (g *game) Think(ctx context.Context, turn games.Turn) (games.Thought, error) {
	thought := games.Thought{Pause: botPause + time.Duration(turn.Rand.Int64N(int64(botPause)))}
	if turn.Left > 0 {
		thought.Pause = min(thought.Pause, turn.Left/2)
	}
	if !g.has["bot"] {
		if len(turn.Moves) > 0 {
			thought.Move = turn.Moves[turn.Rand.IntN(len(turn.Moves))]
		}
		return thought, nil
	}

	request, err := json.Marshal(map[string]any{
		"seat":    turn.Seat,
		"level":   turn.Level,
		"options": turn.Options,
		"moves":   append([]json.RawMessage{}, turn.Moves...),
	})
	if err != nil {
		return games.Thought{}, err
	}
	call := sandbox.Call{Op: "bot", Args: []string{string(request), string(turn.View)}, Seed: seedFrom(turn.Rand)}
	move, err := g.program.Call(ctx, call)
	switch {
	case err != nil:
		return games.Thought{}, err
	case len(move) > maxMove:
		return games.Thought{}, g.faultf("bot() returned a move of more than %d bytes", maxMove)
	case move != "null":
		thought.Move = json.RawMessage(move)
	}
	return thought, nil
}
