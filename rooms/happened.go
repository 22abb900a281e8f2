package rooms

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/room"
)

// Happened is what one step did that may matter beyond its room. It is passed to [Config.Record].
type Happened struct {
	// ID names the step among those of all rooms.
	ID   string
	At   time.Time
	Room *Snapshot // as the step leaves it

	// Results are the matches that ended. One that a rematch or the room's
	// deletion cut short has the reason [games.Aborted].
	Results []Result
	// Started says that the room's match began.
	Started bool
	// Closed is why the room was deleted, if it was.
	Closed CloseReason
}

// A Result is a match that has ended. It holds no secret.
type Result struct {
	ID      string          `json:"id"` // see Snapshot.MatchID
	RoomID  string          `json:"roomId"`
	Match   uint64          `json:"match"`
	Game    string          `json:"game"`
	Options json.RawMessage `json:"options"`
	Roster  []Member        `json:"roster"`
	Outcome games.Outcome   `json:"outcome"`
	// These are in Unix milliseconds.
	StartedAt  int64 `json:"startedAt"`
	FinishedAt int64 `json:"finishedAt"`
}

// record returns what Config.Record wants stored with a step.
func (s *Service) record(d *room.Draft, after *Snapshot) []Put {
	h := &Happened{
		ID: fmt.Sprintf("%016x.%d", after.epoch, d.Version), At: time.UnixMilli(d.Clock + after.skew),
		Room: after, Started: d.Began, Closed: d.Closed,
	}
	if d.CutShort != nil {
		h.addResult(d.CutShort, games.Outcome{Winners: []int{}, Reason: games.Aborted})
	}
	if d.Finished {
		h.addResult(d.Room, *d.Status.Outcome)
	}
	return s.cfg.Record(h)
}

func (h *Happened) addResult(r *room.Room, outcome games.Outcome) {
	h.Results = append(h.Results, Result{
		ID: matchID(h.Room.epoch, r.Match), RoomID: r.ID, Match: r.Match, Game: r.GameName, Options: r.Options,
		Roster: r.Members(), Outcome: outcome, StartedAt: r.StartedAt, FinishedAt: h.At.UnixMilli(),
	})
}

func matchID(epoch, match uint64) string { return fmt.Sprintf("%016x-%d", epoch, match) }

func isNews(d *room.Draft) bool { return d.Began || d.Finished || d.Effect == room.Deleted }
