package load

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/parlor/parlor/bench/internal/client"
)

// A room follows a native room's version, and holds each connection in it to that.
type room struct {
	id      string // the roomId field
	players int
	conns   []*client.Conn // by seat
	crowd   []*client.Conn // the spectators
	version int
	match   int
	moveIDs bool

	// Reused, to keep the collector out of the measurement.
	request, reply, state, want []byte
}

// An expectation returns text that the room-state of a seat must contain.
type expectation func(seat int) []byte

func all(text []byte) expectation { return func(int) []byte { return text } }

func token(n, seat int) string { return fmt.Sprintf("benchmark-player-%d-%d", n, seat) }

// seatRoom makes the nth room, with the given fields of create-room, and fills it.
func seatRoom(r *run, n, players int, fields string) (*room, error) {
	m := &room{id: `"roomId":` + strconv.Quote(roomID(n)), players: players, match: 1}
	for seat := range players {
		c, err := r.dial(client.Options{Token: token(n, seat)})
		if err != nil {
			return nil, err
		}
		m.conns = append(m.conns, c)
		event, more := "join-room", ""
		if seat == 0 {
			event, more = "create-room", ","+fields
		}
		if err := m.change(seat, event, more, all(fmt.Appendf(nil, `{"seat":%d,`, seat))); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *room) addSpectator(r *run) error {
	c, err := r.dial(client.Options{})
	if err != nil {
		return err
	}
	m.crowd = append(m.crowd, c)
	if err := m.ask(c, "join-room", `,"spectate":true`); err != nil {
		return err
	}
	return m.await(c, m.reply, []byte(`"seat":null`))
}

// awaitCrowd reads until every spectator has the current version, with m.want in it.
func (m *room) awaitCrowd() error {
	for i, c := range m.crowd {
		if err := m.await(c, nil, m.want); err != nil {
			return fmt.Errorf("after %s, spectator %d: %w", m.request, i, err)
		}
	}
	return nil
}

// ask sends a request about the room, and sets m.reply to how the reply must
// begin. With one request in flight, every acknowledgement can have the same id.
func (m *room) ask(c *client.Conn, event, fields string) error {
	m.request = join(m.request, `421["`, event, `",{`, m.id, fields, `}]`)
	m.reply = join(m.reply, accepted)
	return c.Send(m.request)
}

// accepted begins the reply to a request that succeeded.
const accepted = `431[{"ok":true`

// change makes a request that stores the next version, and waits for the players to have that.
func (m *room) change(seat int, event, fields string, want expectation) error {
	if err := m.ask(m.conns[seat], event, fields); err != nil {
		return err
	}
	m.version++
	if event == "player-turn" {
		m.reply = append(appendInt(append(m.reply, `,"version":`...), m.version), '}')
	}
	for viewer, c := range m.conns {
		var reply []byte
		if viewer == seat {
			reply = m.reply
		}
		if err := m.await(c, reply, want(viewer)); err != nil {
			return fmt.Errorf("after %s, connection %d: %w", m.request, viewer, err)
		}
	}
	return nil
}

func (m *room) play(seat int, move string, want expectation) error {
	if m.moveIDs {
		// As long as the UUID that a client would send.
		return m.change(seat, "player-turn", `,"move":`+move+`,"moveId":"00000000-0000-4000-8000-`+strconv.FormatInt(1e11+int64(m.version), 10)+`"`, want)
	}
	return m.change(seat, "player-turn", `,"move":`+move, want)
}

// rematch has every player vote.
func (m *room) rematch() (changes int, err error) {
	m.match++
	for seat := range m.players {
		m.want = join(m.want, `"rematch":true`)
		if seat == m.players-1 {
			m.want = join(m.want, `"match":`, strconv.Itoa(m.match), `,`)
		}
		if err := m.change(seat, "reset-board", "", all(m.want)); err != nil {
			return 0, err
		}
		if err := m.awaitCrowd(); err != nil {
			return 0, err
		}
	}
	return m.players, nil
}

func (m *room) opener() int { return (m.match - 1) % m.players }

// await reads until c has had the reply, unless that is nil, and the current
// version's room-state. The version before may come again, when presence changes.
func (m *room) await(c *client.Conn, reply, want []byte) error {
	for pushed := false; !pushed || reply != nil; {
		packet, err := c.Next()
		if err != nil {
			return fmt.Errorf("waiting for version %d: %w", m.version, err)
		}
		if reply != nil && bytes.HasPrefix(packet, reply) {
			reply = nil
			continue
		}
		state, ok := bytes.CutPrefix(packet, []byte(`42["room-state",`))
		ok = ok && bytes.Contains(state, []byte(m.id))
		switch version := number(state, `"version":`); {
		case ok && version == m.version && bytes.Contains(state, want):
			pushed = true
			if c == m.conns[0] {
				m.state = append(m.state[:0], state...)
			}
		case ok && version == m.version-1 && !pushed:
		default:
			return fmt.Errorf("want version %d with %s, got %.2000s", m.version, want, packet)
		}
	}
	return nil
}

// number returns the whole number after the first key in text, or -1.
func number(text []byte, key string) int {
	_, rest, ok := bytes.Cut(text, []byte(key))
	if !ok {
		return -1
	}
	n := 0
	for ; len(rest) > 0 && '0' <= rest[0] && rest[0] <= '9'; rest = rest[1:] {
		n = n*10 + int(rest[0]-'0')
	}
	return n
}

func appendInt(b []byte, n int) []byte { return strconv.AppendInt(b, int64(n), 10) }
