package rooms

import (
	"slices"
	"strings"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms/room"
)

// Count returns how many rooms the store holds.
func (e *Engine) Count() (int, error) {
	n, err := e.store.Count(e.ctx, roomKind)
	return n, e.Refusal(err)
}

// List returns up to limit of the rooms that carry a tag, and whose ids sort after
// the id after. Next is the after of the next page, or "" on the last.
func (e *Engine) List(tag Tag, after string, limit int) (rooms []*Snapshot, next string, err error) {
	keys, next, err := store.Page(e.ctx, e.store, string(tag), roomPrefix, after, limit)
	if err != nil {
		return nil, "", e.Refusal(err)
	}
	for _, key := range keys {
		switch at, err := e.Peek(strings.TrimPrefix(key, roomPrefix)); {
		case err == nil && slices.Contains(tags(at.room), string(tag)): // it may have changed since it was listed
			rooms = append(rooms, at)
		case err != nil && !room.Is(err, room.RoomNotFound) && !room.Unreadable(err):
			return nil, "", err
		}
	}
	return rooms, next, nil
}

// Find returns the id of the room that somebody means who has typed or pasted
// one. If there is no such room, it returns what they gave.
func (e *Engine) Find(typed string, door room.Door) (string, error) {
	id, err := room.CleanID(typed)
	if err != nil {
		return "", err
	}
	others := room.Spellings(id)
	if door == room.Native { // only native ids are sent as links
		others = append(others, room.Spellings(room.Unlinked(id))...)
	}
	return e.resolve(id, others)
}

// resolve returns the first of these spellings that is a room's id. If there is
// none, or a room has the very id that was given, it returns that.
func (e *Engine) resolve(id string, others []room.Spelling) (string, error) {
	others = slices.DeleteFunc(slices.Compact(others), func(other room.Spelling) bool { return other.ID == "" || other.ID == id })
	if len(others) == 0 {
		return id, nil
	}
	if _, err := e.Peek(id); !room.Is(err, room.RoomNotFound) {
		return id, err
	}
	for _, other := range others {
		if at, err := e.Peek(other.ID); err == nil && (!other.Code || at.room.Coded) {
			return other.ID, nil
		} else if err != nil && !room.Is(err, room.RoomNotFound) {
			return "", err
		}
	}
	return id, nil
}

const (
	// MaxStepsBytes is about the most that [Engine.Steps] returns at once.
	MaxStepsBytes = 2 << 20
	logPage       = 256
)

// Steps returns a room's logged steps from one position up to and including
// another, less those that were taken back, and the size of all that it read. If
// they are too large, it returns the first of them and more is true.
func (e *Engine) Steps(of *Snapshot, from, to uint64) (steps []room.Step, size int, more bool, err error) {
	key, loaded := roomPrefix+of.ID(), 0
read:
	for {
		entries, moved, err := e.readLog(of, from)
		if err != nil {
			return nil, 0, false, e.Refusal(err)
		}
		loaded += moved
		for _, entry := range entries {
			if entry.Seq > to {
				break read
			}
			// The last few may yet be taken back by an entry that has not been read.
			if final := len(steps) - games.MaxUndoMoves; size >= MaxStepsBytes && final > 0 {
				steps, more = steps[:final], true
				break read
			}
			step, err := room.DecodeStep(entry.Seq, entry.Data)
			if err != nil {
				return nil, 0, false, e.Refusal(err)
			}
			steps, size, from = room.Standing(steps, step), size+len(entry.Data)+room.EntryOverhead, entry.Seq+1
		}
		if len(entries) < logPage {
			break
		}
	}
	// The id may have passed to another room, whose log is not ours to read.
	if rec, err := e.store.Load(e.ctx, key); err != nil {
		return nil, 0, false, e.Refusal(err)
	} else if rec.Rev.Epoch != of.epoch {
		return nil, 0, false, room.ErrNoRoom
	}
	return steps, max(size, loaded), more, nil
}
