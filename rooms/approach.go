package rooms

// command sends a command down the path.
func (c *Client) command(ref Ref, cmd command) (*Snapshot, error) {
	res, err := c.request(ref, cmd, nil)
	return res.snapshot, err
}

// request is command with a sequel; see run.
func (c *Client) request(ref Ref, cmd command, then func(*hotRoom) error) (result, error) {
	return c.approach(ref, func(id string) (result, error) {
		return c.run(id, order{cmd, c, ref.Door, ref.Guard}, then)
	})
}

// run applies an order to a room. If it is accepted, then is called, if set,
// before the room is unlocked.
func (c *Client) run(id string, o order, then func(*hotRoom) error) (result, error) {
	s := c.s
	h := s.lock(id)
	defer s.unlock(h)
	if err := s.settle(h); err != nil {
		return result{}, err
	}
	res, err := s.apply(h, o)
	if is(err, Unavailable) && !c.in(id) {
		c.resumeLater() // it may have been given a seat all the same
	}
	if err != nil || then == nil || h.room == nil {
		return res, err
	}
	err = then(h)
	if res.snapshot.present != h.present() {
		res.snapshot = s.snapshot(h, h.room)
	}
	return res, err
}

// approach finds the room that a client means, and calls try on it.
//
// Any refusal tells a stranger something about a room, so each costs a guess.
// With none left, a stranger gets one answer whether or not the room is there.
// The guess is paid first, or a burst would get through before its first refusal.
func (c *Client) approach(ref Ref, try func(id string) (result, error)) (result, error) {
	if c.in(ref.ID) {
		return try(ref.ID)
	}
	id, err := cleanID(ref.ID)
	if err == nil {
		id, err = c.s.resolve(id)
	}
	if err != nil {
		return result{}, err
	}
	if c.in(id) {
		return try(id)
	}
	if broke := c.spend(guessing); broke != nil {
		if snapshot, _ := c.s.Peek(id); !c.seatedIn(snapshot) {
			return result{}, broke
		}
		return try(id)
	}
	res, err := try(id)
	if err == nil || is(err, Unavailable) || c.seatedIn(res.snapshot) {
		c.refund(guessing)
	}
	return res, err
}

func (c *Client) seatedIn(snapshot *Snapshot) bool {
	return snapshot != nil && snapshot.room.holder(c.player) != nil
}

// resolve returns the generated code that id is a differently cased form of,
// unless a room has that very id. Otherwise it returns id.
func (s *Service) resolve(id string) (string, error) {
	code := asCode(id)
	if code == "" {
		return id, nil
	}
	if _, err := s.Peek(id); !is(err, RoomNotFound) {
		return id, err
	}
	snapshot, err := s.Peek(code)
	switch {
	case err == nil && snapshot.room.coded:
		return code, nil
	case err == nil || is(err, RoomNotFound):
		return id, nil
	}
	return "", err
}
