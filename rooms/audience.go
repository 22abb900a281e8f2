package rooms

import (
	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms/presence"
	"github.com/parlor/parlor/rooms/room"
)

// presenceDelay, in milliseconds, gathers many comings and goings into one push.
const presenceDelay = 100

// Sessions are this node's connections, as the engine sees them.
type Sessions interface {
	// NewAudience is called as a room comes into memory.
	NewAudience(*Live) Audience
	// Connected reports whether a player has a connection to this node.
	Connected(room.PlayerID) bool
}

// An Audience is this node's connections in one room. It is called with the room
// locked, so it must not block or submit anything.
type Audience interface {
	// Reseat comes before a Push in which seats may have changed hands. It returns who is present then.
	Reseat(at *Snapshot, by any) presence.Members
	// Push tells everybody of a change.
	Push(Push)
	// Close tells everybody that the room has gone. It is the last call.
	Close(last Push, reason room.CloseReason)
	// Notices returns records to be stored with a step that puts players out of the room.
	Notices(*room.Draft) []*store.Change
	// Hear is given what any node sent with [Engine.Relay].
	Hear(note []byte)
	// Resync follows an outage of the bus, in which notes may have been missed.
	Resync()
}

// A Push is a change in a room, on its way to the audience.
type Push struct {
	At           *Snapshot
	Events       []games.Event
	PresenceOnly bool // nothing has changed but who is connected
	By           any  // the [Request.By] that brought it about, or nil
}

// Audience returns the room's audience, or nil if there is no room.
func (l *Live) Audience() Audience { return l.audience }

// Elsewhere returns who is connected to the room on the other nodes.
func (l *Live) Elsewhere() presence.Members { return l.there }

func (l *Live) present() presence.Members { return l.here.Plus(l.there) }

// SetPresent is how the audience says that somebody has come or gone. The rest hear of it shortly.
func (l *Live) SetPresent(here presence.Members) {
	was := l.here
	l.here = here
	if was.Any() && here.Any() && (here.Seats != was.Seats || here.Spectators != was.Spectators) {
		l.pushSoon()
	}
	if l.keptBy(was) && !l.keptBy(here) {
		l.noteLastVisit()
	}
	l.trackAbsence()
}

func (l *Live) pushSoon() {
	if p := l.waiting(); p.pushAt == 0 {
		p.pushAt = l.e.store.Now() + presenceDelay
	}
}

// push also carries any change in presence that was waiting.
func (l *Live) push(p Push) {
	if l.pending != nil {
		l.pending.pushAt = 0
	}
	l.audience.Push(p)
}

// announced is what the other nodes and the listeners were last told of who is in a room.
type announced struct {
	epoch  uint64
	here   presence.Members
	listed bool
}

// announce brings them up to date.
func (l *Live) announce() {
	was, now := l.announced, announced{here: l.here}
	if l.here.Any() {
		now.epoch, now.listed = l.rev.Epoch, l.room.Public
	}
	l.announced = now
	if now.epoch != was.epoch || now.here != was.here {
		l.e.node.Set(l.ID(), now.epoch, now.here)
	}
	if !now.listed && !was.listed {
		return
	}
	listing := Listing{ID: l.ID()}
	if now.listed {
		listing.Room, listing.Connected, listing.Open = l.room, l.here.Seats, l.room.Open(l.absent())
	}
	for _, listener := range l.e.listeners {
		if listener.List != nil {
			listener.List(listing)
		}
	}
}
