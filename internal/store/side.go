package store

import (
	"context"
	"encoding/binary"
	"errors"
)

// A Side is a record that is no room, such as a script's source or a notice.
// It is due when its time is up, and a [Sweeper] then deletes it.
type Side struct {
	Rev   Revision // zero if there is no record
	Until int64    // on the store's clock; 0 for a permanent record
	Data  []byte
}

// sideFormat is the first byte of a side record. Until, the length of Data and Data follow.
const sideFormat = 1

// ErrBadSide reports a record that [LoadSide] cannot read, however often it tries.
var ErrBadSide = errors.New("the side record is damaged, or from a newer release")

// Found reports whether there is such a record.
func (v Side) Found() bool { return v.Rev != Revision{} }

// Expired reports whether the record's time is up.
func (v Side) Expired(now int64) bool { return v.Until != 0 && v.Until <= now }

// Put returns the change that stores v under a key, over any record that is there.
func (v Side) Put(key string, tags ...string) *Change {
	return &Change{Key: key, To: Next(Revision{}), Overwrite: true, Value: v.encode(), Index: &Index{Tags: tags, Due: v.Until}}
}

// Swap returns the change that stores v if the record is still at v.Rev. The
// record keeps its tags, unless others are given.
func (v Side) Swap(key string, tags ...string) *Change {
	return &Change{Key: key, From: v.Rev, To: Next(v.Rev), Value: v.encode(), Index: &Index{Tags: tags, KeepTags: len(tags) == 0, Due: v.Until}}
}

func (v Side) encode() []byte {
	value := binary.AppendVarint([]byte{sideFormat}, v.Until)
	return append(binary.AppendVarint(value, int64(len(v.Data))), v.Data...)
}

// LoadSide returns a side record, or the zero Side if there is none.
func LoadSide(ctx context.Context, s Store, key string) (Side, error) {
	rec, err := s.Load(ctx, key)
	if err != nil || rec.Rev == (Revision{}) {
		return Side{}, err
	}
	if len(rec.Value) == 0 || rec.Value[0] != sideFormat {
		return Side{}, ErrBadSide
	}
	until, n := binary.Varint(rec.Value[1:])
	rest := rec.Value[1+max(n, 0):]
	size, m := binary.Varint(rest)
	if n <= 0 || m <= 0 || size != int64(len(rest)-m) {
		return Side{}, ErrBadSide
	}
	return Side{rec.Rev, until, rest[m:]}, nil
}
