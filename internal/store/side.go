package store

import (
	"context"
	"encoding/binary"
	"errors"
)

// A Side is a record that is no room, such as a script's source or a notice.
// It is due when its time is up, and whoever sweeps the store then deletes it.
type Side struct {
	Rev   Revision // zero if there is no record
	Until int64
	Data  []byte
}

// sideFormat is the first byte of a side record. Until, the length of Data and Data follow.
const sideFormat = 1

// MaxAttempts bounds how often one change may lose the race to other nodes.
const MaxAttempts = 50

// ErrContended reports that a change has lost the race [MaxAttempts] times.
var ErrContended = errors.New("other nodes keep changing the record")

var errBadSide = errors.New("the side record is damaged, or from a newer release")

// Found reports whether there is such a record.
func (v Side) Found() bool { return v.Rev != Revision{} }

// Put returns the write that stores v under a key, in place of the record at v.Rev.
func (v Side) Put(key string, tags ...string) Put {
	value := binary.AppendVarint([]byte{sideFormat}, v.Until)
	value = append(binary.AppendVarint(value, int64(len(v.Data))), v.Data...)
	return Put{Key: key, To: Next(v.Rev), Value: value, Index: Index{Tags: tags, Due: v.Until}}
}

// LoadSide returns a side record, or the zero Side if there is none.
func LoadSide(ctx context.Context, s Store, key string) (Side, error) {
	rec, err := s.Load(ctx, key)
	if err != nil || rec.Rev == (Revision{}) {
		return Side{}, err
	}
	if len(rec.Value) == 0 || rec.Value[0] != sideFormat {
		return Side{}, errBadSide
	}
	until, n := binary.Varint(rec.Value[1:])
	rest := rec.Value[1+max(n, 0):]
	size, m := binary.Varint(rest)
	if n <= 0 || m <= 0 || size != int64(len(rest)-m) {
		return Side{}, errBadSide
	}
	return Side{rec.Rev, until, rest[m:]}, nil
}

// SwapSide stores v if the record is still at v.Rev.
func SwapSide(ctx context.Context, s Store, key string, v Side) error {
	return commitPut(ctx, s, v.Rev, v.Put(key))
}

func commitPut(ctx context.Context, s Store, from Revision, p Put) error {
	return s.Commit(ctx, &Change{Key: p.Key, From: from, To: p.To, Value: p.Value, Index: &p.Index})
}

// Overwrite makes one put by itself.
func Overwrite(ctx context.Context, s Store, p Put) error {
	for range MaxAttempts {
		rec, err := s.Load(ctx, p.Key)
		if err == nil {
			p.To = Next(rec.Rev)
			err = commitPut(ctx, s, rec.Rev, p)
		}
		if !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return ErrContended
}

// Delete deletes a record, unless it has changed since it was at a revision.
func Delete(ctx context.Context, s Store, key string, at Revision) error {
	if err := s.Commit(ctx, &Change{Key: key, From: at}); !errors.Is(err, ErrConflict) {
		return err
	}
	return nil
}

// CommitWith commits a change and puts. In a store that is no [Batcher] the
// puts go first, so they may be stored though the change is not.
func CommitWith(ctx context.Context, s Store, c *Change, puts []Put) error {
	if len(puts) == 0 {
		return s.Commit(ctx, c)
	}
	if batcher, ok := s.(Batcher); ok {
		return batcher.CommitWith(ctx, c, puts)
	}
	for _, p := range puts {
		if err := Overwrite(ctx, s, p); err != nil {
			return err
		}
	}
	return s.Commit(ctx, c)
}
