package redis

import (
	"context"
	_ "embed" // for the scripts
	"encoding/binary"
	"errors"
	"fmt"

	redigo "github.com/gomodule/redigo/redis"

	"github.com/parlor/parlor/internal/store"
)

var (
	//go:embed commit.lua
	commitSource string
	commitScript = redigo.NewScript(commitKeys, commitSource)
)

const (
	commitKeys   = 2 // the record and its log
	seqSize      = 8
	revisionSize = 16
)

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string) (store.Record, error) {
	fields, err := redigo.ByteSlices(s.do(ctx, "HMGET", s.prefix+"record:"+key, "rev", "value"))
	if err != nil {
		return store.Record{}, fmt.Errorf("redis: load: %w", err)
	}
	rev, value := fields[0], fields[1]
	if rev == nil {
		return store.Record{}, nil
	}
	if value == nil || len(rev) != revisionSize {
		return store.Record{}, fmt.Errorf("redis: the record %q is damaged", key)
	}
	return store.Record{Rev: readRevision(rev), Value: value}, nil
}

// Commit implements [store.Store]. It sends the change at most once.
func (s *Store) Commit(ctx context.Context, c *store.Change) error { return s.CommitWith(ctx, c, nil) }

// CommitWith implements [store.Batcher].
func (s *Store) CommitWith(ctx context.Context, c *store.Change, puts []store.Put) error {
	// Without a heartbeat, the change may have been judged by a clock that is not the data's.
	if fault := s.fault.Load(); fault != nil {
		return fmt.Errorf("redis: commit: %w", *fault)
	}
	var entry, trim []byte
	if c.Entry.Data != nil {
		entry = append(seqBytes(c.Entry.Seq), c.Entry.Data...)
	}
	if c.TrimLog > 0 {
		trim = seqBytes(c.TrimLog)
	}
	args := []any{
		s.prefix + "record:" + c.Key, s.prefix + "log:" + c.Key,
		revisionArg(c.From), revisionArg(c.To), c.Value, entry, trim,
		s.bus.prefix + c.Key, hintHeader(s.node, c.From, c.To),
	}

	index := c.Index
	if c.To == (store.Revision{}) || c.From == (store.Revision{}) && index == nil {
		index = &store.Index{}
	}
	if index != nil {
		args = appendIndex(append(args, s.prefix, c.Key), index)
	} else if len(puts) > 0 {
		args = append(args, s.prefix, "")
	}
	for _, p := range puts {
		args = appendIndex(append(args, p.Key, revisionArg(p.To), p.Value), &p.Index)
	}

	done, err := redigo.Bool(s.runCommit(ctx, args))
	switch {
	case err != nil:
		return fmt.Errorf("redis: commit: %w", err)
	case !done:
		return store.ErrConflict
	}
	return nil
}

// Log implements [store.Store].
func (s *Store) Log(ctx context.Context, key string, from uint64, limit int) ([]store.Entry, error) {
	members, err := redigo.ByteSlices(s.do(ctx, "ZRANGEBYLEX", s.prefix+"log:"+key, "["+string(seqBytes(from)), "+", "LIMIT", 0, limit))
	if err != nil {
		return nil, fmt.Errorf("redis: read a log: %w", err)
	}
	var entries []store.Entry
	for _, member := range members {
		if len(member) < seqSize {
			return nil, fmt.Errorf("redis: the log of %q is damaged", key)
		}
		entries = append(entries, store.Entry{Seq: binary.BigEndian.Uint64(member), Data: member[seqSize:]})
	}
	return entries, nil
}

// Tagged implements [store.Store].
func (s *Store) Tagged(ctx context.Context, tag, after string, limit int) ([]string, error) {
	keys, err := redigo.Strings(s.do(ctx, "ZRANGEBYLEX", s.prefix+"tag:"+tag, "("+after, "+", "LIMIT", 0, limit))
	if err != nil {
		return nil, fmt.Errorf("redis: list by tag: %w", err)
	}
	return keys, nil
}

// Due implements [store.Store].
func (s *Store) Due(ctx context.Context, now int64, limit int) ([]string, error) {
	keys, err := redigo.Strings(s.do(ctx, "ZRANGEBYSCORE", s.prefix+"due", "-inf", now, "LIMIT", 0, limit))
	if err != nil {
		return nil, fmt.Errorf("redis: list what is due: %w", err)
	}
	return keys, nil
}

// Count implements [store.Store].
func (s *Store) Count(ctx context.Context, kind string) (int, error) {
	n, err := redigo.Int(s.do(ctx, "HGET", s.prefix+"count", kind))
	if err != nil && !errors.Is(err, redigo.ErrNil) {
		return 0, fmt.Errorf("redis: count: %w", err)
	}
	return n, nil
}

func appendIndex(args []any, index *store.Index) []any {
	args = append(args, index.Due, len(index.Tags))
	for _, tag := range index.Tags {
		args = append(args, tag)
	}
	return args
}

func seqBytes(seq uint64) []byte { return binary.BigEndian.AppendUint64(nil, seq) }

// revisionArg is a revision as the script takes it: empty for no record.
func revisionArg(rev store.Revision) []byte {
	if rev == (store.Revision{}) {
		return nil
	}
	return appendRevision(make([]byte, 0, revisionSize), rev)
}

func appendRevision(b []byte, rev store.Revision) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, rev.Epoch), rev.Seq)
}

func readRevision(b []byte) store.Revision {
	return store.Revision{Epoch: binary.BigEndian.Uint64(b), Seq: binary.BigEndian.Uint64(b[8:])}
}
