package rooms

// A classic page has no way to ask after its room. So when the room goes, each
// of its players is left a notice, to be collected on reconnecting.

func noticeKey(p PlayerID) string { return noticePrefix + string(p[:]) }

// leaveNotices is called before r is deleted, so that a crash cannot lose them.
// A player who chose to leave needs none.
func (s *Service) leaveNotices(r *room, gone PlayerID, voluntary bool) error {
	for _, p := range r.players {
		if p.door == Classic && (p.id != gone || !voluntary) {
			if err := s.forceSide(noticeKey(p.id), nil, s.ttl); err != nil {
				return err
			}
		}
	}
	return nil
}

// TakeNotice reports whether a classic room of the player's has closed since
// it was last called. Unlike a client's methods, it may be called at any time.
func (s *Service) TakeNotice(player PlayerID) bool {
	key := noticeKey(player)
	rec, _, err := s.loadSide(key)
	if err != nil || rec.Rev == (Revision{}) {
		return false
	}
	_ = s.store.Commit(s.ctx, &Change{Key: key, From: rec.Rev}) // at worst it is delivered again
	return true
}
