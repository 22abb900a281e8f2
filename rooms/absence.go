package rooms

import (
	"cmp"

	"github.com/parlor/parlor/rooms/room"
)

// An absence is one player who is not connected. Absences live in memory, so a
// restart gives everybody a whole grace period.
type absence struct {
	player room.PlayerID
	since  int64
	// waited is when a connected player began to wait for them in this match, or 0.
	waited int64
	match  uint64
	ends   int64 // their grace period; 0 while it does not run
}

// absences are replaced and never changed, so that snapshots can share them.
type absences []absence

func (all absences) of(player room.PlayerID) absence {
	for _, a := range all {
		if a.player == player {
			return a
		}
	}
	return absence{}
}

// latest returns when the last of them left, or 0.
func (all absences) latest() (at int64) {
	for _, a := range all {
		at = max(at, a.since)
	}
	return at
}

// nextEnd returns when the first grace period ends that has yet to, or 0.
func (all absences) nextEnd(now int64) (at int64) {
	for _, a := range all {
		if a.ends > now {
			at = earliest(at, a.ends)
		}
	}
	return at
}

func (e *Engine) graceOf(r *room.Room) int64 { return cmp.Or(r.Policy.Grace, e.grace) }

// trackAbsence starts and stops grace periods.
func (l *Live) trackAbsence() {
	r, connected := l.room, l.present().Seats
	var all absences
	for i := range r.Players {
		if p := &r.Players[i]; !connected.Has(p.Seat) && !p.Bot() && room.SeatPolicyOf(p.Door).Grace != room.GraceNever {
			all = append(all, l.absenceOf(p, connected))
		}
	}
	l.away = all
}

// absenceOf brings up to date what is known of a player who is not connected.
func (l *Live) absenceOf(p *room.Player, connected room.Seats) absence {
	r, was, now := l.room, l.away.of(p.ID), l.e.store.Now()
	a := absence{player: p.ID, since: was.since, match: r.Match}
	if a.since == 0 {
		a.since = l.leftAt(now)
	}
	from := a.since
	if room.SeatPolicyOf(p.Door).Grace == room.GraceByPolicy && r.Phase() == room.Playing {
		switch {
		case connected == 0:
		case was.match == r.Match && was.waited != 0:
			a.waited = was.waited
		default:
			a.waited = now
		}
		from = a.waited
	}
	if from != 0 && r.GraceMatters(p) {
		a.ends = r.GraceEnd(p, max(from, l.e.node.Since())+l.e.graceOf(r))
	}
	return a
}

// leftAt returns when a player left who is now first seen to be away: just now,
// unless nobody had the room in memory to see them go. Then it is the latest that it can have been.
func (l *Live) leftAt(now int64) int64 {
	if l.used != 0 {
		return now
	}
	e, r := l.e, l.room
	at := max(r.LastVisit(), e.node.LastChange(l.ID()), e.cache.lastLeft(l.ID()))
	if e.graceOf(r) > e.grace { // those records are kept only for the server's grace period
		at = max(at, r.LastVisit()+e.visitSlack(r))
	}
	return min(at, now)
}

// absent returns who is away past their grace period now.
func (l *Live) absent() room.Seats {
	if l.away == nil {
		return 0
	}
	return l.presenceAt(l.e.store.Now()).Absent
}

// presenceAt returns who is there, and whose grace periods have ended by a time.
func (l *Live) presenceAt(at int64) room.Presence {
	present := l.present()
	p := room.Presence{Connected: present.Seats, Attended: present.Any()}
	if l.away == nil {
		return p
	}
	if !l.e.node.InTouch() {
		p.Attended = true // assumed, since this node cannot hear the others
		return p
	}
	for _, a := range l.away {
		if a.ends != 0 && a.ends <= at {
			p.Absent = p.Absent.With(l.room.SeatOf(a.player))
		}
	}
	p.Absent &^= p.Connected
	return p
}
