package rooms

// ReadStored decodes a room straight from a store. It returns nil if there is none.
func (s *Service) ReadStored(from Store, id string) (*Snapshot, error) {
	rec, err := from.Load(s.ctx, roomPrefix+id)
	if err != nil || rec.Value == nil {
		return nil, err
	}
	r, err := s.rules.Open(s.ctx, rec.Value, nil)
	return &Snapshot{room: r, epoch: rec.Rev.Epoch}, err
}

// Overdue says what the clock has yet to do to a room on the client's node:
// whose grace periods have ended, and whether the room has expired.
func (c *Client) Overdue(at *Snapshot) (vanished []PlayerID, expired bool) {
	s, now := c.s, c.s.store.Now()
	s.cache.with(at.ID(), func(l *liveRoom) {
		for who, since := range l.waiting().away {
			if since+s.grace <= now {
				vanished = append(vanished, who)
			}
		}
	})
	return vanished, s.expiry(at.room) <= now
}

// FillMailbox leaves a room in memory as a long wait for its lock would.
func (s *Service) FillMailbox(id string) {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	l := s.cache.rooms[id]
	for l.reading = true; len(l.inbox) < maxInbox; {
		l.inbox = append(l.inbox, Message{Kind: Note})
	}
}

func (s *Snapshot) Epoch() uint64 { return s.epoch }
func (s *Snapshot) Active() []int { return s.room.Status.Active }
