package room

import "slices"

// A Subject is a signed-in user whose data is being exported or erased.
type Subject struct {
	User   User
	Player PlayerID
}

// Erased takes the place of an erased user's id. Nobody can prove that they are
// this player, so a seat that was reserved for the user stays shut.
var Erased = PlayerID(hash("erased", ""))

// Is reports whether a member is the subject. It goes by the user, since a roster's JSON has no ids.
func (s Subject) Is(m Member) bool { return m.User == s.User }

// Blank returns a roster in which the subject has no name and no user, and whether they were in it.
func (s Subject) Blank(roster []Member) (_ []Member, found bool) {
	roster = slices.Clone(roster)
	for i, m := range roster {
		if s.Is(m) {
			roster[i], found = Member{ID: Erased, Seat: m.Seat, Left: m.Left, Out: m.Out, TimedOut: m.TimedOut}, true
		}
	}
	return roster, found
}

// A Mention is one thing that a room holds about a user.
type Mention struct {
	As    string `json:"as"`
	Match uint64 `json:"match,omitempty"`
	Seat  *int   `json:"seat,omitempty"`
	Name  string `json:"name,omitempty"`
	Meta  Meta   `json:"meta,omitempty"`
	Data  Meta   `json:"data,omitempty"`
}

// Mentions returns all that the room holds about a user, and these set-ups from its log.
func (r *Room) Mentions(s Subject, setups ...Step) (all []Mention) {
	if r.Creator == s.Player {
		all = append(all, Mention{As: "creator"})
	}
	if p := r.Holder(s.Player); p != nil {
		all = append(all, Mention{As: "player", Seat: &p.Seat, Name: p.Name, Meta: p.Meta, Data: Meta(p.Data)})
	}
	if seat := r.seatKeptFor(s.Player); seat >= 0 {
		m := Mention{As: "reservation", Seat: &seat, Name: r.Reservations[seat].Name}
		if r.Phase() == Finished { // until then it may be a secret of the match, such as the order of a deck
			m.Data = Meta(r.Reservations[seat].Data)
		}
		all = append(all, m)
	}
	if gone := r.DepartureOf(s.Player); gone.Reason != "" {
		all = append(all, Mention{As: "departure", Seat: &gone.Seat})
	}
	listed := func(as string, list People) {
		for _, p := range list {
			if p.ID == r.PublicID(s.Player) {
				all = append(all, Mention{As: as, Name: p.Name})
			}
		}
	}
	played := func(match uint64, roster []Member) {
		for _, m := range roster {
			if s.Is(m) {
				all = append(all, Mention{"roster", match, &m.Seat, m.Name, m.meta, Meta(m.data)})
			}
		}
	}
	listed("ban", r.Banned)
	listed("mute", r.Muted)
	for _, setup := range setups {
		played(setup.Position>>32-1, setup.Previous)
	}
	played(r.Match, r.Members())
	return all
}

// Without returns a copy of the room that has no [Room.Mentions] of a user. If
// they are seated they stay so, with no name: it is [Erase] that frees the seat.
func (r *Room) Without(s Subject) *Room {
	next, settings := *r, *r.Settings
	next.Settings = &settings
	if r.Creator == s.Player {
		settings.Creator, settings.Origin, settings.Request = Erased, "", ""
	}
	if seat := r.seatKeptFor(s.Player); seat >= 0 {
		settings.Reservations = slices.Clone(r.Reservations)
		settings.Reservations[seat] = Reservation{ID: Erased}
	}
	if i, seated := r.find(r.SeatOf(s.Player)); seated {
		p := r.Players[i]
		next.Players = slices.Clone(r.Players)
		next.Players[i] = Player{ID: Erased, Seat: p.Seat, Dealt: p.Dealt, Out: p.Out, TimedOut: p.TimedOut}
	}
	next.Gone = slices.DeleteFunc(slices.Clone(r.Gone), func(gone Departure) bool { return gone.Player == s.Player })
	next.Banned, next.Muted = r.Banned.without(r.PublicID(s.Player)), r.Muted.without(r.PublicID(s.Player))
	next.former, _ = s.Blank(r.former)
	next.gameRoster = next.newGameRoster()
	return &next
}

// A Skill is what an erased user was rated at. It stays with their seat,
// so that the others in a rated match gain and lose what they would have.
type Skill struct {
	seat      int
	Mu, Sigma float64
}

// ErasedSkill returns the skill of the erased user who had a seat in the match.
func (r *Room) ErasedSkill(seat int) Skill {
	for _, skill := range r.erased {
		if skill.seat == seat {
			return skill
		}
	}
	return Skill{}
}

// Erase has a user leave, exactly as [Leave] does, and takes them out of the
// room's value. What the step records, such as a result, does not name them either.
type Erase struct {
	Subject
	Skill Skill // theirs, if the room is rated
}

func (c Erase) apply(d *Draft) error {
	if d.Mentions(c.Subject) == nil {
		return d.keep()
	}
	c.keepSkill(d)
	if d.Holder(c.Player) != nil || d.IsScreen(c.Player) {
		if err := (Leave{c.Player}).apply(d); err != nil {
			return err
		}
	}
	d.changeSeating() // so that the room's tags are stored afresh
	d.Room = d.Without(c.Subject)
	if d.CutShort != nil {
		d.CutShort = d.CutShort.Without(c.Subject)
	}
	d.Logged.Previous, _ = c.Blank(d.Logged.Previous)
	return nil
}

// keepSkill acts only if the user's seat is yet to get a rated result.
func (c Erase) keepSkill(d *Draft) {
	c.Skill.seat = d.seatKeptFor(c.Player)
	for m := range d.Roster() {
		if c.Is(m) {
			c.Skill.seat = m.Seat
		}
	}
	if d.Policy.Rated && d.Phase() != Finished && c.Skill.seat >= 0 {
		d.Settings = new(*d.Settings)
		d.erased = append(slices.DeleteFunc(slices.Clone(d.erased), func(s Skill) bool { return s.seat == c.Skill.seat }), c.Skill)
	}
}

// MoveLog drops the log's entries below a position, which its commit stores elsewhere.
type MoveLog struct{ Below uint64 }

func (c MoveLog) apply(d *Draft) error {
	if c.Below == 0 { // the log is empty
		return d.keep()
	}
	d.Log.Moved, d.TrimLog, d.Effect = c.Below, c.Below, Quiet
	return nil
}
