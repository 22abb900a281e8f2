package rooms

import (
	"github.com/parlor/parlor/internal/room"
	"github.com/parlor/parlor/internal/store"
)

// A classic page has no way to ask after its room. So when the room goes, each
// of its players is left a notice, to be collected on reconnecting.

func noticeKey(p PlayerID) string { return noticePrefix + string(p[:]) }

// notices returns those to be stored as r is deleted. A player who chose to leave needs none.
func (s *Service) notices(r *room.Room, d *room.Draft) (puts []Put) {
	for _, p := range r.Players {
		if p.Door.SeatPolicy().Notice && d.DepartureOf(p.ID).Reason != Left {
			puts = append(puts, store.Side{Until: s.store.Now() + s.ttl}.Put(noticeKey(p.ID)))
		}
	}
	return puts
}

// TakeNotice reports whether a classic room of the player's has closed since
// it was last called. Unlike a client's methods, it may be called at any time.
func (s *Service) TakeNotice(player PlayerID) bool {
	key := noticeKey(player)
	notice, _ := store.LoadSide(s.ctx, s.store, key)
	if notice.Found() {
		_ = store.Delete(s.ctx, s.store, key, notice.Rev) // at worst it is delivered again
	}
	return notice.Found()
}
