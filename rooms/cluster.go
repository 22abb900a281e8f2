package rooms

import (
	"strings"

	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms/room"
)

// membersChanged is a message that a node sends itself when there is news of who is in a room.
const membersChanged = store.Gap + 1

// listenToNodes sorts what the other nodes send into the rooms' inboxes, since the bus must not wait for a room.
func (e *Engine) listenToNodes() {
	e.node.HandleKind(roomKind, func(m store.Message) { e.cache.post(strings.TrimPrefix(m.Topic, roomPrefix), m) })
	e.node.HandleGap(func() { e.tasks.Go(e.recover) })
	e.node.OnMembers = func(id string) { e.cache.post(id, store.Message{Kind: membersChanged}) }
}

// Relay sends a note to a room's [Audience] on every node of a cluster, this one included. It is not stored.
func (e *Engine) Relay(id string, note []byte) error {
	return e.Refusal(e.node.Bus.Publish(e.ctx, roomPrefix+id, note))
}

// recover follows an outage of the bus. Anything may have been missed, and a
// store restored from older data has set its clock back, so every wait that is
// kept in memory begins afresh.
func (e *Engine) recover() {
	e.cache.reload(e.cache.ids(), func(l *Live) {
		l.pending.restart(e.store.Now())
		l.away = nil
		if l.here.Any() {
			l.audience.Resync()
		}
	})
}

// readInbox acts on the room's messages, in order.
func (l *Live) readInbox() {
	inbox := l.e.cache.takeInbox(l)
	for _, m := range inbox {
		switch {
		case m.Kind == store.Hint:
			l.hearHint(m)
		case m.Kind == membersChanged:
			l.hearPresence()
		case l.room != nil:
			l.audience.Hear(m.Data)
		}
	}
	if len(inbox) == maxInbox {
		// A full inbox may have dropped messages, and changes of presence are not sent twice.
		l.hearPresence()
		l.fresh = false
	}
}

// hearHint follows another node's commit. A hint that leads on from the cached
// revision is the change itself; any other only shows that one was missed.
func (l *Live) hearHint(m store.Message) {
	switch {
	case l.room == nil:
		l.fresh = false
	case m.From.Epoch == l.rev.Epoch && m.From.Seq < l.rev.Seq, m.To == l.rev:
		// The cached room already has this change.
	case m.From != l.rev:
		_ = l.load() // a stale room retries by itself
	case m.To == store.Revision{}:
		l.removeAs(room.DecodeClosing(m.Data))
	default:
		_ = l.adopt(store.Record{Rev: m.To, Value: m.Data})
	}
}

// hearPresence takes in a change of members on another node.
func (l *Live) hearPresence() {
	if l.room == nil {
		return
	}
	if there := l.e.node.Elsewhere(l.ID(), l.rev.Epoch); there != l.there {
		l.there = there
		l.pushSoon()
	}
}
