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
