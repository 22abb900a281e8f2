package rooms

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parlor/parlor/games"
)

// storedFormat is the first byte of every record and log entry.
const storedFormat = 1

var (
	errDamaged     = errors.New("the record is damaged")
	errNewerFormat = errors.New("the record was written by a newer release")
)

// unreadable reports whether err is one that trying again will not mend.
func unreadable(err error) bool {
	cause := Refusal(err).cause
	return errors.Is(cause, errNewerFormat) || errors.Is(cause, errDamaged)
}

// code lays out format 1, for reading and writing alike so that the two cannot
// drift apart. The game's saved state follows it, to the end of the record.
func (r *room) code(c *coder) {
	c.text(&r.id)
	c.flag(&r.coded)
	number(c, &r.door)
	c.flag(&r.public)
	c.bytes(&r.password)
	c.fixed(r.creator[:])
	c.text(&r.origin)
	number(c, &r.created)
	c.fixed(r.secret[:])

	c.text(&r.name)
	c.text(&r.rules)
	c.bytes((*[]byte)(&r.options))
	number(c, &r.least)
	number(c, &r.most)

	for i := range list(c, &r.players) {
		r.players[i].code(c)
	}
	number(c, &r.host)
	number(c, &r.roster)
	if c.present(r.gone != departure{}) {
		c.fixed(r.gone.player[:])
		c.flag(&r.gone.kicked)
	}

	number(c, &r.version)
	number(c, &r.clock)
	number(c, &r.touched)
	number(c, &r.due)
	c.bytes(&r.memo)

	number(c, &r.match)
	number(c, &r.opener)
	number(c, &r.seats)
	number(c, &r.steps)
	r.history.code(c)
	if c.present(r.status.Outcome != nil) {
		if c.reading {
			r.status.Outcome = new(games.Outcome)
		}
		for i := range list(c, &r.status.Outcome.Winners) {
			number(c, &r.status.Outcome.Winners[i])
		}
		c.text((*string)(&r.status.Outcome.Reason))
	}
}

func (p *player) code(c *coder) {
	c.fixed(p.id[:])
	number(c, &p.seat)
	c.text(&p.name)
	number(c, &p.door)
	c.text((*string)(&p.level))
	number(c, &p.wins)
	c.flag(&p.rematch)
	c.flag(&p.dealt)
	number(c, &p.plays)
	c.bytes((*[]byte)(&p.moveIDs))
	c.require(p.seat >= 0 && p.seat < games.MaxSeats && len(p.moveIDs)%moveIDSize == 0)
}

func (h *history) code(c *coder) {
	number(c, &h.oldest)
	number(c, &h.recent)
	number(c, &h.recentBytes)
	number(c, &h.matchBytes)
}

func (s *Step) code(c *coder) {
	number(c, &s.Seat)
	c.bytes((*[]byte)(&s.Move))
	c.bytes((*[]byte)(&s.View))
}

func appendRoom(dst []byte, r *room) ([]byte, error) {
	c := writer(dst)
	r.code(&c)
	if r.state == nil {
		return c.buf, nil
	}
	return r.state.Save(c.buf)
}

// decodeRoom returns a room without its game, and the game's saved state.
func decodeRoom(data []byte) (r *room, saved []byte, err error) {
	c := reader(data)
	r = &room{charter: new(charter), terms: new(terms)}
	r.code(&c)
	c.require(r.opener >= 0 && r.most <= games.MaxSeats)
	return r, c.buf, c.err
}

func appendStep(dst []byte, s *Step) []byte {
	c := writer(dst)
	s.code(&c)
	return c.buf
}

func decodeStep(e Entry) (Step, error) {
	c, s := reader(e.Data), Step{Position: e.Seq}
	s.code(&c)
	return s, c.err
}

// A coder reads or writes the values that it is pointed at. After an error it
// reads nothing more.
type coder struct {
	reading bool
	buf     []byte
	err     error
}

func writer(dst []byte) coder { return coder{buf: append(dst, storedFormat)} }

func reader(data []byte) coder {
	switch {
	case len(data) == 0 || data[0] == 0:
		return coder{reading: true, err: errDamaged}
	case data[0] > storedFormat:
		return coder{reading: true, err: fmt.Errorf("%w (format %d)", errNewerFormat, data[0])}
	}
	return coder{reading: true, buf: data[1:]}
}

func (c *coder) require(ok bool) bool {
	if !ok && c.reading && c.err == nil {
		c.buf, c.err = nil, errDamaged
	}
	return ok
}

func number[T ~int | ~int64 | ~uint8 | ~uint64](c *coder, v *T) {
	if !c.reading {
		c.buf = binary.AppendVarint(c.buf, int64(*v))
	} else if n, size := binary.Varint(c.buf); c.require(size > 0) {
		*v, c.buf = T(n), c.buf[size:]
	}
}

// length codes a count of items that take a byte or more each.
func (c *coder) length(n int) int {
	if number(c, &n); c.reading && !c.require(n >= 0 && n <= len(c.buf)) {
		return 0
	}
	return n
}

// list codes a slice's length, and returns it for its items to be coded.
func list[T any](c *coder, v *[]T) int {
	n := c.length(len(*v))
	if c.reading {
		*v = make([]T, n)
	}
	return n
}

// present codes whether an optional part follows.
func (c *coder) present(there bool) bool {
	var n uint8
	if there {
		n = 1
	}
	number(c, &n)
	return n != 0
}

func (c *coder) flag(v *bool) {
	if set := c.present(*v); c.reading {
		*v = set
	}
}

func (c *coder) fixed(v []byte) {
	if !c.reading {
		c.buf = append(c.buf, v...)
	} else if c.require(len(c.buf) >= len(v)) {
		c.buf = c.buf[copy(v, c.buf):]
	}
}

func (c *coder) bytes(v *[]byte) {
	if n := c.length(len(*v)); !c.reading {
		c.buf = append(c.buf, *v...)
	} else if n > 0 {
		*v, c.buf = bytes.Clone(c.buf[:n]), c.buf[n:]
	}
}

func (c *coder) text(v *string) {
	if n := c.length(len(*v)); !c.reading {
		c.buf = append(c.buf, *v...)
	} else {
		*v, c.buf = string(c.buf[:n]), c.buf[n:]
	}
}
