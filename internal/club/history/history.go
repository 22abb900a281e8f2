// Package history keeps the results of matches as records of their own, which
// outlive their rooms. It must not know how a room changes.
package history

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms"
	"github.com/parlor/parlor/rooms/room"
)

// A Filter chooses matches. An empty field chooses all.
type Filter struct{ User, Game string }

// A Page is some results, newest first.
type Page struct {
	Matches []rooms.Result `json:"matches"`
	Cursor  *string        `json:"cursor"` // nil on the last page
}

// A History is safe for concurrent use.
type History struct {
	Store store.Store
	TTL   time.Duration
}

// Keys and tags are part of the stored format. A key counts down from the
// match's end, so that a tag lists the newest first. Each filter has a tag, so
// that a page visits no match that is not on it.
const keyPrefix = "history/"

func keyOf(r rooms.Result) string {
	return fmt.Sprintf("%s%016x%s", keyPrefix, math.MaxInt64-r.FinishedAt, r.ID)
}

func (f Filter) tag() string { return "h" + strconv.Itoa(len(f.User)) + ":" + f.User + f.Game }

// cursorShape matches a key without its prefix.
var cursorShape = regexp.MustCompile(`^([0-9a-f]{16}[\w-]{1,64})?$`)

// Record returns the writes that store a step's results, of matches with a
// signed-in player. It suits [rooms.Listener.Record].
func (h History) Record(step *rooms.Event) (puts []*store.Change) {
	for _, result := range step.Results {
		if tags := tagsOf(result); tags != nil {
			data, _ := json.Marshal(result) // a room's JSON is valid
			record := store.Side{Until: h.Store.Now() + h.TTL.Milliseconds(), Data: data}
			puts = append(puts, record.Put(keyOf(result), tags...))
		}
	}
	return puts
}

// tagsOf returns the tags of the filters that choose a result, or nil if no user played.
func tagsOf(r rooms.Result) (tags []string) {
	for _, member := range r.Roster {
		if user := string(member.User); user != "" {
			tags = append(tags, Filter{User: user}.tag(), Filter{user, r.Game}.tag())
		}
	}
	if tags == nil && !slices.ContainsFunc(r.Roster, func(m room.Member) bool { return m.ID == room.Erased }) {
		return nil
	}
	tags = append(tags, Filter{}.tag(), Filter{Game: r.Game}.tag())
	slices.Sort(tags)
	return slices.Compact(tags) // a user who left and came back is in the roster twice
}

// List returns up to limit matches, from the start or after a page's cursor.
func (h History) List(ctx context.Context, f Filter, cursor string, limit int) (Page, error) {
	if !cursorShape.MatchString(cursor) {
		return Page{}, room.Refuse(room.BadRequest, "cursor must be that of an earlier page")
	}
	keys, next, err := store.Page(ctx, h.Store, f.tag(), keyPrefix, cursor, limit)
	if err != nil {
		return Page{}, fmt.Errorf("listing matches: %w", err)
	}
	page := Page{Matches: []rooms.Result{}}
	if next != "" {
		page.Cursor = &next
	}
	for _, key := range keys {
		record, err := store.LoadSide(ctx, h.Store, key)
		if err != nil {
			return Page{}, fmt.Errorf("loading %s: %w", key, err)
		}
		if record.Until <= h.Store.Now() { // it has been swept, or is about to be
			continue
		}
		var result rooms.Result
		if err := json.Unmarshal(record.Data, &result); err != nil {
			return Page{}, fmt.Errorf("reading %s: %w", key, err)
		}
		page.Matches = append(page.Matches, result)
	}
	return page, nil
}
