package games

import (
	"slices"
	"sync"
)

// A Registry holds the games on offer. The zero value is empty and ready, and
// it is safe for concurrent use.
type Registry struct {
	mu      sync.RWMutex
	offered []Game
	retired []Game // replaced, and with no Source to rebuild them from
}

// Put offers a game, in place of any other of its name. Matches that began
// under a replaced version play on under it, so a compiled game whose rules
// change names the old version in [Info.Replaces], or is put after it.
func (r *Registry) Put(g Game) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := r.index(g.Info().Name)
	if i < 0 {
		r.offered = append(r.offered, g)
		return
	}
	if old := r.offered[i]; old.Info().Source == nil {
		r.retired = append(r.retired, old)
	}
	r.offered[i] = g
}

// Remove stops offering a game.
func (r *Registry) Remove(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := r.index(name); i >= 0 {
		r.offered = slices.Delete(r.offered, i, i+1)
	}
}

// Get returns the newest version of a game, or nil.
func (r *Registry) Get(name string) Game {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if i := r.index(name); i >= 0 {
		return r.offered[i]
	}
	return nil
}

// Version returns one version of a game, or nil.
func (r *Registry) Version(name, version string) Game {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, list := range [][]Game{r.offered, r.retired} {
		for _, g := range list {
			for ; g != nil && g.Info().Name == name; g = g.Info().Replaces {
				if g.Info().Version == version {
					return g
				}
			}
		}
	}
	return nil
}

// List returns the games on offer, in the order first put.
func (r *Registry) List() []Game {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.offered)
}

func (r *Registry) index(name string) int {
	return slices.IndexFunc(r.offered, func(g Game) bool { return g.Info().Name == name })
}
