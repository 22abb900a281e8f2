// Package rooms seats players, runs their matches and keeps their clocks. It
// knows no transport and no particular game.
//
// A room is one value, changed by one pure function, and every change takes
// one path (see path.go):
//
//	lock the room → step → commit → acknowledge and push
//
// The commit is a compare-and-set in a [Store]. A node that loses the race
// reloads and steps again, so any number of services may share a store.
//
// Requests take no context: a change that has begun is seen through, whether
// or not its sender is still there. Their errors are always an [*Error].
package rooms

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/defaults"
)

// Config sets up a [Service]. Store and Games are required.
type Config struct {
	Store Store
	Games *games.Registry
	// Revive rebuilds a game from its stored [games.Info.Source].
	Revive func(name string, source []byte) (games.Game, error)
	// Logger defaults to [slog.Default].
	Logger *slog.Logger

	// GracePeriod is how long a player may be away from a match. Zero means 2 minutes.
	GracePeriod time.Duration
	// RoomTTL is how long an unused room is kept. Zero means 24 hours.
	RoomTTL time.Duration
	// MaxRooms bounds the rooms in the store. Zero means 1,000,000.
	MaxRooms int
	// NoRateLimits lifts the limits on each client and address.
	NoRateLimits bool
	// NoLobby closes the lobby, its chat and quick match.
	NoLobby bool

	// OnCommit, if set, is told how long each commit of a room took, and OnMove
	// of each accepted move. Both hold up the room, so they must be quick.
	OnCommit func(took time.Duration)
	OnMove   func(game string)
	// OnFinish, if set, is called on a goroutine of its own, by the one node
	// that stored a match's outcome. A crash at that moment loses the call.
	OnFinish func(*Snapshot)
}

// A Service serves the rooms of a [Store]. It is safe for concurrent use.
type Service struct {
	cfg   Config
	store Store
	bus   Bus // nil on a lone node
	log   *slog.Logger
	node  string

	grace, ttl int64        // in milliseconds
	skew       atomic.Int64 // the wall clock less the store's
	// awake is when this node started, or last regained touch with the others.
	// Nobody is held to have been away before it.
	awake atomic.Int64

	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu      sync.Mutex // taken after a room's lock, never before
	closed  bool
	hot     map[string]*hotRoom
	clients map[PlayerID][]*Client
	// unresumed are the clients that the store's absence may have kept out of a room.
	unresumed map[*Client]bool

	quotas   quotas
	rulebook rulebook
	census   census
	peers    peers
	lobby    lobby
	tickets  [16]sync.Mutex
	// Slow work takes a slot, so that it always leaves a core for moves.
	hashing, thinking chan struct{}
}

// New starts a Service, which must be closed. It visits no room.
func New(cfg Config) (*Service, error) {
	cfg.MaxRooms = cmp.Or(cfg.MaxRooms, defaults.MaxRooms)
	slots := max(1, runtime.GOMAXPROCS(0)/2)
	s := &Service{
		cfg:      cfg,
		store:    cfg.Store,
		bus:      cfg.Store.Bus(),
		log:      cmp.Or(cfg.Logger, slog.Default()),
		node:     rand.Text()[:12],
		grace:    cmp.Or(cfg.GracePeriod, defaults.GracePeriod).Milliseconds(),
		ttl:      cmp.Or(cfg.RoomTTL, defaults.RoomTTL).Milliseconds(),
		hot:      map[string]*hotRoom{},
		clients:  map[PlayerID][]*Client{},
		hashing:  make(chan struct{}, slots),
		thinking: make(chan struct{}, slots+1),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.unresumed = map[*Client]bool{}
	s.quotas.init()
	s.awake.Store(s.store.Now())
	s.trackSkew()
	if s.bus != nil {
		if err := s.joinPeers(); err != nil {
			s.cancel()
			return nil, fmt.Errorf("joining the other nodes: %w", err)
		}
	}
	s.startSweeping()
	s.every(tidyEvery, s.tidy)
	return s, nil
}

// Close stops timers and bots and waits for them. Close the clients first, and
// the store afterwards.
func (s *Service) Close() {
	s.mu.Lock()
	again := s.closed
	s.closed = true
	s.mu.Unlock()
	s.cancel()
	s.work.Wait()
	if s.bus != nil && !again {
		s.leavePeers()
	}
}

// Games returns the games on offer.
func (s *Service) Games() []games.Game { return s.cfg.Games.List() }

// enlist registers background work, unless the service has closed. The caller
// ends it with s.work.Done.
func (s *Service) enlist() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.work.Add(1)
	}
	return !s.closed
}

// after runs f in the background after d, unless the service has closed by then.
func (s *Service) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		if s.enlist() {
			defer s.work.Done()
			f()
		}
	})
}

// spawn runs f in the background, unless the service has closed.
func (s *Service) spawn(f func()) {
	if s.enlist() {
		go func() {
			defer s.work.Done()
			f()
		}()
	}
}

func (s *Service) every(d time.Duration, f func()) {
	s.spawn(func() {
		for sleep(s.ctx, d) {
			f()
		}
	})
}

// sleep reports whether d passed before ctx was done.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// trackSkew follows real shifts between the two clocks and ignores jitter, so
// that a deadline reads the same in every push.
func (s *Service) trackSkew() {
	skew := time.Now().UnixMilli() - s.store.Now()
	if shift := skew - s.skew.Load(); max(shift, -shift) > 100 {
		s.skew.Store(skew)
	}
}

func millis(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }
