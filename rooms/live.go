package rooms

import (
	"fmt"
	"sync"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms/presence"
	"github.com/parlor/parlor/rooms/room"
)

// In case a hint was lost, a cluster checks a room against the store soon after
// it falls quiet, and now and then while it stays so. In milliseconds.
const recheckSoon, recheckLater = 5000, 30_000

// A Live is a room in memory: its last known value, and all that is not stored.
// Its methods may be called only while it is locked: within [Engine.With], and
// within the engine's calls to its [Audience].
type Live struct {
	e   *Engine
	key string
	slot

	mu         sync.Mutex
	room       *room.Room // nil if there is none
	rev        store.Revision
	fresh      bool // room is the store's, as far as this node knows
	subscribed bool
	used       int64 // when it was last worked on
	recheckAt  int64

	audience    Audience         // nil if there is no room
	here, there presence.Members // on this node, and on the others
	announced   announced
	away        absences

	pending *pending // nil unless something is waiting on the clock
}

// ID returns the id that the room has, or would have.
func (l *Live) ID() string { return l.key[len(roomPrefix):] }

// Room returns the room as this node last knew it, or nil.
func (l *Live) Room() *room.Room { return l.room }

// Refresh loads the room, unless the cached one is sure to be current. Unlike a
// request, it leaves undone whatever is overdue.
func (l *Live) Refresh() error {
	if l.fresh && !l.e.node.InCluster() {
		return nil
	}
	return l.load()
}

// load brings the cached room up to date with the store.
func (l *Live) load() error {
	e := l.e
	l.fresh = false
	if !l.subscribed {
		// Subscribing first leaves no moment in which a change goes unheard.
		if err := e.node.Bus.Subscribe(e.ctx, l.key); err != nil {
			e.node.Bus.Unsubscribe(l.key)
			return e.Refusal(err)
		}
		l.subscribed = true
	}
	rec, err := e.store.Load(e.ctx, l.key)
	if err != nil {
		return e.Refusal(err)
	}
	if rec.Rev == l.rev && (l.room == nil || !l.room.Lost()) {
		l.fresh, l.recheckAt = true, e.store.Now()+recheckLater
		return nil
	}
	return l.adopt(rec)
}

// adopt installs a record that this node did not just write.
func (l *Live) adopt(rec store.Record) error {
	if l.room != nil && rec.Rev.Epoch != l.rev.Epoch {
		l.removeAs(room.Closing{Reason: room.Closed})
	}
	if rec.Rev == (store.Revision{}) {
		return nil
	}
	r, err := l.e.rules.Open(l.e.ctx, rec.Value, l.room)
	if err != nil {
		l.fresh = false
		return l.e.Refusal(fmt.Errorf("opening a room: %w", err))
	}
	l.install(r, rec.Rev, nil)
	return nil
}

// install makes r the cached room and tells its audience.
func (l *Live) install(r *room.Room, rev store.Revision, by any) *Snapshot {
	prev := l.room
	// A room that was loaded need not follow from the cached one, whatever its
	// counters say: the store may have lost commits, or lost rules have come back.
	unrelated := prev == nil || !l.fresh && (rev != l.rev || !r.Lost())
	events := l.eventsOf(r)
	l.room, l.rev, l.fresh, l.recheckAt = r, rev, true, r.Clock+recheckSoon
	if prev == nil {
		l.there, l.audience = l.e.node.Elsewhere(l.ID(), rev.Epoch), l.e.sessions.NewAudience(l)
	}
	if unrelated || prev.Seating != r.Seating {
		l.here = l.audience.Reseat(l.Snapshot(), by)
	}
	l.trackAbsence()
	at := l.Snapshot()
	if unrelated || prev.Version != r.Version {
		l.push(Push{At: at, Events: events, By: by})
	}
	return at
}

// eventsOf returns the events of the step that made r, if that step is the next after the cached room's.
func (l *Live) eventsOf(r *room.Room) []games.Event {
	if l.room == nil || r.Version != l.room.Version+1 {
		return nil
	}
	return r.Events
}

// remove forgets a room that has been deleted, and tells its audience. r is its last state.
func (l *Live) remove(r *room.Room, reason room.CloseReason, by any) *Snapshot {
	last := l.snapshotOf(r)
	l.audience.Close(Push{At: last, Events: l.eventsOf(r), By: by}, reason)
	l.room, l.rev, l.fresh = nil, store.Revision{}, true
	l.audience, l.here, l.there, l.away = nil, presence.Members{}, presence.Members{}, nil
	l.stopWaiting()
	return last
}

// removeAs is remove for a deletion that this node did not make.
func (l *Live) removeAs(closing room.Closing) {
	last := *l.room
	last.Gone = closing.Gone
	l.remove(&last, closing.Reason, nil)
}
