package rooms

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	"github.com/parlor/parlor/games"
)

// create makes a room and seats its creator.
type create struct {
	charter charter
	terms   *terms
	name    string
	memo    []byte
}

func (c *create) apply(d *draft) error {
	if d.charter != nil {
		// A repeat returns the creator's seat, so that a lost reply is safe to retry.
		me := c.charter.creator
		if c.charter.door == Native && !c.charter.coded && d.creator == me && d.holder(me) != nil {
			return d.keep()
		}
		return errRoomExists
	}
	ch := c.charter
	ch.created = d.now
	d.charter, d.terms, d.memo, d.touched = &ch, c.terms, c.memo, d.now
	return d.seat(player{id: ch.creator, name: c.name, door: ch.door})
}

// join seats a player, or checks that they may watch.
type join struct {
	who      PlayerID
	name     string
	door     Door
	spectate bool
	proof    []byte // the room's password hash, once the password has been checked
}

func (c *join) apply(d *draft) error {
	seated := d.holder(c.who) != nil
	switch {
	case seated && c.door == Native:
		return d.keep()
	case seated && !d.full():
		return Refuse(WrongState, "You are already in this room")
	case !bytes.Equal(d.password, c.proof):
		return errPassword
	case c.spectate:
		return d.keep()
	}
	d.touched = d.now
	return d.seat(player{id: c.who, name: c.name, door: c.door})
}

// move is a person's move.
type move struct {
	who PlayerID
	MoveRequest
}

func (c *move) apply(d *draft) error {
	p, err := d.actor(c.who)
	if err != nil {
		return err
	}
	seat := p.seat
	if c.MoveID != "" {
		if version, ok := p.moveIDs.find(c.MoveID); ok {
			d.repeated = version
			return d.keep()
		}
	}
	switch {
	case d.phase() == Waiting:
		return Refuse(NotPlaying, "The match has not begun")
	case d.phase() == Finished:
		return Refuse(NotPlaying, "The match is over")
	case c.Match != 0 && c.Match != d.match:
		return Refuse(NotPlaying, "That move is for another match")
	case d.lost():
		return gameFailed(errRulesLost)
	case !d.active(seat):
		return Refuse(NotYourTurn, "It is not your turn")
	}
	played := c.Move
	if c.Derive != nil {
		if played, d.memo, err = c.Derive(d.state, seat, d.match, d.memo); err != nil {
			return err
		}
	}
	if c.MoveID != "" {
		p = d.edit(seat)
		p.moveIDs = p.moveIDs.with(c.MoveID, d.version)
	}
	return d.play(games.Input{Kind: games.Move, Seat: seat, Move: played})
}

// botMove is a bot's move. Several nodes may think about the same turn, and
// only the first to arrive finds that it is still that turn.
type botMove struct {
	turn botTurn
	move []byte
}

func (c *botMove) apply(d *draft) error {
	if !d.activeBots().has(c.turn.seat) || d.botTurn(c.turn.seat) != c.turn {
		return d.keep()
	}
	d.edit(c.turn.seat).plays++
	return d.play(games.Input{Kind: games.Move, Seat: c.turn.seat, Move: c.move})
}

// vote asks for a new match.
type vote struct{ who PlayerID }

func (c *vote) apply(d *draft) error {
	p, err := d.actor(c.who)
	switch {
	case err != nil:
		return err
	case d.phase() == Waiting:
		return Refuse(WrongState, "The match has not begun")
	case len(d.players) < d.least:
		return Refuse(WrongState, "A new match needs %d players", d.least)
	case d.door != Native:
		return d.begin()
	case p.rematch && !d.unanimous():
		return d.keep()
	}
	if d.edit(p.seat).rematch = true; d.unanimous() {
		return d.begin()
	}
	return nil
}

// leave gives up a seat.
type leave struct{ who PlayerID }

func (c *leave) apply(d *draft) error {
	p, err := d.actor(c.who)
	if err != nil {
		return err
	}
	return d.unseat(p.seat, departure{player: c.who})
}

