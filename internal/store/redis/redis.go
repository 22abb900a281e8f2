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
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parlor/parlor/internal/throttle"
)

// Descriptors is how many file descriptors a Store may need: its pool, the
// subscription, and a few for looking up the server's name.
const Descriptors = poolSize + 8

const (
	// callTimeout bounds every call, waiting for a connection included.
	callTimeout = 2 * time.Second
	poolSize    = 32
)

// A Store is a [store.Batcher] on one Redis server.
type Store struct {
	client  *goredis.Client
	prefix  string
	node    string // tells this Store's lease and hints from those of others
	log     *slog.Logger
	clock   clock
	bus     *bus
	commits chan *queuedCommit

	started atomic.Bool // from then on, each heartbeat marks the data with format
	localIP atomic.Pointer[netip.Addr]
	fault   atomic.Pointer[error] // why the last heartbeat failed, or nil

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open connects to the server that a redis:// or rediss:// URL names, and logs
// a warning for each of its settings that can lose games. It fails if the
// server cannot be used now; later outages are ridden out. No error or log
// line holds the URL's password.
func Open(ctx context.Context, rawURL string, log *slog.Logger) (*Store, error) {
	options, prefix, err := parseURL(rawURL)
	if err != nil {
		return nil, err
	}
	quietLibrary()
	s := &Store{
		prefix:  prefix,
		node:    rand.Text()[:nodeSize],
		log:     throttle.Logger(log).With("redis", options.Addr),
		commits: make(chan *queuedCommit),
	}
	// Channels belong to no database, so they carry its number.
	s.bus = newBus(s, fmt.Sprintf("%s%d:", prefix, options.DB))
	s.client = s.newClient(options)

	if err := s.start(ctx); err != nil {
		_ = s.Close()
		if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			err = fmt.Errorf("%w; for a self-signed certificate, add ?ca=FILE to the URL, or ?skip_verify=true to trust any", err)
		}
		return nil, fmt.Errorf("cannot use Redis at %s: %w", options.Addr, err)
	}
	if options.TLSConfig != nil && options.TLSConfig.InsecureSkipVerify {
		s.log.Warn("skip_verify is on: whoever is on the way to Redis can pose as it")
	}
	s.warnOfRisks(ctx)
	return s, nil
}

func (s *Store) newClient(options *goredis.Options) *goredis.Client {
	// The library would resend a commit whose reply was lost, and the second
	// try would report a conflict with the first.
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.DialTimeout = callTimeout
	options.ReadTimeout = callTimeout
	options.ContextTimeoutEnabled = true
	// When a server vanishes, each idle connection to it would cost a timeout to
	// find dead. The heartbeat keeps one pool warm, so pipelines get no second.
	options.ConnMaxIdleTime = 2 * callTimeout
	options.PipelinePoolSize = -1
	options.PoolSize = poolSize
	options.Protocol = 2
	options.DisableIdentity = true

	dial := goredis.NewDialer(options)
	options.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		if local, ok := conn.LocalAddr().(*net.TCPAddr); ok {
			s.localIP.Store(new(local.AddrPort().Addr().Unmap()))
		}
		return conn, nil
	}
	// A new connection may reach a server that was restored from older data.
	// Its clock must be adopted before any of its rooms is read.
	options.OnConnect = func(ctx context.Context, conn *goredis.Conn) error {
		if err := s.syncClock(ctx, conn, lease); !allowsReads(err) {
			return err
		}
		return nil // a server that refuses writes can still be read
	}
	return goredis.NewClient(options)
}

func (s *Store) start(ctx context.Context) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	if err := s.syncClock(ctx, s.client, lease); err != nil {
		return err
	}
	s.running.Go(func() { s.beatUntil(life) })
	s.running.Go(func() { s.bus.run(life) })
	for range pipelines {
		s.running.Go(func() { s.sendCommits(life) })
	}

	// An ACL user without channels would otherwise fail only in mid-commit.
	if err := s.bus.Publish(ctx, s.bus.probeTopic(), nil); err != nil {
		return err
	}
	if err := s.bus.Subscribe(ctx, s.bus.probeTopic()); err != nil {
		return err
	}
	// Only a node that can serve raises the format, since that stops all older ones.
	s.started.Store(true)
	return s.syncClock(ctx, s.client, lease)
}

// Close gives up the node's part in keeping the clock running, and disconnects.
func (s *Store) Close() error {
	s.stop()
	s.running.Wait()
	if s.fault.Load() == nil && s.clock.lastReading() != 0 {
		_ = s.syncClock(context.Background(), s.client, 0) // failing that, the lease runs out
	}
	return s.client.Close()
}

// LocalIP returns the address from which this machine reaches the server.
func (s *Store) LocalIP() netip.Addr { return *s.localIP.Load() }

// do sends one command.
func (s *Store) do(ctx context.Context, args ...any) *goredis.Cmd {
	return s.call(ctx, func(ctx context.Context) *goredis.Cmd { return s.client.Do(ctx, args...) })
}

// call bounds the time that send may take.
func (s *Store) call(ctx context.Context, send func(context.Context) *goredis.Cmd) *goredis.Cmd {
	if err := s.unreachable(); err != nil {
		return goredis.NewCmdResult(nil, err)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return send(ctx)
}

// quietLibrary demotes go-redis's own log, which is global and has a line for
// every failed dial. The heartbeat reports an outage once.
var quietLibrary = sync.OnceFunc(func() { goredis.SetLogger(debugLog{}) })

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "go-redis", "message", fmt.Sprintf(format, args...))
}
