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

// put writes a varint. Every move writes a whole room, and this is small enough to be inlined.
func (c *coder) put(n uint64) {
	for ; n >= 0x80; n >>= 7 {
		c.buf = append(c.buf, byte(n)|0x80)
	}
	c.buf = append(c.buf, byte(n))
}

func (c *coder) putTag(f field, kind protowire.Type) { c.put(protowire.EncodeTag(f, kind)) }

// takeTag reads a field's tag if that is next, and reports whether it was.
func (c *coder) takeTag(f field, kind protowire.Type) bool {
	c.last = f
	next, nextKind, size := protowire.ConsumeTag(c.buf)
	if size < 0 || next != f || !c.require(nextKind == kind) {
		return false
	}
	c.buf = c.buf[size:]
	return true
}

// Most fields are zero. These three skip them in a test that is inlined, and leave the rest to a call.

func number[T integer](c *coder, f field, v *T) {
	if c.reading || *v != 0 {
		codeNumber(c, f, v)
	}
}

func text[T ~string | ~[]byte](c *coder, f field, v *T) {
	if c.reading || len(*v) > 0 {
		codeText(c, f, v)
	}
}

func (c *coder) flag(f field, v *bool) {
	if c.reading || *v {
		c.codeFlag(f, v)
	}
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint64
}

func codeNumber[T integer](c *coder, f field, v *T) {
	if !c.reading {
		c.putTag(f, protowire.VarintType)
		c.put(uint64(*v))
	} else if c.takeTag(f, protowire.VarintType) {
		if n, size := protowire.ConsumeVarint(c.buf); c.require(size > 0) {
			*v, c.buf = T(n), c.buf[size:]
		}
	}
}

func (c *coder) codeFlag(f field, v *bool) {
	n := protowire.EncodeBool(*v)
	if codeNumber(c, f, &n); c.reading {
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

func codeText[T ~string | ~[]byte](c *coder, f field, v *T) {
	if !c.reading {
		c.putTag(f, protowire.BytesType)
		c.put(uint64(len(*v)))
		c.buf = append(c.buf, *v...)
	} else if c.takeTag(f, protowire.BytesType) {
		*v = T(string(c.take()))
	}
}

// fixed codes an array.
func (c *coder) fixed(f field, v []byte) {
	switch {
	case c.reading && c.takeTag(f, protowire.BytesType):
		if value := c.take(); c.require(len(value) == len(v)) {
			copy(v, value)
		}
	case !c.reading && slices.ContainsFunc(v, func(b byte) bool { return b != 0 }):
		text(c, f, &v)
	}
}

// message codes a field that has fields of its own, if it is there, and reports whether it is.
func (c *coder) message(f field, there bool, code func()) bool {
	if c.reading {
		return c.takeMessage(f, code)
	}
	if there {
		c.putMessage(f, code)
	}
	return there
}

func (c *coder) takeMessage(f field, code func()) bool {
	if !c.takeTag(f, protowire.BytesType) {
		return false
	}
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

func (c *coder) putMessage(f field, code func()) {
	c.putTag(f, protowire.BytesType)
	// Most messages are short, so one byte is set aside for the length.
	at := len(c.buf)
	c.put(0)
	code()
	if size := len(c.buf) - at - 1; size < 0x80 {
		c.buf[at] = byte(size)
	} else {
		var length [binary.MaxVarintLen64]byte
		c.buf = slices.Replace(c.buf, at, at+1, protowire.AppendVarint(length[:0], uint64(size))...)
	}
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
	for i, more := 0, c.reading || len(*v) > 0; more; i++ {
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
	} else if *v != "" {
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
