// Package store is the contract that every store keeps, and what is built on it:
// side records, the sweep of due records and the routing of a bus's messages.
// It knows nothing of what a record means.
package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
)

// ErrConflict is returned by [Store.Commit] when a record is not at the
// revision that its change expects. Nothing was written.
var ErrConflict = errors.New("the record has changed")

// Errors from opening a [Source].
var (
	ErrNoData = errors.New("it holds no data of Parlor's")
	ErrInUse  = errors.New("it is in use: stop every server that uses it")
)

// A Store keeps records under compare-and-set. It is safe for concurrent use,
// and knows nothing of what the records mean.
//
// A key is a kind, a slash and a name ("room/K7QF2M"). Names and tags are any
// bytes. No read returns what a crash could still take back.
//
// A Store that can wait on a network bounds each call with a timeout of its own.
// Due and Count are polled, so they should cost next to nothing when they find
// nothing. In return they may miss what another node has committed in the last second.
type Store interface {
	Reader

	// Commit applies changes durably, all or none. No two may have the same key.
	// It has three outcomes: nil, [ErrConflict], or any other error, after which
	// they may or may not have been stored. It neither alters nor keeps them.
	Commit(ctx context.Context, changes ...*Change) error
	// Tagged returns up to limit keys that carry tag and sort after the key
	// after, in order.
	Tagged(ctx context.Context, tag, after string, limit int) ([]string, error)
	// Due returns up to limit keys that are due at now or before, earliest first.
	Due(ctx context.Context, now int64, limit int) ([]string, error)
	// SetClock moves the clock forward or back, durably. No other node may be up.
	SetClock(ctx context.Context, now int64) error
	// Check returns an error if commits cannot succeed at present.
	Check(ctx context.Context) error
	// Bus reaches the other nodes. It is nil if there can be none.
	Bus() Bus
}

// A Reader is the part of a [Store] that finds and reads whole records.
type Reader interface {
	// Load returns a record, or the zero Record if there is none.
	Load(ctx context.Context, key string) (Record, error)
	// Log returns up to limit of a record's log entries, from the one numbered
	// from, in order.
	Log(ctx context.Context, key string, from uint64, limit int) ([]Entry, error)
	// Count returns how many records there are of a kind, without visiting them.
	Count(ctx context.Context, kind string) (int, error)
	// Keys returns a page of about limit keys, and the cursor of the next page.
	// The cursor is "" for the first page, and after the last. Keys come in any
	// order and may repeat, and a page may be empty. A record that is made or
	// deleted during the walk may or may not be listed.
	Keys(ctx context.Context, cursor string, limit int) (keys []string, next string, err error)
	// Index returns a record's index, or the zero Index if there is no record.
	// Its tags come in any order, and may repeat.
	Index(ctx context.Context, key string) (Index, error)
	// Now reads the store-wide clock in milliseconds, without waiting. The
	// clock starts at the Unix time and stops while no node is up.
	Now() int64
}

// A Source is a stopped [Store] that is open only to be read. Nothing is written
// to it, not even by opening it, so it keeps its format and its clock stands
// still. Opening one fails with [ErrInUse] while a node is up, and with
// [ErrNoData] if none ever was.
type Source interface {
	Reader
	Close() error
}

// Kind returns the part of a key or topic before its first slash.
func Kind(key string) string {
	kind, _, _ := strings.Cut(key, "/")
	return kind
}

// A Revision names one state of a record. The zero Revision stands for no record.
type Revision struct {
	Epoch uint64 // random, and fixed for the record's life, so a reused key is told apart
	Seq   uint64 // rises with every commit
}

// Next returns the revision that a commit on top of r makes. The stride is
// random so that a store which has lost its latest commits, as a replica taking
// over may have, does not give one revision to two different states.
func Next(r Revision) Revision {
	if r == (Revision{}) {
		return Revision{Epoch: rand.Uint64() | 1, Seq: 1}
	}
	return Revision{r.Epoch, r.Seq + 1 + rand.Uint64N(1<<16)}
}

// A Record is a stored value.
type Record struct {
	Rev   Revision
	Value []byte
}

// An Entry is one item of a record's log.
type Entry struct {
	Seq  uint64 // rises, perhaps with gaps
	Data []byte
}

// A Change moves a record from one revision to another.
type Change struct {
	Key string
	// From is zero to create the record. To is zero to delete it, with its log
	// and its index; Value then only travels in the hint.
	From, To Revision
	// Overwrite skips the comparison, and From must be zero: any record that the
	// key has is deleted first. Such a change sends no hint.
	Overwrite bool
	Value     []byte
	// Entry is added to the log, unless its Data is nil.
	Entry Entry
	// TrimLog drops the log entries numbered below it.
	TrimLog uint64
	// Index replaces the record's index. Nil leaves it as it is, which is cheaper.
	Index *Index
}

// An Index is how a record is found without its key.
type Index struct {
	Tags []string
	// KeepTags leaves the record's tags as they are, and Tags must be empty.
	KeepTags bool
	Due      int64 // on the store's clock; 0 for never
}

// A Bus carries messages between the nodes that share a [Store]. Messages on
// a topic arrive in order, but any may be lost.
//
// Each compared change sends a hint to the other nodes, on the topic of its key.
type Bus interface {
	// Listen sets the receiver, once, before any other call. It is called from
	// one goroutine, must not block, and may keep the message.
	Listen(receive func(Message))
	// Subscribe returns once messages on the topic are being received.
	Subscribe(ctx context.Context, topic string) error
	// Unsubscribe undoes Subscribe, in call order and without waiting.
	Unsubscribe(topic string)
	// Publish sends a Note to a topic's subscribers, this node included.
	Publish(ctx context.Context, topic string, data []byte) error
}

// A Message is what a [Bus] delivers.
type Message struct {
	Kind     MessageKind
	Topic    string
	From, To Revision // of a Hint
	Data     []byte   // a Hint's Change.Value, or what was published
}

// MessageKind tells the kinds of [Message] apart.
type MessageKind uint8

// The kinds of [Message].
const (
	// Hint reports another node's commit.
	Hint MessageKind = iota
	// Note is a published message.
	Note
	// Gap has no topic. It reports that the bus is back after an outage.
	Gap
)
