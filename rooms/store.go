package rooms

import "github.com/parlor/parlor/internal/store"

// The contract of a store, for programs that bring their own. The package that
// these names lead to documents each method.
type (
	// A Store keeps records under compare-and-set.
	Store = store.Store
	// A Batcher is a [Store] that can write other records along with a change.
	Batcher = store.Batcher
	// A Bus carries messages between the nodes that share a [Store].
	Bus = store.Bus

	// A Record is a stored value.
	Record = store.Record
	// A Revision names one state of a record.
	Revision = store.Revision
	// A Change moves a record from one revision to another.
	Change = store.Change
	// A Put writes a record along with a [Change].
	Put = store.Put
	// An Entry is one item of a record's log.
	Entry = store.Entry
	// An Index is how a record is found without its key.
	Index = store.Index
	// A Message is what a [Bus] delivers.
	Message = store.Message
	// MessageKind tells the kinds of [Message] apart.
	MessageKind = store.MessageKind
)

// The kinds of [Message].
const (
	Hint = store.Hint
	Note = store.Note
	Gap  = store.Gap
)

// ErrConflict is returned by a store's Commit when the record is not at the
// revision that the change expects. Nothing was written.
var ErrConflict = store.ErrConflict
