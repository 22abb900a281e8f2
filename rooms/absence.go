package rooms

import (
	"maps"

	"github.com/parlor/parlor/internal/room"
)

// absentees returns the seats whose grace period is running.
func (l *liveRoom) absentees() room.Seats {
	r, connected := l.room, l.present().Seats
	keptWaiting := r.Phase() == Playing && connected != 0
	return r.SeatsWhere(func(p *room.Player) bool {
		grace := p.Door.SeatPolicy().Grace
		return !connected.Has(p.Seat) && !p.Bot() && (grace == room.GraceAlways || grace == room.GraceInMatch && keptWaiting)
	})
}

// trackAbsence starts and stops grace periods. They live in memory, so a
// restart gives everybody a whole one.
func (l *liveRoom) trackAbsence(now int64) {
	first := l.used == 0
	absent := l.absentees()
	if absent == 0 {
		if l.pending != nil {
			l.pending.away = nil
		}
		return
	}
	p := l.waiting()
	if p.away == nil {
		p.away = map[PlayerID]int64{}
	}
	maps.DeleteFunc(p.away, func(id PlayerID, _ int64) bool {
		who := l.room.Holder(id)
		return who == nil || !absent.Has(who.Seat)
	})
	for _, who := range l.room.Players {
		switch _, known := p.away[who.ID]; {
		case known || !absent.Has(who.Seat):
		case first && who.Door.SeatPolicy().Grace == room.GraceAlways:
			// Nobody had the room in memory to see this player go.
			p.away[who.ID] = max(l.room.Touched, l.s.presence.LastChange(l.id()))
		default:
			p.away[who.ID] = now
		}
	}
}

// graceEnds returns the first grace period to end, or a time of 0.
func (l *liveRoom) graceEnds() (who PlayerID, at int64) {
	if l.pending == nil {
		return who, 0
	}
	for _, p := range l.room.Players {
		if since, ok := l.pending.away[p.ID]; ok && !p.Bot() {
			if ends := max(since, l.s.presence.Since()) + l.s.grace; at == 0 || ends < at {
				who, at = p.ID, ends
			}
		}
	}
	return who, at
}
