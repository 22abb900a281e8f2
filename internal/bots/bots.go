// Package bots thinks for the seats that bots hold, outside any room's lock.
// It must not know of storage: a bot's move is a command like anyone else's.
package bots

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/background"
	"github.com/parlor/parlor/internal/room"
)

const (
	thinkingBudget = 2 * time.Second
	minPause       = 100 * time.Millisecond // between two thoughts
	retryPause     = time.Second            // before a bot with no move, or a bad one, thinks again
)

// A Pool runs the bots of every room. It is safe for concurrent use.
type Pool struct {
	cfg   Config
	slots chan struct{}
}

// Config sets up a [Pool].
type Config struct {
	// Slots is how many bots may think at once.
	Slots int
	// Submit applies a command to a room.
	Submit func(id string, cmd room.Command) error
	Now    func() int64
	Tasks  *background.Group
	Log    *slog.Logger
}

// NewPool returns a Pool, whose bots stop as cfg.Tasks closes.
func NewPool(cfg Config) *Pool { return &Pool{cfg, make(chan struct{}, cfg.Slots)} }

// A Team is the bots that are thinking in one room, which guards it. The zero Team has none.
type Team map[room.BotTurn]*bot

// A bot is one seat's goroutine for one turn.
type bot struct {
	cancel func()
	steps  uint64          // of the last state that it was shown
	news   chan *room.Room // holds the newest state that it has not yet seen
}

// Update returns the team with exactly the bots that may move in r, thinking about r.
func (p *Pool) Update(team Team, r *room.Room) Team {
	for turn, b := range team {
		if !r.Awaits(turn) {
			b.cancel()
			delete(team, turn)
		} else if b.steps != r.Steps {
			b.show(r)
		}
	}
	active := r.ActiveBots()
	if active == 0 || r.Thinker() == nil {
		return nil
	}
	if team == nil {
		team = Team{}
	}
	for _, seat := range active.List() {
		if turn := r.BotTurn(seat); team[turn] == nil {
			ctx, cancel := context.WithCancel(p.cfg.Tasks.Context())
			b := &bot{cancel, r.Steps, make(chan *room.Room, 1)}
			team[turn] = b
			p.cfg.Tasks.Go(func() { p.play(ctx, r, turn, b.news) })
		}
	}
	return team
}

// Stop ends the team's thinking.
func (t Team) Stop() {
	for _, b := range t {
		b.cancel()
	}
}

func (b *bot) show(r *room.Room) {
	select {
	case <-b.news:
	default:
	}
	b.steps = r.Steps
	b.news <- r
}

// play thinks, and then moves. A move that takes effect ends the turn, which cancels ctx.
func (p *Pool) play(ctx context.Context, r *room.Room, turn room.BotTurn, news <-chan *room.Room) {
	var due time.Time
	for ctx.Err() == nil {
		thought, err := p.think(ctx, r, turn.Seat)
		if err != nil || thought.Move == nil {
			thought, due = games.Thought{Pause: retryPause}, time.Time{}
		}
		// News may hurry a move but not put it off, or busy rivals would starve the bot.
		if at := time.Now().Add(thought.Pause); due.IsZero() || at.Before(due) {
			due = at
		}
		if !background.Sleep(ctx, min(time.Until(due), minPause)) {
			return
		}
		select {
		case <-ctx.Done():
		case r = <-news:
		case <-time.After(time.Until(due)):
			due = time.Time{}
			if thought.Move != nil {
				err = p.cfg.Submit(r.ID, &room.BotMove{Turn: turn, Move: thought.Move})
				background.Sleep(ctx, retryPause)
			}
		}
		if err != nil && ctx.Err() == nil {
			p.cfg.Log.Warn("a bot could not move", "game", r.GameName, "error", err)
		}
	}
}

func (p *Pool) think(ctx context.Context, r *room.Room, seat int) (_ games.Thought, err error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return games.Thought{}, ctx.Err()
	}
	defer func() {
		<-p.slots
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	turn := games.Turn{
		Seat:    seat,
		Level:   r.At(seat).Level,
		Options: r.Options,
		View:    r.View(seat),
		Rand:    rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
	}
	if r.Game.Info().OfferMoves {
		turn.Moves = r.Moves(seat)
	}
	if deadline := r.Status.Deadline; deadline != 0 {
		turn.Left = time.Duration(max(deadline-p.cfg.Now(), 1)) * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(ctx, thinkingBudget)
	defer cancel()
	return r.Thinker().Think(ctx, turn)
}
