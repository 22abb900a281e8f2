package socketio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"strconv"
	"sync/atomic"

	"github.com/parlor/parlor/internal/jsonscan"
)

// The packet kinds that a client may send, as the character they start with.
const (
	packetConnect     = '0'
	packetDisconnect  = '1'
	packetEvent       = '2'
	packetAck         = '3'
	packetBinaryEvent = '5'
	packetBinaryAck   = '6'
)

// The errors quote nothing of the packet, which may hold a token.
var (
	errKind        = errors.New("not a packet that a client may send")
	errID          = errors.New("an acknowledgement id that is out of range")
	errAuth        = errors.New("a CONNECT payload that is not an object")
	errArray       = errors.New("a payload that is not a JSON array")
	errName        = errors.New("an event without a name")
	errArgs        = fmt.Errorf("more than %d arguments", maxArgs)
	errAttachments = fmt.Errorf("a count of attachments that is missing or over %d", maxAttachments)
)

var mainNamespaceBytes = []byte(mainNamespace)

// A packet is a decoded
//
//	kind [attachments "-"] [namespace ","] [id] [JSON]
//
// Its slices point into the text that it was decoded from.
type packet struct {
	kind        byte
	attachments int
	namespace   []byte
	auth        []byte
	event       Event
	values      []json.RawMessage // the array's elements; kept for its capacity
}

func (p *packet) reset() {
	clear(p.values)
	*p = packet{values: p.values[:0]}
}

// decode fills an empty packet from text, which is valid UTF-8.
func (p *packet) decode(text []byte, names *names) error {
	text, err := p.decodeHead(text)
	if err != nil {
		return err
	}
	switch p.kind {
	case packetConnect:
		return p.decodeAuth(text)
	case packetDisconnect:
		if len(text) > 0 {
			return errKind
		}
		return nil
	case packetAck, packetBinaryAck:
		return p.decodeArray(text)
	case packetEvent, packetBinaryEvent:
		if err := p.decodeArray(text); err != nil {
			return err
		}
		return p.decodeEvent(names)
	default:
		return errKind
	}
}

// decodeHead reads up to the JSON, which it returns.
func (p *packet) decodeHead(text []byte) ([]byte, error) {
	if len(text) == 0 {
		return nil, errKind
	}
	p.kind, text = text[0], text[1:]

	if p.kind == packetBinaryEvent || p.kind == packetBinaryAck {
		digits, rest, _ := bytes.Cut(text, []byte("-"))
		count, err := strconv.ParseUint(string(digits), 10, 8)
		if err != nil || count > maxAttachments {
			return nil, errAttachments
		}
		p.attachments, text = int(count), rest
	}

	p.namespace = mainNamespaceBytes
	if len(text) > 0 && text[0] == '/' {
		p.namespace, text, _ = bytes.Cut(text, []byte(","))
		p.namespace, _, _ = bytes.Cut(p.namespace, []byte("?")) // 2.x clients add their query
	}

	if end := countDigits(text); end > 0 {
		id, err := strconv.ParseUint(string(text[:end]), 10, 64)
		if err != nil {
			return nil, errID
		}
		p.event.ID, p.event.WantsAck, text = id, true, text[end:]
	}
	return text, nil
}

func countDigits(text []byte) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (p *packet) decodeAuth(text []byte) error {
	s := jsonscan.New(text)
	if s.AtEnd() {
		return nil
	}
	auth, err := s.Value(MaxDepth)
	if err != nil {
		return err
	}
	if auth[0] != '{' || !s.AtEnd() {
		return errAuth
	}
	p.auth = auth
	return nil
}

func (p *packet) decodeArray(text []byte) error {
	s := jsonscan.New(text)
	if !s.Take('[') {
		return errArray
	}
	for !s.Take(']') {
		if len(p.values) > 0 && !s.Take(',') {
			return jsonscan.ErrSyntax
		}
		if len(p.values) > maxArgs {
			return errArgs
		}
		value, err := s.Value(MaxDepth)
		if err != nil {
			return err
		}
		p.values = append(p.values, value)
	}
	if !s.AtEnd() {
		return jsonscan.ErrSyntax
	}
	return nil
}

func (p *packet) decodeEvent(names *names) error {
	if len(p.values) == 0 {
		return errName
	}
	name := p.values[0]
	p.event.Args = p.values[1:]
	if text, ok := jsonscan.Unquote(name); ok {
		name = text
	} else if name[0] != '-' && !isDigit(name[0]) { // JavaScript clients may use numbers
		return errName
	}
	p.event.Name = names.intern(name)
	return nil
}

// names remembers recent event names, so that the usual ones cost no
// allocation. Its size is fixed: a name takes the slot of any other.
type names [1024]atomic.Pointer[string]

// longestInterned keeps a stranger from filling the slots with megabytes.
const longestInterned = 64

var nameSeed = maphash.MakeSeed()

func (n *names) intern(name []byte) string {
	if len(name) > longestInterned {
		return string(name)
	}
	slot := &n[maphash.Bytes(nameSeed, name)%uint64(len(n))]
	if known := slot.Load(); known != nil && *known == string(name) {
		return *known
	}
	fresh := string(name)
	slot.Store(&fresh)
	return fresh
}
