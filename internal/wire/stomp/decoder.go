package stomp

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

var errTooLarge = fmt.Errorf("a frame is larger than %d bytes", maxFrame)

// A decoder cuts frames from a stream that arrives in pieces of any size. What
// it finds, errors included, does not depend on where the pieces end.
type decoder struct {
	unread  []byte
	partial frame // has no command between frames
	inBody  bool
	size    int // of partial, on the wire
}

// feed adds a piece of the stream, and does not keep it.
func (d *decoder) feed(piece []byte) { d.unread = append(d.unread, piece...) }

// next returns the next frame, or nil if the rest of it has not arrived. An
// error ends the stream.
func (d *decoder) next(v version) (*frame, error) {
	for !d.inBody {
		if d.size == 0 {
			d.skip(len(d.unread) - len(bytes.TrimLeft(d.unread, "\r\n"))) // heart-beats
		}
		end := bytes.IndexAny(d.window(), "\n\x00")
		if end < 0 {
			return nil, d.wait()
		}
		if d.unread[end] == 0 {
			return nil, errors.New("a frame ended before the blank line that follows its headers")
		}
		line := strings.TrimSuffix(string(d.unread[:end]), "\r")
		d.size += end + 1
		d.skip(end + 1)
		if err := d.addLine(line, v); err != nil {
			return nil, err
		}
	}
	return d.finish()
}

func (d *decoder) addLine(line string, v version) (err error) {
	switch {
	case !utf8.ValidString(line):
		return errors.New("a command or header is not UTF-8")
	case d.partial.command == "":
		d.partial.command = line
		return nil
	case line == "":
		d.inBody = true
		return nil
	}
	name, value, found := strings.Cut(line, ":")
	if !found {
		return fmt.Errorf("the header %.40q has no colon", line)
	}
	if name, err = v.unescape(name); err != nil {
		return err
	}
	if value, err = v.unescape(value); err != nil {
		return err
	}
	d.partial.add(name, value)
	return nil
}

// finish reads the body and the NUL that ends the frame.
func (d *decoder) finish() (*frame, error) {
	end := bytes.IndexByte(d.window(), 0)
	if text, ok := d.partial.get("content-length"); ok {
		length, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("content-length %.40q is not a number of bytes", text)
		}
		if length >= maxFrame || d.size+int(length) >= maxFrame {
			return nil, errTooLarge
		}
		end = int(length)
	}
	if end < 0 || end >= len(d.unread) {
		return nil, d.wait()
	}
	if d.unread[end] != 0 {
		return nil, errors.New("a body is longer than its content-length")
	}
	whole := d.partial
	whole.body = d.unread[:end:end]
	d.skip(end + 1)
	*d = decoder{unread: d.unread}
	return &whole, nil
}

// window is the part of the stream that the current frame may still take up.
func (d *decoder) window() []byte { return d.unread[:min(len(d.unread), maxFrame-d.size)] }

// wait fails if the current frame can no longer end within the limit.
func (d *decoder) wait() error {
	if d.size+len(d.unread) >= maxFrame {
		return errTooLarge
	}
	return nil
}

func (d *decoder) skip(n int) {
	if d.unread = d.unread[n:]; len(d.unread) == 0 {
		d.unread = nil // an idle connection holds no buffer
	}
}
