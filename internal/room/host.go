package room

// The commands here are for the host, or for the operator.

// Kick frees another player's seat.
type Kick struct {
	Who  PlayerID
	Seat int
}

func (c Kick) apply(d *Draft) error {
	switch err := d.requireHost(c.Who); {
	case err != nil:
		return err
	case d.Phase() == Playing:
		return Refuse(WrongState, "Nobody can be removed during a match")
	case d.At(c.Seat) == nil:
		return Refuse(BadRequest, "Nobody is in seat %d", c.Seat)
	case c.Seat == d.Host:
		return Refuse(BadRequest, "That is your own seat; leave the room instead")
	}
	return d.unseat(c.Seat, Kicked)
}

// Look changes nothing. Applying it gives the newest state all the same.
type Look struct{}

func (Look) apply(d *Draft) error { return d.keep() }

// Shut is the operator closing a room.
type Shut struct{}

func (Shut) apply(d *Draft) error { return d.close(Closed) }
