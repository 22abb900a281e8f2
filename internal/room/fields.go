package room

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A coder reads or writes the values that it is pointed at, so that one
// function lays out a record for both and the two cannot drift apart.
//
// The encoding is that of protocol buffers. Fields are coded in the order of
// their numbers, and a zero value is left out. After an error it reads nothing more.
type coder struct {
	reading bool
	buf     []byte
	last    field // the highest asked for in this message
	damaged bool
}

type field = protowire.Number

func (c *coder) require(ok bool) bool {
	if !ok && c.reading {
		c.buf, c.damaged = nil, true
	}
	return ok
}

// begin codes a field's tag, and reports whether its value follows.
func (c *coder) begin(f field, kind protowire.Type, set bool) bool {
	if !c.reading {
		if set {
			c.buf = protowire.AppendTag(c.buf, f, kind)
		}
		return set
	}
	c.last = f
	next, nextKind, size := protowire.ConsumeTag(c.buf)
	if size < 0 || next != f || !c.require(nextKind == kind) {
		return false
	}
	c.buf = c.buf[size:]
	return true
}

func number[T ~int | ~int64 | ~uint8 | ~uint64](c *coder, f field, v *T) {
	if !c.begin(f, protowire.VarintType, *v != 0) {
		return
	}
	if !c.reading {
		c.buf = protowire.AppendVarint(c.buf, uint64(*v))
	} else if n, size := protowire.ConsumeVarint(c.buf); c.require(size > 0) {
		*v, c.buf = T(n), c.buf[size:]
	}
}

func (c *coder) flag(f field, v *bool) {
	var n uint8
	if *v {
		n = 1
	}
	number(c, f, &n)
	if c.reading {
		*v = n != 0
	}
}

func (c *coder) float(f field, v *float64) {
	bits := math.Float64bits(*v)
	number(c, f, &bits)
	if c.reading {
		*v = math.Float64frombits(bits)
	}
}

// take reads a value that is preceded by its length. The bytes are only lent.
func (c *coder) take() []byte {
	value, size := protowire.ConsumeBytes(c.buf)
	if c.require(size > 0) {
		c.buf = c.buf[size:]
	}
	return value
}

func text[T ~string | ~[]byte](c *coder, f field, v *T) {
	if !c.begin(f, protowire.BytesType, len(*v) > 0) {
		return
	}
	if c.reading {
		*v = T(string(c.take()))
	} else {
		c.buf = append(protowire.AppendVarint(c.buf, uint64(len(*v))), *v...)
	}
}

// fixed codes an array.
func (c *coder) fixed(f field, v []byte) {
	if !c.begin(f, protowire.BytesType, slices.ContainsFunc(v, func(b byte) bool { return b != 0 })) {
		return
	}
	if !c.reading {
		c.buf = protowire.AppendBytes(c.buf, v)
	} else if value := c.take(); c.require(len(value) == len(v)) {
		copy(v, value)
	}
}

// message codes a field that has fields of its own, if it is there, and reports whether it is.
func (c *coder) message(f field, there bool, code func()) bool {
	if !c.begin(f, protowire.BytesType, there) {
		return false
	}
	if c.reading {
		inner := c.take()
		rest := c.buf
		c.buf, c.last = inner, 0
		code()
		c.skipUnknown()
		c.last = f
		if !c.damaged {
			c.buf = rest
		}
		return true
	}
	// Most messages are short, so one byte is set aside for the length.
	at := len(c.buf)
	c.buf = append(c.buf, 0)
	code()
	var length [binary.MaxVarintLen64]byte
	c.buf = slices.Replace(c.buf, at, at+1, protowire.AppendVarint(length[:0], uint64(len(c.buf)-at-1))...)
	return true
}

// optional codes a pointer, as a message unless it is nil.
func optional[T any](c *coder, f field, v **T, code func(*T)) {
	c.message(f, *v != nil, func() {
		if c.reading {
			*v = new(T)
		}
		code(*v)
	})
}

// list codes a slice, as a message for each item.
func list[T any](c *coder, f field, v *[]T, code func(*T)) {
	for i, more := 0, true; more; i++ {
		more = c.message(f, i < len(*v), func() {
			if c.reading {
				*v = append(*v, *new(T))
			}
			code(&(*v)[i])
		})
	}
}

// keepUnknown ends a message. The fields of later releases have higher numbers,
// so they are all that is left, and are written back as they were read.
func (c *coder) keepUnknown(v *string) {
	if c.reading {
		*v = string(c.skipUnknown())
	} else {
		c.buf = append(c.buf, *v...)
	}
}

func (c *coder) skipUnknown() []byte {
	rest := c.buf
	for len(c.buf) > 0 {
		if f, _, size := protowire.ConsumeField(c.buf); c.require(size > 0 && f > c.last) {
			c.buf = c.buf[size:]
		}
	}
	return rest
}
