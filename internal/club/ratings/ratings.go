// Package ratings rates the players of rated rooms, and keeps a leaderboard for
// each game. It is a client of the engine, and knows no transport and no game.
//
// The commit that ends a match also queues it. Any node may then rate the oldest
// matches in the queue, by one commit that takes them out of it and stores all their
// players' ratings. So a match counts once, for all or none, and no move waits for it.
package ratings

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/background"
	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms"
	"github.com/parlor/parlor/rooms/room"
	"github.com/parlor/parlor/rooms/session"
)

const (
	// queueKind is the kind and the tag of the matches that wait, and is part of the stored format.
	queueKind = "to-rate"
	// sweepAfter is how many milliseconds a match is left to the node that ended it. Then any node's sweep takes it.
	sweepAfter = 2000
	// A commit takes matches until it has this many players.
	batchPlayers = 128
)

// Config sets up [Ratings]. All but Record are required.
type Config struct {
	Engine   *rooms.Engine
	Sessions *session.Hub
	Store    store.Store
	// Record returns a write to commit with each change of rating, such as its webhook.
	Record func(Change) *store.Change
	Logger *slog.Logger
}

// Ratings is safe for concurrent use.
type Ratings struct {
	cfg    Config
	tasks  *background.Group
	queued chan struct{} // signals that this node has queued a match
	rating sync.Mutex    // held for a batch, so that two on this node do not conflict
}

// New returns Ratings, which must be closed. Call it before the engine starts.
func New(cfg Config) *Ratings {
	cfg.Logger = limits.Logger(cfg.Logger)
	r := &Ratings{cfg: cfg, tasks: background.New(), queued: make(chan struct{}, 1)}
	cfg.Sessions.RatingOf = r.Shown
	cfg.Engine.Node().Follow(topic, r.hear)
	cfg.Engine.Listen(rooms.Listener{Wants: func(in *room.Room) bool { return in.Policy.Rated }, Record: r.enqueue, Stored: r.wake})
	cfg.Engine.HandleDue(queueKind, func(ctx context.Context, _ string) error {
		_, err := r.rateOldest(ctx) // the oldest matches are the first to fall due
		return err
	})
	r.tasks.Go(r.run)
	return r
}

// Close waits for the work under way. Matches that are still queued stay in the store.
func (r *Ratings) Close() { r.tasks.Close() }

// enqueue returns the write that queues a step's result, if it rates anybody.
func (r *Ratings) enqueue(event *rooms.Event) []*store.Change {
	in := event.Room.Room()
	if !event.Finished || in.Status.Outcome.Reason == games.Aborted {
		return nil
	}
	var teams *games.Teams
	if in.State != nil { // it is nil for a match that was decided without being played
		teams = in.State.Status().Teams
	}
	m := newMatch(event.Results[len(event.Results)-1], in.Policy.Pool, teams, in.ErasedSkill)
	if len(m.Teams) < 2 {
		return nil
	}
	data, _ := json.Marshal(m) // plain fields always marshal
	key := fmt.Sprintf("%s/%016x/%08x", queuedAt(in.Clock), event.Room.Epoch(), m.Match)
	return []*store.Change{store.Side{Until: in.Clock + sweepAfter, Data: data}.Put(key, queueKind)}
}

// queuedAt returns the start of a queued match's key, so that the queue sorts by each match's end, on the clock that all nodes share.
func queuedAt(end int64) string { return fmt.Sprintf("%s/%012x", queueKind, end) }

func (r *Ratings) wake([]*store.Change) {
	select {
	case r.queued <- struct{}{}:
	default:
	}
}

// run empties the queue whenever this node adds to it. After a failure, the sweep goes on with it.
func (r *Ratings) run() {
	for ctx := r.tasks.Context(); ; {
		select {
		case <-ctx.Done():
			return
		case <-r.queued:
		}
		for more := true; more && ctx.Err() == nil; {
			more, _ = r.rateOldest(ctx)
		}
	}
}

