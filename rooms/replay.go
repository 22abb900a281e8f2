package rooms

import (
	"encoding/json"
)

// A room's log keeps two generations of matches. Dropping a whole generation
// at a time is far cheaper in a store than dropping a match with each rematch.
const (
	generationMatches = 16
	generationBytes   = 8 << 20
	maxMatchLogBytes  = 8 << 20 // a longer match plays on, but is logged no further
	maxReplayBytes    = 2 << 20 // in one reply
	logPage           = 256
)

// history is how much of a room's log is kept.
type history struct {
	oldest, recent          uint64 // the first match of each generation
	recentBytes, matchBytes int
}

// begin notes a new match, and returns the position below which the log may
// now be dropped, or 0.
func (h *history) begin(match uint64) (trim uint64) {
	h.matchBytes = 0
	switch {
	case match == 1:
		h.oldest, h.recent = 1, 1
	case match-h.recent >= generationMatches || h.recentBytes >= generationBytes:
		if h.oldest < h.recent {
			trim = position(h.recent, 0)
		}
		h.oldest, h.recent, h.recentBytes = h.recent, match, 0
	}
	return trim
}

// admit reports whether the match's log has room for another entry.
func (h *history) admit(size int) bool {
	if h.matchBytes >= maxMatchLogBytes {
		return false
	}
	size += 32 // what the store spends on an entry
	h.matchBytes += size
	h.recentBytes += size
	return true
}

// position numbers the steps of all a room's matches in order.
func position(match, step uint64) uint64 { return match<<32 | step }

// A Step is one entry of a room's log: a set-up, a move, a timeout or a
// departure. Its move may be a secret until the match is over.
type Step struct {
	Position uint64
	Seat     int             // games.Spectator for a set-up or a timeout
	Move     json.RawMessage // nil unless it is a move
	View     json.RawMessage // the spectator's, afterwards
}

// MarshalJSON gives the step as clients see it.
func (s Step) MarshalJSON() ([]byte, error) {
	b := appendSeat([]byte(`{"seat":`), s.Seat)
	b = appendRaw(append(b, `,"move":`...), s.Move)
	b = appendRaw(append(b, `,"view":`...), s.View)
	return append(b, '}'), nil
}

// Steps returns a room's logged steps from one position up to and including
// another. If they are too large for one reply, it returns the first of them
// and more is true. It is for doors that must not skip a move.
func (s *Service) Steps(of *Snapshot, from, to uint64) (steps []Step, more bool, err error) {
	key, size := roomPrefix+of.ID(), 0
read:
	for {
		entries, err := s.store.Log(s.ctx, key, from, logPage)
		if err != nil {
			return nil, false, s.unavailable(err)
		}
		for _, e := range entries {
			if more = e.Seq <= to; !more || size >= maxReplayBytes {
				break read
			}
			step, err := decodeStep(e)
			if err != nil {
				return nil, false, s.unavailable(err)
			}
			steps, size, from = append(steps, step), size+len(e.Data)+32, e.Seq+1
		}
		if more = false; len(entries) < logPage {
			break
		}
	}
	// The id may have passed to another room, whose log is not ours to read.
	if rec, err := s.store.Load(s.ctx, key); err != nil {
		return nil, false, s.unavailable(err)
	} else if rec.Rev.Epoch != of.epoch {
		return nil, false, errNoRoom
	}
	return steps, more, nil
}

// A Replay is a finished match, or a stretch of one.
type Replay struct {
	Match uint64  `json:"match"`
	Steps []Step  `json:"steps"`
	Next  *uint64 `json:"next"` // the step to ask for next; nil after the last
}

// Replay returns a finished match from one step on, to someone in the room.
// Match 0 stands for the last to finish.
func (c *Client) Replay(ref Ref, match, from uint64) (*Replay, error) {
	res, err := c.request(ref, look{}, c.requireInRoom)
	if err != nil {
		return nil, err
	}
	r := res.snapshot.room
	last := r.match
	if r.phase() == Playing {
		last--
	}
	switch {
	case last == 0:
		return nil, Refuse(WrongState, "No match has finished in this room")
	case match == 0:
		match = last
	case match > last:
		return nil, Refuse(WrongState, "Match %d has not finished", match)
	}
	if match < r.history.oldest {
		return nil, Refuse(WrongState, "Match %d is no longer kept", match)
	}
	end := position(match+1, 0) - 1
	steps, more, err := c.s.Steps(res.snapshot, position(match, min(from, 1<<32-1)), end)
	if err != nil {
		return nil, err
	}
	replay := &Replay{Match: match, Steps: append([]Step{}, steps...)}
	if more {
		replay.Next = new(from + uint64(len(steps)))
	}
	return replay, nil
}

func (c *Client) requireInRoom(h *hotRoom) error {
	if h.room.holder(c.player) == nil && !c.in(h.id) {
		return errNotInRoom
	}
	return nil
}
