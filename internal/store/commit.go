package store

import (
	"bytes"
	"context"
	"errors"
)

// MaxAttempts bounds how often one change may lose the race to other nodes.
const MaxAttempts = 50

// ErrContended reports that a change has lost the race [MaxAttempts] times.
var ErrContended = errors.New("other nodes keep changing the record")

// Delete deletes a record, unless it has changed since it was at a revision.
func Delete(ctx context.Context, s Store, key string, at Revision) error {
	if err := s.Commit(ctx, &Change{Key: key, From: at}); !errors.Is(err, ErrConflict) {
		return err
	}
	return nil
}

// WasStored reports whether a change whose outcome was lost is in the store.
func WasStored(ctx context.Context, s Store, c *Change) bool {
	rec, err := s.Load(ctx, c.Key)
	return err == nil && rec.Rev == c.To && (c.To == Revision{} || bytes.Equal(rec.Value, c.Value))
}