// start begins the first match before the room is full.
type start struct{ who PlayerID }

func (c *start) apply(d *draft) error {
	switch err := d.requireHost(c.who); {
	case err != nil:
		return err
	case d.phase() == Playing:
		return Refuse(WrongState, "The match has already begun")
	case d.phase() == Finished:
		return Refuse(WrongState, "A rematch takes every player's vote")
	case len(d.players) < d.least:
		return Refuse(WrongState, "This game needs %d players", d.least)
	}
	return d.begin()
}

// addBot seats a bot.
type addBot struct {
	who   PlayerID
	level games.Level
}

var botNames = map[games.Level]string{games.Easy: "Easy bot", games.Medium: "Medium bot", games.Hard: "Hard bot"}

func (c *addBot) apply(d *draft) error {
	switch err := d.requireHost(c.who); {
	case err != nil:
		return err
	case d.thinker() == nil:
		return Refuse(WrongState, "This game has no bots")
	case d.phase() == Playing && !d.full():
		return Refuse(WrongState, "The match has already begun")
	}
	return d.seat(player{name: d.freeName(botNames[c.level]), level: c.level})
}

// freeName numbers a name if someone in the room has it already.
func (r *room) freeName(base string) string {
	name := base
	for n := 2; slices.ContainsFunc(r.players, func(p player) bool { return p.name == name }); n++ {
		name = base + " " + strconv.Itoa(n)
	}
	return name
}

// kick frees another player's seat.
type kick struct {
	who  PlayerID
	seat int
}

func (c *kick) apply(d *draft) error {
	switch err := d.requireHost(c.who); {
	case err != nil:
		return err
	case d.phase() == Playing:
		return Refuse(WrongState, "Nobody can be removed during a match")
	case d.at(c.seat) == nil:
		return Refuse(BadRequest, "Nobody is in seat %d", c.seat)
	case c.seat == d.host:
		return Refuse(BadRequest, "That is your own seat; leave the room instead")
	}
	return d.unseat(c.seat, departure{player: d.at(c.seat).id, kicked: true})
}

// look changes nothing. Taking the path gives it the newest state all the same.
type look struct{}

func (look) apply(d *draft) error { return d.keep() }

// shut is the operator closing a room.
type shut struct{}

func (shut) apply(d *draft) error { return d.close(Closed) }

// The commands below come from the clock. Each checks again that it is due,
// since another node may have got there first.

// timeout tells the game that its deadline has passed.
type timeout struct {
	giveUp bool // abort the match if the game fails at it
}

var errStuckDeadline = errors.New("the deadline is no later after its timeout")

func (c timeout) apply(d *draft) error {
	deadline := d.status.Deadline
	if deadline == 0 || deadline > d.now {
		return d.keep()
	}
	before := *d.room
	err := d.play(games.Input{Kind: games.Timeout, Seat: games.Spectator})
	if next := d.status.Deadline; err == nil && next != 0 && next <= deadline {
		*d.room, d.logged, err = before, Step{}, gameFailed(errStuckDeadline)
	}
	if err != nil && c.giveUp {
		d.abort()
		return nil
	}
	return err
}

// vanish ends a grace period.
type vanish struct{ who PlayerID }

func (c vanish) apply(d *draft) error {
	p := d.holder(c.who)
	if p == nil || p.door != Classic && d.phase() != Playing {
		return d.keep()
	}
	return d.unseat(p.seat, departure{player: c.who})
}

// expire deletes a room that has been unused since a time.
type expire struct{ touched int64 }

func (c expire) apply(d *draft) error {
	if d.touched != c.touched {
		return d.keep()
	}
	return d.close(Expired)
}

// upkeep stores the room as it is, which moves its place in the index on, and
// records when someone was last connected.
type upkeep struct{ visited int64 }

func (c upkeep) apply(d *draft) error {
	if d.due > d.now && c.visited <= d.touched {
		return d.keep()
	}
	d.effect, d.touched = quiet, max(d.touched, c.visited)
	return nil
}
