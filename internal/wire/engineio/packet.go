package engineio

import (
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Packet kinds, as the character that a text packet starts with.
const (
	packetOpen    = '0'
	packetClose   = '1'
	packetPing    = '2'
	packetPong    = '3'
	packetMessage = '4'
	packetNoop    = '6'
)

const (
	base64Mark = 'b'  // starts a binary packet sent as text
	separator  = 0x1e // parts the packets of a version 4 payload
	lengthEnd  = 0xff // ends a length in a version 3 binary payload
)

var (
	errPacket   = errors.New("not an Engine.IO packet")
	errPayload  = errors.New("a length in the Engine.IO 3 payload does not match its packet")
	errEncoding = errors.New("the payload is not UTF-8")
)

type packet struct {
	kind   byte
	binary bool
	data   []byte
}

// A dialect is how one client wants its packets written.
type dialect struct {
	legacy bool // version 3
	base64 bool // it cannot take binary data
	python bool // it cannot take more than pythonPackets at a time
}

// decodePacket reads one packet. The result may share data's memory.
func (d dialect) decodePacket(data []byte, binary bool) (packet, error) {
	if binary && !d.legacy {
		return packet{packetMessage, true, data}, nil
	}
	if len(data) == 0 {
		return packet{}, errPacket
	}
	p := packet{data[0], binary, data[1:]}
	switch {
	case binary:
		p.kind += '0'
	case p.kind == base64Mark:
		p.kind, p.binary = packetMessage, true
		if d.legacy {
			if len(p.data) == 0 {
				return packet{}, errPacket
			}
			p.kind, p.data = p.data[0], p.data[1:]
		}
		var err error
		if p.data, err = base64.StdEncoding.AppendDecode(nil, p.data); err != nil {
			return packet{}, errPacket
		}
	}
	if p.kind < packetOpen || p.kind > packetNoop || (p.binary && p.kind != packetMessage) {
		return packet{}, errPacket
	}
	return p, nil
}

// appendText appends p in its text form.
func (d dialect) appendText(dst []byte, p packet) []byte {
	if !p.binary {
		return append(append(dst, p.kind), p.data...)
	}
	dst = append(dst, base64Mark)
	if d.legacy {
		dst = append(dst, p.kind)
	}
	return base64.StdEncoding.AppendEncode(dst, p.data)
}

// decodePayload calls each for the packets of a POST body, up to the first
// that is malformed.
func (d dialect) decodePayload(contentType string, body []byte, each func(packet)) error {
	cut := cutSeparated
	switch {
	case d.legacy && contentType == binaryType:
		cut = cutBinary
	case d.legacy:
		cut = cutCounted
	}
	for {
		data, binary, rest, err := cut(body)
		if err != nil {
			return err
		}
		if !binary && !utf8.Valid(data) {
			return errEncoding
		}
		p, err := d.decodePacket(data, binary)
		if err != nil {
			return err
		}
		each(p)
		if body = rest; len(body) == 0 {
			return nil
		}
	}
}

// cutSeparated takes a packet off a version 4 payload.
func cutSeparated(body []byte) (data []byte, binary bool, rest []byte, err error) {
	data, rest, _ = bytes.Cut(body, []byte{separator})
	return data, false, rest, nil
}

// cutCounted takes "length:packet" off a version 3 text payload. The length
// is JavaScript's: it counts UTF-16 units.
func cutCounted(body []byte) (data []byte, binary bool, rest []byte, err error) {
	digits, body, _ := bytes.Cut(body, []byte{':'})
	length, err := strconv.ParseUint(string(digits), 10, 31)
	units, end := int(length), 0
	for units > 0 && end < len(body) {
		r, size := utf8.DecodeRune(body[end:])
		units -= utf16.RuneLen(r)
		end += size
	}
	if err != nil || units != 0 {
		return nil, false, nil, errPayload
	}
	return body[:end], false, body[end:], nil
}

// cutBinary takes a packet off a version 3 binary payload: 0 for text or 1 for
// binary, the length in bytes as one decimal digit a byte, 255, the packet.
func cutBinary(body []byte) (data []byte, binary bool, rest []byte, err error) {
	head, body, _ := bytes.Cut(body, []byte{lengthEnd})
	if len(head) < 2 || head[0] > 1 {
		return nil, false, nil, errPayload
	}
	length := 0
	for _, digit := range head[1:] {
		if length = length*10 + int(digit); digit > 9 || length > len(body) {
			return nil, false, nil, errPayload
		}
	}
	return body[:length], head[0] == 1, body[length:], nil
}

// encodePayload writes the body of a poll's response.
func (d dialect) encodePayload(packets []packet) (contentType string, body []byte) {
	if d.legacy && !d.base64 && slices.ContainsFunc(packets, func(p packet) bool { return p.binary }) {
		return binaryType, encodeBinaryPayload(packets)
	}
	var text []byte
	for i, p := range packets {
		if d.legacy {
			text = d.appendText(text[:0], p)
			body = strconv.AppendInt(body, int64(utf16Length(text)), 10)
			body = append(append(body, ':'), text...)
			continue
		}
		if i > 0 {
			body = append(body, separator)
		}
		body = d.appendText(body, p)
	}
	return textType, body
}

func encodeBinaryPayload(packets []packet) (body []byte) {
	for _, p := range packets {
		form, kind := byte(0), p.kind
		if p.binary {
			form, kind = 1, kind-'0'
		}
		body = append(body, form)
		for _, digit := range []byte(strconv.Itoa(1 + len(p.data))) {
			body = append(body, digit-'0')
		}
		body = append(append(body, lengthEnd, kind), p.data...)
	}
	return body
}

func utf16Length(text []byte) (units int) {
	for _, r := range string(text) {
		units += utf16.RuneLen(r)
	}
	return units
}
