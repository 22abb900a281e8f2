package rooms

import "github.com/parlor/parlor/internal/room"

const (
	maxReplayBytes = 2 << 20 // in one reply
	logPage        = 256
)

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
			step, err := room.DecodeStep(e.Seq, e.Data)
			if err != nil {
				return nil, false, s.unavailable(err)
			}
			steps, size, from = append(steps, step), size+len(e.Data)+room.EntryOverhead, e.Seq+1
		}
		if more = false; len(entries) < logPage {
			break
		}
	}
	// The id may have passed to another room, whose log is not ours to read.
	if rec, err := s.store.Load(s.ctx, key); err != nil {
		return nil, false, s.unavailable(err)
	} else if rec.Rev.Epoch != of.epoch {
		return nil, false, room.ErrNoRoom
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
	res, err := c.submit(ref, room.Look{}, c.requireInRoom)
	if err != nil {
		return nil, err
	}
	r := res.snapshot.room
	last := r.Match
	if r.Phase() == Playing {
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
	if match < r.Log.Oldest {
		return nil, Refuse(WrongState, "Match %d is no longer kept", match)
	}
	end := room.Position(match+1, 0) - 1
	steps, more, err := c.s.Steps(res.snapshot, room.Position(match, min(from, 1<<32-1)), end)
	if err != nil {
		return nil, err
	}
	replay := &Replay{Match: match, Steps: append([]Step{}, steps...)}
	if more {
		replay.Next = new(from + uint64(len(steps)))
	}
	return replay, nil
}
