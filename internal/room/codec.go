package room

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

// Unreadable reports whether err is one that trying again will not mend.
func Unreadable(err error) bool {
	cause := Cause(err)
	return errors.Is(cause, errNewerFormat) || errors.Is(cause, errDamaged)
}

// code lays out format 1, for reading and writing alike so that the two cannot
// drift apart. The game's saved state follows it, to the end of the record.
func (r *Room) code(c *coder) {
	c.text(&r.ID)
	c.flag(&r.Coded)
	number(c, &r.Door)
	c.flag(&r.Public)
	c.bytes(&r.Password)
	c.fixed(r.Creator[:])
	c.text(&r.Origin)
	number(c, &r.Created)
	c.fixed(r.Secret[:])

	c.text(&r.GameName)
	c.text(&r.GameVersion)
	c.bytes((*[]byte)(&r.Options))
	number(c, &r.MinPlayers)
	number(c, &r.MaxPlayers)

	for i := range list(c, &r.Players) {
		r.Players[i].code(c)
	}
	number(c, &r.Host)
	number(c, &r.Seating)
	if c.present(r.Gone != Departure{}) {
		c.fixed(r.Gone.Player[:])
		c.flag(&r.Gone.Kicked)
	}

	number(c, &r.Version)
	number(c, &r.Clock)
	number(c, &r.Touched)
	number(c, &r.Due)
	c.bytes(&r.Memo)

	number(c, &r.Match)
	number(c, &r.Opener)
	number(c, &r.Seats)
	number(c, &r.Steps)
	r.Log.code(c)
	if c.present(r.Status.Outcome != nil) {
		if c.reading {
			r.Status.Outcome = new(games.Outcome)
		}
		for i := range list(c, &r.Status.Outcome.Winners) {
			number(c, &r.Status.Outcome.Winners[i])
		}
		c.text((*string)(&r.Status.Outcome.Reason))
	}
}

func (p *Player) code(c *coder) {
	c.fixed(p.ID[:])
	number(c, &p.Seat)
	c.text(&p.Name)
	number(c, &p.Door)
	c.text((*string)(&p.Level))
	number(c, &p.Wins)
	c.flag(&p.Ready)
	c.flag(&p.Dealt)
	number(c, &p.Plays)
	c.bytes((*[]byte)(&p.moveIDs))
	c.require(p.Seat >= 0 && p.Seat < games.MaxSeats && len(p.moveIDs)%moveIDSize == 0)
}

func (h *Log) code(c *coder) {
	number(c, &h.Oldest)
	number(c, &h.recent)
	number(c, &h.recentBytes)
	number(c, &h.matchBytes)
}

func (s *Step) code(c *coder) {
	number(c, &s.Seat)
	c.bytes((*[]byte)(&s.Move))
	c.bytes((*[]byte)(&s.View))
}

// Encode appends a room's stored form.
func Encode(dst []byte, r *Room) ([]byte, error) {
	c := writer(dst)
	r.code(&c)
	if r.State == nil {
		return c.buf, nil
	}
	data, err := r.State.Save(c.buf)
	if err != nil {
		return dst, gameFailed(err)
	}
	return data, nil
}

// Decode returns a room without its game, and the game's saved state.
func Decode(data []byte) (r *Room, saved []byte, err error) {
	c := reader(data)
	r = &Room{Settings: new(Settings), Rules: new(Rules)}
	r.code(&c)
	r.Policy = r.Door.Policy()
	c.require(r.Opener >= 0 && r.MaxPlayers <= games.MaxSeats)
	return r, c.buf, c.err
}

// EncodeStep appends a log entry's stored form.
func EncodeStep(dst []byte, s *Step) []byte {
	c := writer(dst)
	s.code(&c)
	return c.buf
}

// DecodeStep reverses [EncodeStep].
func DecodeStep(position uint64, data []byte) (Step, error) {
	c, s := reader(data), Step{Position: position}
	s.code(&c)
	return s, c.err
}

// A closing travels in the hint of a deletion, to tell watchers on other nodes why.
func codeClosing(c *coder, reason *CloseReason, gone *Departure) {
	c.text((*string)(reason))
	c.fixed(gone.Player[:])
	c.flag(&gone.Kicked)
}

// EncodeClosing returns what other nodes are told of a room's deletion.
func EncodeClosing(reason CloseReason, gone Departure) []byte {
	c := writer(nil)
	codeClosing(&c, &reason, &gone)
	return c.buf
}

// DecodeClosing reverses [EncodeClosing].
func DecodeClosing(data []byte) (reason CloseReason, gone Departure) {
	c := reader(data)
	if codeClosing(&c, &reason, &gone); c.err != nil || reason == "" {
		return Closed, Departure{}
	}
	return reason, gone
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
