// Package redis keeps records in Redis or Valkey, where any number of nodes
// share them. It knows nothing of what the records mean.
//
// Its keys, after the prefix:
//
//	record:KEY  hash: rev, value, tags
//	log:KEY     sorted set, by bytes: each entry behind its big-endian number
//	tag:TAG     sorted set, by bytes: the keys that carry the tag
//	due         sorted set: keys by when they are due
//	count       hash: how many records there are of each kind
//	meta        hash: the format, and the clock
//	leases      sorted set: until when each node keeps the clock running
//	claim:NAME  string that expires
package redis

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	redigo "github.com/gomodule/redigo/redis"

	"github.com/parlor/parlor/internal/background"
	"github.com/parlor/parlor/internal/limits"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/internal/store/remote"
)

// A Store is a [store.Store] on one Redis server.
type Store struct {
	endpoint endpoint
	pool     *redigo.Pool
	prefix   string
	node     remote.Node // tells this Store's lease and hints from those of others
	log      *slog.Logger
	heart    remote.Heartbeat
	bus      *bus
	commits  remote.Queue[*queuedCommit]
	isNew    bool

	readOnly  bool  // it is a [store.Source], with no lease, heartbeat or bus
	stoppedAt int64 // the clock of a Source

	started    atomic.Bool               // start-up has passed its checks, so heartbeats write the format number
	staleUntil atomic.Pointer[time.Time] // pooled connections last used before this are closed
	localIP    atomic.Pointer[netip.Addr]

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open connects to the server that a URL names: see [IsScheme]. It fails if the
// server cannot be used now, or is set to lose games and the URL does not allow
// that; later outages are ridden out. No error or log line holds the URL's password.
func Open(ctx context.Context, rawURL string, log *slog.Logger) (*Store, error) {
	return connect(ctx, rawURL, log, false)
}

// OpenSource connects as [Open] does, to a [store.Source]. The server may have any settings.
func OpenSource(ctx context.Context, rawURL string, log *slog.Logger) (store.Source, error) {
	s, err := connect(ctx, rawURL, log, true)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func connect(ctx context.Context, rawURL string, log *slog.Logger, readOnly bool) (*Store, error) {
	server, opts, err := parseURL(rawURL)
	if err != nil {
		return nil, err
	}
	s := &Store{
		endpoint: server,
		prefix:   opts.prefix,
		node:     remote.NewNode(),
		log:      limits.Logger(log).With("redis", server.addr),
		commits:  remote.NewQueue[*queuedCommit](),
		readOnly: readOnly,
	}
	// Channels belong to no database, so they carry its number.
	s.bus = newBus(s, fmt.Sprintf("%s%d:", opts.prefix, server.db))
	s.pool = s.newPool()

	if err := s.start(ctx, opts.allowLoss); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("cannot use Redis at %s: %w", server.addr, withAdvice(err))
	}
	if server.tls != nil && server.tls.InsecureSkipVerify {
		s.log.Warn("skip_verify is on: whoever is on the way to Redis can pose as it")
	}
	return s, nil
}

// withAdvice says what to do about an error at start-up, if it is a usual one.
func withAdvice(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; for a self-signed certificate, add ?ca=FILE to the URL, or ?skip_verify=true to trust any", err)
	}
	if refusedWith(err, "CROSSSLOT") || refusedWith(err, "MOVED") || refusedWith(err, "CLUSTERDOWN") {
		return fmt.Errorf("it runs in cluster mode, and Parlor needs all its keys on one primary: use a Redis with cluster-enabled no (%w)", err)
	}
	return err
}

func (s *Store) start(ctx context.Context, allowLoss bool) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	if s.readOnly {
		// A node that has just been killed, or a fresh backup, leaves a lease that is about to run out.
		if err := s.readStoppedClock(ctx); !errors.Is(err, store.ErrInUse) || !background.Sleep(ctx, remote.Lease) {
			return err
		}
		return s.readStoppedClock(ctx)
	}
	if err := s.syncClock(ctx, remote.Lease); err != nil {
		return err
	}
	if err := s.checkSettings(ctx, allowLoss); err != nil {
		return err
	}
	s.running.Go(func() { s.beatUntil(life) })
	s.running.Go(func() { s.bus.run(life) })
	for range pipelines {
		s.running.Go(func() { s.commits.Run(life, s.sendCommits) })
	}

	// An ACL user without channels would otherwise fail only in mid-commit.
	if err := s.bus.Publish(ctx, s.bus.probeTopic(), nil); err != nil {
		return err
	}
	if err := s.bus.Subscribe(ctx, s.bus.probeTopic()); err != nil {
		return err
	}
	formatted, err := redigo.Bool(s.do(ctx, "HEXISTS", s.prefix+"meta", "format"))
	if err != nil {
		return err
	}
	s.isNew = !formatted
	// Only a node that can serve raises the format, since that stops all older ones.
	s.started.Store(true)
	return s.syncClock(ctx, remote.Lease)
}

// Close gives up the node's part in keeping the clock running, and disconnects.
func (s *Store) Close() error {
	s.stop()
	s.running.Wait()
	if s.heart.Fault() == nil && s.heart.HasBeaten() {
		_ = s.syncClock(context.Background(), 0) // failing that, the lease runs out
	}
	return s.pool.Close()
}

// IsNew reports whether no node had ever served from this data before Open.
func (s *Store) IsNew() bool { return s.isNew }

// Addr returns the server's host and port.
func (s *Store) Addr() string { return s.endpoint.addr }

// LocalIP returns the address from which this machine reaches the server.
func (s *Store) LocalIP() netip.Addr { return *s.localIP.Load() }
