package rooms

import (
	"bytes"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/parlor/parlor/games"
)

var errRulesLost = errors.New("the rules that the match began with cannot be loaded")

// The rulebook keeps the source of the games that are not compiled in, so that
// a match outlives edits to its game.
type rulebook struct {
	mu      sync.Mutex
	stored  map[string]int64      // when this node last renewed a source
	revived map[string]games.Game // versions no longer on offer
}

// rulebookSize bounds both maps. They are only caches.
const rulebookSize = 64

func remember[V any](b *rulebook, m *map[string]V, key string, v V) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if *m == nil || len(*m) >= rulebookSize {
		*m = map[string]V{}
	}
	(*m)[key] = v
}

// rulesLease is how long a source is kept before the sweep asks if it is in use.
func (s *Service) rulesLease() int64 { return max(min(s.ttl, time.Hour.Milliseconds()), 1000) }

// keepRules sees that a game's source is stored, and will be for long enough
// that a room can come to name it.
func (s *Service) keepRules(g games.Game) error {
	info := g.Info()
	if info.Source == nil {
		return nil
	}
	b, key, now := &s.rulebook, rulesKey(info.Name, info.Version), s.store.Now()
	b.mu.Lock()
	renewed, ok := b.stored[key]
	b.mu.Unlock()
	if ok && now-renewed < s.rulesLease()/4 {
		return nil
	}
	if err := s.forceSide(key, info.Source, s.rulesLease()); err != nil {
		return err
	}
	remember(b, &b.stored, key, now)
	return nil
}

// findRules returns one version of a game, or nil if it is not to be had.
func (s *Service) findRules(name, version string) (games.Game, error) {
	if g := s.cfg.Games.Version(name, version); g != nil {
		return g, nil
	}
	b, key := &s.rulebook, rulesKey(name, version)
	b.mu.Lock()
	g := b.revived[key]
	b.mu.Unlock()
	if g != nil || s.cfg.Revive == nil {
		return g, nil
	}
	_, source, err := s.loadSide(key)
	if err != nil || source.data == nil {
		return nil, err
	}
	if g, err = s.cfg.Revive(name, source.data); err != nil {
		s.logLost(name, err)
		return nil, nil
	}
	remember(b, &b.revived, key, g)
	return g, nil
}

// open decodes a room and its match. It shares what it can with prev, an
// earlier state of the same room, or nil.
func (s *Service) open(data []byte, prev *room) (*room, error) {
	r, saved, err := decodeRoom(data)
	if err != nil {
		return nil, err
	}
	if prev != nil && prev.game != nil && prev.rules == r.rules && bytes.Equal(prev.options, r.options) {
		r.terms = prev.terms
	} else if r.game, err = s.findRules(r.name, r.rules); err != nil {
		return nil, err
	}
	if r.match == 0 {
		return r, nil
	}
	err = errRulesLost
	if r.game != nil {
		r.state, err = r.game.Load(r.table(), saved)
	}
	if err != nil {
		s.logLost(r.name, err)
		r.state = lostState(bytes.Clone(saved))
	}
	if r.status.Outcome == nil {
		r.status = r.state.Status()
	}
	return r, nil
}

func (s *Service) logLost(game string, err error) {
	if s.quotas.mayLog() {
		s.log.Error("a stored match cannot be loaded", "game", game, "error", err)
	}
}

// lostState stands in for a match whose rules cannot load it. It keeps the
// match whole in case they come back, while its players can still leave.
type lostState []byte

func (r *room) lost() bool {
	_, lost := r.state.(lostState)
	return lost
}

func (lostState) Status() games.Status              { return games.Status{} }
func (lostState) View(int) json.RawMessage          { return json.RawMessage("null") }
func (lostState) Moves(int) []json.RawMessage       { return nil }
func (l lostState) Save(dst []byte) ([]byte, error) { return append(dst, l...), nil }

func (lostState) Apply(games.Input, games.Context) (games.State, error) { return nil, errRulesLost }
