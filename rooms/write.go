package rooms

import (
	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/rooms/room"
)

const (
	// A room's value replaces the last, so it counts for less than a log entry, which stays.
	valueDiscount = 8
	minCharge     = 1 << 10 // bytes, for the commit itself
	usualWrite    = 512     // bytes, which hold the value and the log entry of a simple game
)

// A write is what one step stores. It is not pooled: under load, pooled memory has
// left the processor's cache, and costs more than new memory does.
type write struct {
	live  *Live
	draft *room.Draft
	by    any

	change  store.Change    // the room's
	changes []*store.Change // that one, and then those that go with it
	stored  []func()        // what listeners do afterwards
}

// prepare fills in the changes that turn the cached room into d, and charges for them.
func (w *write) prepare(l *Live, d *room.Draft, req *Request) error {
	payer := req.Account
	if payer == nil {
		payer = l.e.cfg.Accounts.ByID(d.Origin)
	}
	if req.Deferrable {
		if err := payer.Spend(limits.Storage, 0); err != nil {
			return l.e.Refusal(err)
		}
	}
	w.live, w.draft, w.by = l, d, req.By
	w.change = store.Change{Key: l.key, From: l.rev}
	w.changes = append(append(w.changes, &w.change), req.With...)
	if d.Effect == room.Deleted {
		w.change.Value = room.Closing{Reason: d.Closed, Gone: d.Gone}.Encode()
	} else if err := w.encode(); err != nil {
		return err
	}
	if prev := l.room; prev != nil && (d.Effect == room.Deleted || d.Seating != prev.Seating && len(d.Gone) > 0) {
		w.changes = append(w.changes, l.audience.Notices(d)...)
	}
	w.dropMoved()
	w.record()

	size := len(w.change.Value)/valueDiscount + len(w.change.Entry.Data)
	for _, c := range w.changes[1:] {
		size += len(c.Value)
	}
	payer.Charge(limits.Storage, max(size, minCharge))
	return nil
}

func (w *write) encode() (err error) {
	c, d, e, prev := &w.change, w.draft, w.live.e, w.live.room
	newRules := prev == nil || prev.Rules != d.Rules
	if newRules {
		if err := e.rules.Keep(e.ctx, d.Game); err != nil {
			return e.Refusal(err)
		}
	}
	// Updating the index costs as much as the commit. So it is skipped if the
	// room would only wake too early.
	if wake := e.wakeTime(d.Room); newRules || prev.Seating != d.Seating || wake < d.Due || d.Due <= d.Clock {
		d.Due = wake
		c.Index = &store.Index{Tags: tags(d.Room), Due: wake}
	}
	if c.Value, err = room.Encode(make([]byte, 0, usualWrite), d.Room); err != nil {
		return err
	}
	c.To, c.TrimLog = store.Next(c.From), d.TrimLog
	if d.Logged.View != nil {
		spare := c.Value[len(c.Value):]
		c.Entry = store.Entry{Seq: d.Logged.Position, Data: room.EncodeStep(spare, &d.Logged)}
	}
	return nil
}

// publish follows the commit. It caches the room, and tells all who are to hear of it.
func (w *write) publish() (at *Snapshot) {
	l, d, prev := w.live, w.draft, w.live.room
	if d.Effect == room.Deleted {
		at = l.remove(d.Room, d.Closed, w.by)
	} else {
		at = l.install(d.Room, w.change.To, w.by)
	}
	if prev == nil || d.Seating != prev.Seating {
		for i := range d.Players {
			if p := &d.Players[i]; !p.Bot() && (prev == nil || prev.Holder(p.ID) == nil) {
				l.e.node.Seated(p.ID, d.ID)
			}
		}
	}
	if d.Failure != nil {
		l.e.logFailure(d.GameName, d.Failure)
	}
	if d.Moved && l.e.cfg.OnMove != nil {
		l.e.cfg.OnMove(d.GameName)
	}
	for _, stored := range w.stored {
		stored()
	}
	return at
}
