// Package packed lays log entries end to end in one byte slice, which costs
// the garbage collector nothing to scan and a disk one record to write. It
// does not know where the bytes are kept.
package packed

import (
	"bytes"
	"encoding/binary"

	"github.com/parlor/parlor/internal/store"
)

// A Log is a run of entries in rising order, each a number, a length and the
// data. The layout is part of the data folder's format.
type Log []byte

// Append adds an entry, as the built-in append would.
func (l Log) Append(e store.Entry) Log {
	l = binary.AppendUvarint(l, e.Seq)
	l = binary.AppendUvarint(l, uint64(len(e.Data)))
	return append(l, e.Data...)
}

// From returns the part of l that holds the entries numbered seq and above.
func (l Log) From(seq uint64) Log {
	for {
		e, rest, ok := l.cut()
		if !ok || e.Seq >= seq {
			return l
		}
		l = rest
	}
}

// Collect appends copies of l's entries to dst, until dst holds limit of them.
func (l Log) Collect(dst []store.Entry, limit int) []store.Entry {
	for len(dst) < limit {
		e, rest, ok := l.cut()
		if !ok {
			break
		}
		dst, l = append(dst, store.Entry{Seq: e.Seq, Data: bytes.Clone(e.Data)}), rest
	}
	return dst
}

// cut splits off the first entry, if there is a whole one.
func (l Log) cut() (e store.Entry, rest Log, ok bool) {
	seq, n := binary.Uvarint(l)
	if n <= 0 {
		return e, nil, false
	}
	size, m := binary.Uvarint(l[n:])
	if m <= 0 || size > uint64(len(l)-n-m) {
		return e, nil, false
	}
	l = l[n+m:]
	return store.Entry{Seq: seq, Data: l[:size]}, l[size:], true
}
