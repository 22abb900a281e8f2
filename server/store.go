package server

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parlor/parlor/internal/store/memory"
	"github.com/parlor/parlor/internal/store/pebble"
	"github.com/parlor/parlor/internal/store/redis"
)

func (s *Server) openStore() error {
	// A URL may hold a password, so only its scheme is ever shown.
	kind, _, isURL := strings.Cut(strings.ToLower(s.cfg.Store), "://")
	switch {
	case kind == "embedded" && !isURL:
		store, err := pebble.Open(s.cfg.DataDir, pebble.Options{Logger: s.log})
		if err != nil {
			return err
		}
		s.store, s.backup = store, store.Backup
		s.onClose(store.Close)
	case kind == "memory" && !isURL:
		store := memory.Open(s.log)
		s.store = store
		s.onClose(store.Close)
	case (kind == "redis" || kind == "rediss") && isURL:
		store, err := redis.Open(s.serving, s.cfg.Store, s.log)
		if err != nil {
			return fmt.Errorf("STORE: %w", err)
		}
		s.store = store
		s.onClose(store.Close)
	default:
		return errors.New("STORE must be embedded, memory, or a URL such as redis://127.0.0.1:6379")
	}
	s.storeKind = kind
	return nil
}