// rateOldest rates a batch of matches, and reports whether there may be more to do at once.
func (r *Ratings) rateOldest(ctx context.Context) (more bool, err error) {
	r.rating.Lock()
	defer r.rating.Unlock()
	b, err := r.nextBatch(ctx)
	if err == nil && len(b.changes) == 0 {
		return b.setAside, nil
	}
	if err == nil {
		err = r.commit(ctx, b)
	}
	switch {
	case err == nil:
		r.announce(b)
	case !errors.Is(err, store.ErrConflict): // a conflict means that another node came first
		if ctx.Err() == nil {
			r.cfg.Logger.Error("rating matches failed, and will be tried again", "error", err)
		}
		return false, err
	}
	return true, nil
}

// A batch is what one commit does.
type batch struct {
	entries map[string]*entry // by id
	changes []*store.Change   // every write but the entries' own
	news    []news
	rooms   map[string]room.ShowRatings // by id

	setAside bool // a damaged match was taken out of the queue, so there may be more to do
}

func (r *Ratings) nextBatch(ctx context.Context) (*batch, error) {
	b := &batch{entries: map[string]*entry{}, rooms: map[string]room.ShowRatings{}}
	keys, err := r.cfg.Store.Tagged(ctx, queueKind, "", batchPlayers/2)
	for i := 0; i < len(keys) && err == nil && len(b.news) < batchPlayers; i++ {
		var m match
		var rev store.Revision
		// A match that another node has just rated reads as one without teams.
		if rev, err = r.read(ctx, keys[i], &m); err == nil && m.Teams != nil {
			if err = r.rate(ctx, b, m); err == nil {
				b.changes = append(b.changes, &store.Change{Key: keys[i], From: rev})
			}
		}
		if errors.Is(err, store.ErrBadSide) {
			b.setAside, err = true, r.setAside(ctx, keys[i], err)
		}
	}
	return b, err
}

// setAside takes a match out of the queue because its record or a player's is
// damaged, which would otherwise hold up all later matches. The record is kept.
func (r *Ratings) setAside(ctx context.Context, key string, cause error) error {
	rec, err := r.cfg.Store.Load(ctx, key)
	if err != nil || rec.Rev == (store.Revision{}) {
		return err
	}
	err = r.cfg.Store.Commit(ctx, &store.Change{Key: key, From: rec.Rev, To: store.Next(rec.Rev), Value: rec.Value, Index: &store.Index{}})
	if err == nil {
		r.cfg.Logger.Error("a match cannot be rated, and is set aside", "key", key, "error", cause)
	}
	return err
}

// rate adds a match to a batch. If it fails, the batch is as it was.
func (r *Ratings) rate(ctx context.Context, b *batch, m match) (err error) {
	skills, entries := make([][]Skill, len(m.Teams)), map[string]*entry{}
	for i, t := range m.Teams {
		for _, p := range t.Players {
			if p.Erased != nil {
				skills[i] = append(skills[i], *p.Erased)
				continue
			}
			id := idOf(p.User, m.Game, m.Pool)
			if entries[id] = b.entries[id]; entries[id] == nil {
				if entries[id], err = r.load(ctx, p.User, m.Game, m.Pool); err != nil {
					return err
				}
			}
			skills[i] = append(skills[i], entries[id].Skill)
		}
	}
	maps.Copy(b.entries, entries)
	skills = m.update(skills)
	shown := room.ShowRatings{Game: m.Game, Pool: m.Pool, Of: map[room.User]room.Rating{}}
	b.rooms[m.RoomID] = shown
	for i, t := range m.Teams {
		for j, p := range t.Players {
			if p.Erased != nil {
				continue
			}
			e := b.entries[idOf(p.User, m.Game, m.Pool)]
			if e.Name == "" || !p.Unnamed {
				e.Name = p.Name
			}
			change := Change{m.Source, e.Rating, e.After(skills[i][j], p.Won)}
			e.add(m.Source, change.After)
			b.news, shown.Of[p.User] = append(b.news, news{p.ID, change}), e.shown()
			if r.cfg.Record != nil {
				b.changes = append(b.changes, r.cfg.Record(change))
			}
		}
	}
	return nil
}

func (r *Ratings) commit(ctx context.Context, b *batch) error {
	var changes []*store.Change
	for _, e := range b.entries {
		changes = append(changes, e.changes()...)
	}
	err := r.cfg.Store.Commit(ctx, append(changes, b.changes...)...)
	if err != nil && !errors.Is(err, store.ErrConflict) && store.WasStored(ctx, r.cfg.Store, changes[0]) {
		return nil // only the reply was lost, so the players are still to be told
	}
	return err
}
