package ratings

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"

	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms/room"
)

// Keys and tags are part of the stored format. A rating is two permanent records:
//
//	rating/ID     holds it, and is tagged with its user
//	rank/NTIEID   is empty, and is tagged with its table
//
// N counts down from the rating, so that a table's tag lists the best first. TIE is random,
// and orders equal ratings. ID is a hash of the user and the table. A player could test a
// guess at a user against it, so it must not decide the order, or be in a leaderboard's cursor.
const (
	ratingPrefix = "rating/"
	rankPrefix   = "rank/"
	idLength     = 32

	maxRecent = 30
)

func idOf(user room.User, game, pool string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", user, game, pool))
	return fmt.Sprintf("%x", sum[:idLength/2])
}

func (s stored) rankKey(id string) string {
	return fmt.Sprintf("%s%08x%016x%s", rankPrefix, math.MaxInt32-int64(s.Rating.Rating), s.Tie, id)
}

func userTag(user room.User) string     { return "ru" + string(user) }
func tableTag(game, pool string) string { return "rt" + strconv.Itoa(len(game)) + ":" + game + pool }

// A Record is a rating and its recent matches.
type Record struct {
	Rating
	Recent []Point `json:"recent,omitempty"` // oldest first
}

// A Point is what one match did to a rating.
type Point struct {
	ID         string `json:"id"`
	FinishedAt int64  `json:"finishedAt"`
	Before     int    `json:"before"`
	After      int    `json:"after"`
}

// stored is a Record as the store has it.
type stored struct {
	Record
	Tie uint64 `json:"tie"`
}

// An entry is a Record that is being changed.
type entry struct {
	stored
	id, table string
	rev       store.Revision // zero for a newcomer
	rank      string         // the key that it was loaded with
}

// load returns a user's entry in a table, which is a newcomer's if there is none.
func (r *Ratings) load(ctx context.Context, user room.User, game, pool string) (*entry, error) {
	e := &entry{stored: stored{Record{Rating: Newcomer()}, rand.Uint64()}, id: idOf(user, game, pool), table: tableTag(game, pool)}
	if e.User, e.Game = user, game; pool != "" {
		e.Pool = &pool
	}
	rev, err := r.read(ctx, ratingPrefix+e.id, &e.stored)
	e.rev, e.rank = rev, e.rankKey(e.id)
	return e, err
}

// read decodes a side record, if there is one, and returns its revision. For a
// damaged one, the error is [store.ErrBadSide].
func (r *Ratings) read(ctx context.Context, key string, into any) (store.Revision, error) {
	side, err := store.LoadSide(ctx, r.cfg.Store, key)
	if err == nil && side.Found() && json.Unmarshal(side.Data, into) != nil {
		err = store.ErrBadSide
	}
	if err != nil {
		return side.Rev, fmt.Errorf("reading %s: %w", key, err)
	}
	return side.Rev, nil
}

func (e *entry) add(from Source, now Rating) {
	e.Recent = append(e.Recent[max(0, len(e.Recent)+1-maxRecent):], Point{from.ID, from.FinishedAt, e.Rating.Rating, now.Rating})
	e.Rating = now
}

// changes returns the writes that store the entry, if nobody else has meanwhile.
func (e *entry) changes() []*store.Change {
	data, _ := json.Marshal(e.stored) // its numbers are finite
	rank := e.rankKey(e.id)
	changes := []*store.Change{store.Side{Rev: e.rev, Data: data}.Swap(ratingPrefix+e.id, userTag(e.User)), store.Side{}.Put(rank, e.table)}
	if rank != e.rank {
		changes = append(changes, &store.Change{Key: e.rank, Overwrite: true})
	}
	return changes
}

// Shown returns what a room shows of a user's rating. It suits [session.Hub.RatingOf].
func (r *Ratings) Shown(user room.User, game, pool string) (*room.Rating, error) {
	e, err := r.load(r.tasks.Context(), user, game, pool)
	return new(e.shown()), err
}

// A Page is some ratings.
type Page struct {
	Ratings []Record `json:"ratings"`
	Cursor  *string  `json:"cursor"` // nil on the last page
}

// Public returns the page as players may see it.
func (p Page) Public(aliases *room.AliasKey) Page {
	for i := range p.Ratings {
		p.Ratings[i].User = aliases.Public(p.Ratings[i].User)
	}
	return p
}

// Leaderboard returns up to limit ratings of a table, best first and without their
// recent matches, from the start or after a page's cursor.
func (r *Ratings) Leaderboard(ctx context.Context, game, pool, cursor string, limit int) (Page, error) {
	if err := room.CheckLength("A pool", pool, 0, room.MaxIDLength); err != nil {
		return Page{}, err
	}
	page, err := r.list(ctx, tableTag(game, pool), rankPrefix, cursor, limit, func(into *Record) any { return &into.Rating })
	if page.Cursor != nil {
		*page.Cursor = (*page.Cursor)[:len(*page.Cursor)-idLength]
	}
	// A rating may have changed since it was listed.
	slices.SortStableFunc(page.Ratings, func(a, b Record) int { return b.Rating.Rating - a.Rating.Rating })
	return page, err
}

// OfUser is like Leaderboard for all of a user's ratings, in no useful order and with their recent matches.
func (r *Ratings) OfUser(ctx context.Context, user room.User, cursor string, limit int) (Page, error) {
	return r.list(ctx, userTag(user), ratingPrefix, cursor, limit, func(into *Record) any { return into })
}

// cursorShape matches a leaderboard's cursor, NTIE, or that of a user's ratings, ID.
var cursorShape = regexp.MustCompile(`^([0-9a-f]{24,32})?$`)

// list returns a page of the ratings that a tag's rating or rank keys name. It decodes each into part(record),
// and leaves out any that is damaged or gone.
func (r *Ratings) list(ctx context.Context, tag, prefix, cursor string, limit int, part func(*Record) any) (Page, error) {
	if !cursorShape.MatchString(cursor) {
		return Page{}, room.Refuse(room.BadRequest, "cursor must be that of an earlier page")
	}
	if cursor != "" {
		cursor += "g" // sorts after every hex digit, so the cursor's own key is skipped
	}
	keys, next, err := store.Page(ctx, r.cfg.Store, tag, prefix, cursor, limit)
	if err != nil {
		return Page{}, fmt.Errorf("listing ratings: %w", err)
	}
	page := Page{Ratings: []Record{}}
	if next != "" {
		page.Cursor = &next
	}
	for _, key := range keys {
		var record Record
		switch rev, err := r.read(ctx, ratingPrefix+key[len(key)-idLength:], part(&record)); {
		case err == nil && rev != store.Revision{}:
			page.Ratings = append(page.Ratings, record)
		case err != nil && !errors.Is(err, store.ErrBadSide):
			return Page{}, err
		}
	}
	return page, nil
}
