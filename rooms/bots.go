package rooms

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/parlor/parlor/games"
)

const (
	thinkingBudget = 2 * time.Second
	botGlance      = 100 * time.Millisecond // the least time between two thoughts
	botRest        = time.Second            // before a bot with no move, or a bad one, thinks again
)

// A botTurn names one chance for a bot to move. Other players' moves leave it
// the same, so that in a simultaneous game they do not interrupt the bot.
type botTurn struct {
	created      int64 // of the room, in case its id is reused
	match, plays uint64
	deadline     int64
	seat         int
}

func (r *room) botTurn(seat int) botTurn {
	return botTurn{r.created, r.match, r.at(seat).plays, r.status.Deadline, seat}
}

func (r *room) thinker() games.Thinker {
	if r.game == nil || !r.game.Info().Bots {
		return nil
	}
	thinker, _ := r.game.(games.Thinker)
	return thinker
}

// A bot is one seat's goroutine for one turn.
type bot struct {
	cancel func()
	steps  uint64     // of the last state that it was shown
	news   chan *room // holds the newest state that it has not yet seen
}

// directBots has exactly the bots that may move thinking, about the newest state.
func (s *Service) directBots(h *hotRoom) {
	r := h.room
	active := r.activeBots()
	if h.pending != nil {
		for turn, b := range h.pending.bots {
			if !active.has(turn.seat) || r.botTurn(turn.seat) != turn {
				b.cancel()
				delete(h.pending.bots, turn)
			} else if b.steps != r.steps {
				b.show(r)
			}
		}
	}
	if active == 0 || r.thinker() == nil {
		return
	}
	p := h.waiting()
	if p.bots == nil {
		p.bots = map[botTurn]*bot{}
	}
	for _, seat := range active.list() {
		if turn := r.botTurn(seat); p.bots[turn] == nil {
			ctx, cancel := context.WithCancel(s.ctx)
			b := &bot{cancel, r.steps, make(chan *room, 1)}
			p.bots[turn] = b
			s.spawn(func() { s.playBot(ctx, r, turn, b.news) })
		}
	}
}

func (b *bot) show(r *room) {
	select {
	case <-b.news:
	default:
	}
	b.steps = r.steps
	b.news <- r
}

// playBot thinks outside the room's lock, and then moves like anyone else. A
// move that takes effect ends the turn, which cancels ctx.
func (s *Service) playBot(ctx context.Context, r *room, turn botTurn, news <-chan *room) {
	var due time.Time
	for ctx.Err() == nil {
		thought, err := s.think(ctx, r, turn.seat)
		if err != nil || thought.Move == nil {
			thought, due = games.Thought{Pause: botRest}, time.Time{}
		}
		// News may hurry a move but not put it off, or busy rivals would starve the bot.
		if at := time.Now().Add(thought.Pause); due.IsZero() || at.Before(due) {
			due = at
		}
		if !sleep(ctx, min(time.Until(due), botGlance)) {
			return
		}
		select {
		case <-ctx.Done():
		case r = <-news:
		case <-time.After(time.Until(due)):
			if due = (time.Time{}); thought.Move != nil {
				_, err = s.own(r.id, &botMove{turn, thought.Move})
				sleep(ctx, botRest)
			}
		}
		if err != nil && ctx.Err() == nil && s.quotas.mayLog() {
			s.log.Warn("a bot could not move", "game", r.name, "error", err)
		}
	}
}

func (s *Service) think(ctx context.Context, r *room, seat int) (_ games.Thought, err error) {
	select {
	case s.thinking <- struct{}{}:
	case <-ctx.Done():
		return games.Thought{}, ctx.Err()
	}
	defer func() {
		<-s.thinking
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	turn := games.Turn{
		Seat:    seat,
		Level:   r.at(seat).level,
		Options: r.options,
		View:    r.state.View(seat),
		Rand:    rand.New(rand.NewPCG(randomUint64(), randomUint64())),
	}
	if r.game.Info().OfferMoves {
		turn.Moves = r.state.Moves(seat)
	}
	if deadline := r.status.Deadline; deadline != 0 {
		turn.Left = millis(max(deadline-s.store.Now(), 1))
	}
	ctx, cancel := context.WithTimeout(ctx, thinkingBudget)
	defer cancel()
	return r.thinker().Think(ctx, turn)
}
