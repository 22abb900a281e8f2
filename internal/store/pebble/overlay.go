package pebble

import (
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/internal/store/packed"
)

// maxHeads bounds the records whose revision is remembered, at about 200 bytes
// each. Those with unfolded changes stay regardless; the journal bounds them.
const maxHeads = 1 << 16

var noRecord store.Revision

// A head is the latest durable state of a record. A clean head only saves a read
// at the next compare-and-set; a dirty one holds what Pebble has not been given.
//
// [Store.mu] guards it, but the commit that holds it may read rev and loaded.
type head struct {
	header
	key    string
	loaded bool // the header has been read
	held   bool // a commit has it

	changedAt int64 // on the clock; only the committer uses it, and without the lock

	value   []byte
	log     packed.Log // the entries after the chunks
	last    uint64     // the number of the last of them
	logSize int        // what the last chunk suggests the next will take
	dirty   bool
	trimmed bool // logStart has risen
	wiped   bool // the chunks in Pebble are those of a deleted record
}

// addHead makes a head that is yet to be loaded.
func (s *Store) addHead(key string) *head {
	h := &head{key: key}
	s.heads[key] = h
	return h
}

// evict forgets the clean heads among a few, which map order picks at random.
func (s *Store) evict() {
	tries := 8
	for key, h := range s.heads {
		if !h.dirty && !h.held {
			delete(s.heads, key)
		}
		if tries--; tries == 0 {
			return
		}
	}
}

// overlay shows a durable change to readers. The caller holds s.mu.
func (s *Store) overlay(h *head, c *store.Change) {
	if !h.dirty {
		h.dirty = true
		s.dirty, s.unfolded = append(s.dirty, h), s.unfolded+readWeight
	}
	if c.To == noRecord {
		h.wiped = h.wiped || h.logEnd > 0
		h.header, h.value, h.log = header{}, nil, nil
		return
	}
	if c.Index != nil && c.Index.Due != 0 {
		s.dueFloor.lower(c.Index.Due)
	}
	h.rev, h.value = c.To, append(h.value[:0], c.Value...)
	if c.TrimLog > h.logStart {
		h.logStart, h.trimmed = c.TrimLog, true
		h.log = h.log.From(c.TrimLog)
	}
	if c.Entry.Data == nil {
		return
	}
	h.logStart = min(h.logStart, c.Entry.Seq)
	// A replayed entry may be in a chunk already.
	if c.Entry.Seq >= h.logEnd {
		if h.log == nil {
			h.log = make(packed.Log, 0, h.logSize)
		}
		h.log, h.last = h.log.Append(c.Entry), c.Entry.Seq
	}
}
