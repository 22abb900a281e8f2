// Package history keeps the results of matches as records of their own, which
// outlive their rooms. It must not know how a room changes.
package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/store"
)

// A Match is a match as a site is told of it. This JSON is also its stored form.
type Match struct {
	ID      string          `json:"id"`
	RoomID  string          `json:"roomId"`
	Number  uint64          `json:"match"`
	Game    string          `json:"game"`
	Options json.RawMessage `json:"options"`
	Roster  []Player        `json:"roster"`
	// StartedAt and FinishedAt are Unix milliseconds.
	StartedAt  int64          `json:"startedAt"`
	FinishedAt int64          `json:"finishedAt,omitempty"`
	Outcome    *games.Outcome `json:"outcome,omitempty"`
}

// A Player is someone who played in a [Match].
type Player struct {
	Seat int     `json:"seat"`
	Name string  `json:"name"`
	Bot  bool    `json:"bot"`
	User *string `json:"user"`
	Left bool    `json:"left"`
	Out  bool    `json:"out"`
}

// A Filter chooses matches. An empty field chooses all.
type Filter struct{ User, Game string }

// A Page is some matches, newest first.
type Page struct {
	Matches []json.RawMessage `json:"matches"`
	Cursor  *string           `json:"cursor"` // nil on the last page
}

// ErrCursor is returned for a cursor that no [Page] had.
var ErrCursor = errors.New("that is not a cursor of matches")

// A History is safe for concurrent use.
type History struct {
	Store store.Store
	TTL   time.Duration
}

// Keys and tags are part of the stored format. A key counts down from the
// match's end, so that a tag lists the newest first. Each filter has a tag, so
// that a page visits no match that is not on it.
const keyPrefix = "result/"

func key(m *Match) string {
	return fmt.Sprintf("%s%016x%s", keyPrefix, math.MaxInt64-m.FinishedAt, m.ID)
}

func (f Filter) tag() string { return "h" + strconv.Itoa(len(f.User)) + ":" + f.User + f.Game }

// cursorShape is that of a key, less its prefix.
var cursorShape = regexp.MustCompile(`^([0-9a-f]{16}\w{1,64})?$`)

// Keep returns the write that stores a finished match. There is none unless someone in it was signed in.
func (h History) Keep(m *Match) []store.Put {
	var tags []string
	for _, p := range m.Roster {
		if p.User != nil {
			tags = append(tags, Filter{User: *p.User}.tag(), Filter{*p.User, m.Game}.tag())
		}
	}
	if tags == nil {
		return nil
	}
	tags = append(tags, Filter{}.tag(), Filter{Game: m.Game}.tag())
	slices.Sort(tags)          // a user who left and came back is in the roster twice
	data, _ := json.Marshal(m) // its raw parts were checked as they came in
	record := store.Side{Until: h.Store.Now() + h.TTL.Milliseconds(), Data: data}
	return []store.Put{record.Put(key(m), slices.Compact(tags)...)}
}

// List returns up to limit matches, from the start or after a page's cursor.
func (h History) List(ctx context.Context, f Filter, cursor string, limit int) (Page, error) {
	if !cursorShape.MatchString(cursor) {
		return Page{}, ErrCursor
	}
	keys, err := h.Store.Tagged(ctx, f.tag(), keyPrefix+cursor, limit+1)
	if err != nil {
		return Page{}, fmt.Errorf("listing matches: %w", err)
	}
	page := Page{Matches: []json.RawMessage{}}
	if len(keys) > limit {
		keys = keys[:limit]
		page.Cursor = new(strings.TrimPrefix(keys[limit-1], keyPrefix))
	}
	for _, key := range keys {
		record, err := store.LoadSide(ctx, h.Store, key)
		if err != nil {
			return Page{}, fmt.Errorf("loading %s: %w", key, err)
		}
		if record.Until > h.Store.Now() { // otherwise it has been swept, or is about to be
			page.Matches = append(page.Matches, record.Data)
		}
	}
	return page, nil
}
