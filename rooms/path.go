package rooms

import (
	"bytes"
	"errors"
	"sync"
	"time"

	"github.com/parlor/parlor/internal/store"
)

// maxAttempts bounds how often one command may lose the race to other nodes.
const maxAttempts = 50

var errContended = errors.New("other nodes keep changing the room")

// An order is a command on its way down the path.
type order struct {
	command
	by    *Client // nil for the service's own
	door  Door
	guard func(*Snapshot) error
}

// A result is what became of an order. A refused one has a snapshot too, if
// the room exists.
type result struct {
	snapshot *Snapshot
	repeated uint64
}

// apply is the one path by which a room changes. h is locked.
//
// Nothing is cached, pushed or returned before its commit is done.
func (s *Service) apply(h *hotRoom, o order) (result, error) {
	certain := s.bus == nil // that the cached room is the newest
	for range maxAttempts {
		if !h.fresh {
			if err := s.load(h); err != nil {
				return result{}, err
			}
			certain = true
		}
		d, err := s.judge(h, o)
		if err != nil || d.effect == unchanged {
			// This answer meets no compare-and-set, so it must not rest on a stale cache.
			if rev := h.rev; !certain {
				if err := s.load(h); err != nil {
					return result{}, err
				}
				if certain = true; h.rev != rev {
					continue
				}
			}
			if err != nil {
				s.logFailure(h, err)
				return result{snapshot: s.snapshotFor(h, o.door)}, err
			}
			return result{s.snapshot(h, h.room), d.repeated}, nil
		}

		rev, err := s.commit(h, d, o)
		if errors.Is(err, ErrConflict) {
			s.readMail(h) // so that watchers see the winner's changes one by one
			h.fresh = false
			continue
		}
		if err != nil {
			return result{}, err
		}
		snapshot := s.install(h, d.room, rev, d.closed, o.by)
		s.report(d, snapshot)
		return result{snapshot: snapshot}, nil
	}
	return result{}, s.unavailable(errContended)
}

// judge steps the cached room, if the order's door and guard let it.
func (s *Service) judge(h *hotRoom, o order) (*draft, error) {
	if _, creating := o.command.(*create); h.room != nil && !creating {
		if !h.room.visibleTo(o.door) {
			return nil, errNoRoom
		}
		if o.guard != nil {
			if err := o.guard(s.snapshot(h, h.room)); err != nil {
				return nil, err
			}
		}
	}
	return step(h.room, o.command, s.store.Now(), s.cfg.Games)
}

func (r *room) visibleTo(door Door) bool { return door == Native || door == r.door }

// A scratch is the memory for one commit.
type scratch struct {
	change       Change
	value, entry []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// commit stores a draft, and returns its revision.
func (s *Service) commit(h *hotRoom, d *draft, o order) (Revision, error) {
	buf := scratches.Get().(*scratch)
	defer scratches.Put(buf)
	c := &buf.change
	*c = Change{Key: h.key, From: h.rev}

	if d.effect == deleted {
		_, voluntary := o.command.(*leave)
		if err := s.leaveNotices(h.room, d.gone.player, voluntary); err != nil {
			return Revision{}, s.unavailable(err)
		}
		c.Value = encodeClosing(d.closed, d.gone)
	} else if err := s.describe(c, h.room, d, buf); err != nil {
		s.logFailure(h, err)
		return Revision{}, err
	}

	err := s.timedCommit(c)
	if err != nil && !errors.Is(err, ErrConflict) && !s.landed(c) {
		// It may yet land, so it is neither retried nor taken for a failure.
		h.fresh = false
		return Revision{}, s.unavailable(err)
	}
	if errors.Is(err, ErrConflict) {
		return Revision{}, ErrConflict
	}
	return c.To, nil
}

// describe fills in the change that turns prev into d.
func (s *Service) describe(c *Change, prev *room, d *draft, buf *scratch) (err error) {
	newTerms := prev == nil || prev.terms != d.terms
	if newTerms {
		if err := s.keepRules(d.game); err != nil {
			return s.unavailable(err)
		}
	}
	// Moving an index entry costs as much as the commit, so a room is left to
	// wake too early, and is only ever moved to wake sooner.
	if wake := s.wakeTime(d.room, d.now); newTerms || prev.roster != d.roster || wake < d.due || d.due <= d.now {
		d.due = wake
		c.Index = &Index{Tags: d.tags(), Due: wake}
	}
	if buf.value, err = appendRoom(buf.value[:0], d.room); err != nil {
		return gameFailed(err)
	}
	c.To, c.Value, c.TrimLog = store.Next(c.From), buf.value, d.trimLog
	if d.logged.View != nil {
		buf.entry = appendStep(buf.entry[:0], &d.logged)
		c.Entry = Entry{Seq: d.logged.Position, Data: buf.entry}
	}
	return nil
}

func (s *Service) timedCommit(c *Change) error {
	if s.cfg.OnCommit == nil {
		return s.store.Commit(s.ctx, c)
	}
	began := time.Since(processStart)
	err := s.store.Commit(s.ctx, c)
	s.cfg.OnCommit(time.Since(processStart) - began)
	return err
}

// processStart lets a commit be timed by the monotonic clock alone.
var processStart = time.Now()

// landed reports whether a commit whose outcome was lost is in the store.
func (s *Service) landed(c *Change) bool {
	rec, err := s.store.Load(s.ctx, c.Key)
	return err == nil && rec.Rev == c.To && (c.To == Revision{} || bytes.Equal(rec.Value, c.Value))
}

// report tells the hooks what they want to know of a change.
func (s *Service) report(d *draft, snapshot *Snapshot) {
	if d.moved && s.cfg.OnMove != nil {
		s.cfg.OnMove(d.name)
	}
	if d.finished && s.cfg.OnFinish != nil {
		s.spawn(func() { s.cfg.OnFinish(snapshot) })
	}
}

func (s *Service) logFailure(h *hotRoom, err error) {
	if e := Refusal(err); e.Code == GameFailed && s.quotas.mayLog() {
		game := ""
		if h.room != nil {
			game = h.room.name
		}
		s.log.Error("a game failed", "game", game, "error", e.cause)
	}
}
