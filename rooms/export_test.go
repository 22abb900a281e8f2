package rooms

// ReadStored decodes a room straight from a store. It returns nil if there is none.
func (s *Service) ReadStored(store Store, id string) (*Snapshot, error) {
	rec, err := store.Load(s.ctx, roomPrefix+id)
	if err != nil || rec.Value == nil {
		return nil, err
	}
	r, err := s.open(rec.Value, nil)
	return &Snapshot{room: r, epoch: rec.Rev.Epoch}, err
}

// Overdue says what the clock has yet to do to a room on the client's node:
// whose grace periods have ended, and whether the room has expired.
func (c *Client) Overdue(room *Snapshot) (vanished []PlayerID, expired bool) {
	s, now := c.s, c.s.store.Now()
	h := s.lock(room.ID())
	defer s.unlock(h)
	for who, since := range h.waiting().away {
		if since+s.grace <= now {
			vanished = append(vanished, who)
		}
	}
	return vanished, s.expiry(room.room) <= now
}

// FillMailbox leaves a room in memory as a long wait for its lock would.
func (s *Service) FillMailbox(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.hot[id]
	for h.mailing = true; len(h.mail) < maxMail; {
		h.mail = append(h.mail, Message{Kind: Note})
	}
}

func (s *Snapshot) Epoch() uint64 { return s.epoch }
func (s *Snapshot) Active() []int { return s.room.status.Active }
