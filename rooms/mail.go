package rooms

import (
	"strings"
)

// maxMail bounds a room's unread messages.
const maxMail = 256

// presenceChanged is mail that a node sends itself when the census has news of a room.
const presenceChanged = Gap + 1

// receive sorts what the bus brings. It must not wait for any room.
func (s *Service) receive(m Message) {
	if id, ok := strings.CutPrefix(m.Topic, roomPrefix); ok {
		s.post(id, m)
	} else if m.Kind == Gap {
		s.spawn(s.catchUp)
	} else if m.Kind == Note && m.Topic == peersTopic {
		s.hearPeer(m.Data)
	}
}

// catchUp follows an outage of the bus. Anything may have been missed, and a
// store restored from older data has set its clock back, so every wait that is
// kept in memory begins afresh.
func (s *Service) catchUp() {
	now := s.store.Now()
	s.awake.Store(now)
	s.peers.restart(now)
	s.recheck(s.hotIDs(func(*hotRoom) bool { return true }), func(h *hotRoom) {
		if p := h.pending; p != nil {
			p.away, p.armedAt, p.holdOff, p.pushAt = nil, 0, 0, min(p.pushAt, now)
		}
		if len(h.watchers) > 0 && h.there != (attendance{}) {
			s.askForChat(h)
		}
	})
}

// post queues a message for a room, if it is in memory.
func (s *Service) post(id string, m Message) {
	s.mu.Lock()
	h := s.hot[id]
	if h == nil || len(h.mail) >= maxMail {
		s.mu.Unlock()
		return
	}
	h.mail = append(h.mail, m)
	idle := !h.mailing
	h.mailing = true
	s.mu.Unlock()
	if idle {
		s.spawn(func() { s.unlock(s.lock(id)) }) // locking a room reads its mail
	}
}

// readMail acts on a locked room's messages, in order.
func (s *Service) readMail(h *hotRoom) {
	s.mu.Lock()
	mail := h.mail
	h.mail, h.mailing = nil, false
	s.mu.Unlock()
	for _, m := range mail {
		switch m.Kind {
		case Hint:
			s.hearHint(h, m)
		case Note:
			s.hearChat(h, m.Data)
		default:
			s.hearPresence(h)
		}
	}
	if len(mail) == maxMail {
		// Some may have been turned away, and nothing repeats news of presence.
		s.hearPresence(h)
		h.fresh = false
	}
}

// hearHint follows another node's commit. A hint that leads on from the cached
// revision is the change itself; any other only shows that one was missed.
func (s *Service) hearHint(h *hotRoom, m Message) {
	switch {
	case h.room == nil:
		h.fresh = false
	case m.From.Epoch == h.rev.Epoch && m.From.Seq < h.rev.Seq, m.To == h.rev:
		// Old news.
	case m.From != h.rev:
		_ = s.load(h) // a stale room retries by itself
	case m.To == Revision{}:
		last := *h.room
		var reason CloseReason
		reason, last.gone = decodeClosing(m.Data)
		s.install(h, &last, m.To, reason, nil)
	default:
		_ = s.adopt(h, Record{Rev: m.To, Value: m.Data})
	}
}

// A closing travels in the hint of a deletion, to tell watchers on other nodes why.
func codeClosing(c *coder, reason *CloseReason, gone *departure) {
	c.text((*string)(reason))
	c.fixed(gone.player[:])
	c.flag(&gone.kicked)
}

func encodeClosing(reason CloseReason, gone departure) []byte {
	c := writer(nil)
	codeClosing(&c, &reason, &gone)
	return c.buf
}

func decodeClosing(data []byte) (reason CloseReason, gone departure) {
	c := reader(data)
	if codeClosing(&c, &reason, &gone); c.err != nil || reason == "" {
		return Closed, departure{}
	}
	return reason, gone
}
