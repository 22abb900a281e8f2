package store

import (
	"cmp"
	"context"
)

// KeyPage is how many keys [EachKey] asks for at a time.
const KeyPage = 1000

// EachKey visits every key at least once, until visit fails or ctx ends.
func EachKey(ctx context.Context, s Reader, visit func(key string) error) error {
	for cursor := ""; ; {
		keys, next, err := s.Keys(ctx, cursor, KeyPage)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if err := cmp.Or(visit(key), context.Cause(ctx)); err != nil {
				return err
			}
		}
		if cursor = next; cursor == "" {
			return nil
		}
	}
}

// Page returns a page of the keys that carry a tag, all of which begin with prefix. A cursor
// is a key without that prefix. It is "" for the first page, and next is "" on the last.
func Page(ctx context.Context, s Store, tag, prefix, cursor string, limit int) (keys []string, next string, err error) {
	keys, err = s.Tagged(ctx, tag, prefix+cursor, limit+1)
	if len(keys) > limit {
		keys, next = keys[:limit], keys[limit-1][len(prefix):]
	}
	return keys, next, err
}
