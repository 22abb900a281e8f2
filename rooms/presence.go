package rooms

import (
	"maps"

	"github.com/parlor/parlor/games"
)

// presenceDelay, in milliseconds, gathers a crowd's comings and goings into one push.
const presenceDelay = 100

// attendance is who is connected to a room. It is never stored.
type attendance struct {
	Seats      seatSet `json:"seats,omitempty"`
	Spectators int32   `json:"spectators,omitempty"`
	Observed   bool    `json:"observed,omitempty"` // by a hidden watcher
}

func (a attendance) plus(b attendance) attendance {
	return attendance{a.Seats | b.Seats, a.Spectators + b.Spectators, a.Observed || b.Observed}
}

func (h *hotRoom) present() attendance { return h.here.plus(h.there) }

// count works out h.here, and reports whether clients would see a difference.
func (h *hotRoom) count() bool {
	var now attendance
	for _, w := range h.watchers {
		switch {
		case w.hidden:
			now.Observed = true
		case w.seat == games.Spectator:
			now.Spectators++
		default:
			now.Seats |= 1 << w.seat
		}
	}
	was := h.here
	h.here = now
	return now.Seats != was.Seats || now.Spectators != was.Spectators
}

func (s *Service) pushSoon(h *hotRoom) {
	if p := h.waiting(); p.pushAt == 0 {
		p.pushAt = s.store.Now() + presenceDelay
	}
}

// hearPresence takes in a change of attendance on another node.
func (s *Service) hearPresence(h *hotRoom) {
	if h.room == nil {
		return
	}
	if there := s.census.elsewhere(h.id, h.rev.Epoch, s.node); there != h.there {
		h.there = there
		s.pushSoon(h)
	}
}

// announce tells the census of a change in this node's attendance, or in how
// the lobby shows the room. A lone node reports only its public rooms.
func (s *Service) announce(h *hotRoom) {
	r, was := h.room, h.announced
	listed := r != nil && r.public && !s.cfg.NoLobby
	switch {
	case h.here == attendance{} || !listed && s.bus == nil:
		if was == nil {
			return
		}
		h.announced = nil
	case was != nil && was.Epoch == h.rev.Epoch && was.attendance == h.here && was.stamp == stampOf(r, listed):
		return
	default:
		h.announced = &report{Epoch: h.rev.Epoch, attendance: h.here, stamp: stampOf(r, listed)}
		if listed {
			h.announced.Card = cardOf(r)
		}
	}
	s.record(s.node, h.id, h.announced)
	if s.bus != nil {
		s.peers.queue(func(b *bulletin) { b.setRoom(h.id, h.announced) })
	}
}

// absentees returns the seats whose grace period is running.
func (h *hotRoom) absentees() seatSet {
	r, connected := h.room, h.present().Seats
	keptWaiting := r.phase() == Playing && connected != 0
	return r.seatsWhere(func(p *player) bool {
		return !connected.has(p.seat) && !p.bot() && (p.door == Classic || p.door == Native && keptWaiting)
	})
}

// trackAbsence starts and stops grace periods. They live in memory, so a
// restart gives everybody a whole one.
func (s *Service) trackAbsence(h *hotRoom, now int64) {
	first := h.used == 0
	absent := h.absentees()
	if absent == 0 {
		if h.pending != nil {
			h.pending.away = nil
		}
		return
	}
	p := h.waiting()
	if p.away == nil {
		p.away = map[PlayerID]int64{}
	}
	maps.DeleteFunc(p.away, func(id PlayerID, _ int64) bool {
		who := h.room.holder(id)
		return who == nil || !absent.has(who.seat)
	})
	for _, who := range h.room.players {
		switch _, known := p.away[who.id]; {
		case known || !absent.has(who.seat):
		case first && who.door == Classic:
			// Nobody had the room in memory to see this player go.
			p.away[who.id] = max(h.room.touched, s.census.lastSeen(h.id))
		default:
			p.away[who.id] = now
		}
	}
}

// graceEnds returns the first grace period to end, or a time of 0.
func (s *Service) graceEnds(h *hotRoom) (who PlayerID, at int64) {
	if h.pending == nil {
		return who, 0
	}
	for _, p := range h.room.players {
		if since, ok := h.pending.away[p.id]; ok && !p.bot() {
			if ends := max(since, s.awake.Load()) + s.grace; at == 0 || ends < at {
				who, at = p.id, ends
			}
		}
	}
	return who, at
}
