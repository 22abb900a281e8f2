package room

import (
	"bytes"
	"slices"
)

// Create makes a room and seats its creator.
type Create struct {
	Settings Settings
	Rules    *Rules
	Name     string
	Memo     []byte
}

func (c *Create) apply(d *Draft) error {
	if d.Settings != nil {
		me := c.Settings.Creator
		if c.Settings.Door.SeatPolicy().Repeatable && !c.Settings.Coded && d.Creator == me && d.Holder(me) != nil {
			return d.keep()
		}
		return ErrRoomExists
	}
	settings := c.Settings
	settings.Created = d.Clock
	d.Settings, d.Rules, d.Memo, d.Touched = &settings, c.Rules, c.Memo, d.Clock
	return d.seat(Player{ID: d.Creator, Name: c.Name, Door: d.Door})
}

// Join seats a player, or checks that they may watch.
type Join struct {
	Who      PlayerID
	Name     string
	Door     Door
	Spectate bool
	Proof    []byte // the room's password hash, once the password has been checked
}

func (c *Join) apply(d *Draft) error {
	seated := d.Holder(c.Who) != nil
	switch {
	case seated && c.Door.SeatPolicy().Repeatable:
		return d.keep()
	case seated && !d.Full():
		return Refuse(WrongState, "You are already in this room")
	case !bytes.Equal(d.Password, c.Proof):
		return Refuse(WrongPassword, "That is not this room's password")
	case c.Spectate:
		return d.keep()
	}
	d.Touched = d.Clock
	return d.seat(Player{ID: c.Who, Name: c.Name, Door: c.Door})
}

// Leave gives up a seat.
type Leave struct{ Who PlayerID }

func (c Leave) apply(d *Draft) error {
	p, err := d.actor(c.Who)
	if err != nil {
		return err
	}
	return d.unseat(p.Seat, Left)
}

// seat puts p in the lowest free seat, and starts a match if that fills the room.
func (d *Draft) seat(p Player) error {
	switch {
	case d.Full():
		return Refuse(RoomFull, "The room is full")
	case d.Phase() == Playing:
		return Refuse(RoomFull, "The match has begun; you can watch it")
	}
	d.reseat()
	p.Seat = (^d.occupied()).lowest()
	d.Players = slices.Insert(d.Players, p.Seat, p) // every lower seat is taken
	if d.Full() {
		return d.begin()
	}
	return nil
}

// unseat takes a player out of the room, and out of a running match.
func (d *Draft) unseat(seat int, why CloseReason) error {
	d.withdraw(seat)
	d.reseat()
	i, _ := d.find(seat)
	d.keepInRoster(&d.Players[i])
	d.Gone = append(d.Gone, Departure{d.Players[i].ID, why})
	d.Players = slices.Delete(d.Players, i, i+1)

	humans := d.humans()
	switch {
	case humans == 0:
		return d.close(Empty)
	case d.Policy.Basic:
		return d.close(Closed)
	case d.Host == seat:
		d.Host = humans.lowest()
	}
	// The others may have been waiting for this player's vote alone.
	if !d.Finished && len(d.Players) >= max(d.MinPlayers, 2) && d.unanimous() {
		_ = d.begin() // on failure the votes stand
	}
	return nil
}
