// Package metrics counts what the server does, for Prometheus. Every label
// comes from a set that the server fixes; none is a client's text.
package metrics

import (
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics belong to one server. They are safe for concurrent use.
type Metrics struct {
	registry *prometheus.Registry
	moves    *prometheus.CounterVec
	refusals *prometheus.CounterVec
	dropped  *prometheus.CounterVec
	commits  prometheus.Histogram
	games    func() []string
}

// New returns metrics that stand at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, label, help string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	return &Metrics{
		registry: registry,
		games:    func() []string { return nil },
		moves:    counter("parlor_moves_total", "game", "Moves accepted and stored."),
		refusals: counter("parlor_refusals_total", "code", "Requests refused."),
		dropped:  counter("parlor_dropped_clients_total", "cause", "Socket.IO connections that the server ended."),
		commits: factory.NewHistogram(prometheus.HistogramOpts{
			Name:    "parlor_commit_seconds",
			Help:    "Time taken to store a change to a room.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5},
		}),
	}
}

// Move counts an accepted move.
func (m *Metrics) Move(game string) { m.moves.WithLabelValues(game).Inc() }

// Commit records how long a commit took.
func (m *Metrics) Commit(took time.Duration) { m.commits.Observe(took.Seconds()) }

// Refusal counts a refused request.
func (m *Metrics) Refusal(code string) { m.refusals.WithLabelValues(code).Inc() }

// Dropped counts a connection that the server ended.
func (m *Metrics) Dropped(cause string) { m.dropped.WithLabelValues(cause).Inc() }

// Expect starts the counters of these refusal codes and drop causes at zero.
// Prometheus sees no increase in a counter's first sample, so it would miss the first counts.
func (m *Metrics) Expect(codes, causes []string) {
	startAtZero(m.refusals, codes)
	startAtZero(m.dropped, causes)
}

func startAtZero(counter *prometheus.CounterVec, labels []string) {
	for _, label := range labels {
		counter.WithLabelValues(label)
	}
}

// WatchGames has names asked at each scrape, to start each game's moves at zero.
// Call it before serving.
func (m *Metrics) WatchGames(names func() []string) { m.games = names }

// WatchConnections has count asked at each scrape. Call it once for a protocol.
func (m *Metrics) WatchConnections(protocol string, count func() int) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name:        "parlor_connections",
		Help:        "Clients connected to this node.",
		ConstLabels: prometheus.Labels{"protocol": protocol},
	}, func() float64 { return float64(count()) })
}

// WatchRooms has count asked at each scrape. Call it once.
func (m *Metrics) WatchRooms(count func() (int, error)) {
	m.watchStore("parlor_rooms", "Rooms", count)
}

// WatchWebhooks has pending asked at each scrape. Call it once.
func (m *Metrics) WatchWebhooks(pending func() (int, error)) {
	m.watchStore("parlor_webhooks_pending", "Undelivered webhooks", pending)
}

// CountWebhooks returns a function that counts one of these results. Call it once.
func (m *Metrics) CountWebhooks(results ...string) func(result string) {
	counter := promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{
		Name: "parlor_webhooks_total",
		Help: "Tries to deliver a webhook, and webhooks given up on.",
	}, []string{"result"})
	startAtZero(counter, results)
	return func(result string) { counter.WithLabelValues(result).Inc() }
}

func (m *Metrics) watchStore(name, what string, count func() (int, error)) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: name,
		Help: what + " in the store, which the nodes of a cluster share. NaN while the store is away.",
	}, func() float64 {
		n, err := count()
		if err != nil {
			return math.NaN()
		}
		return float64(n)
	})
}

// Handler serves a scrape, to anyone.
func (m *Metrics) Handler() http.Handler {
	scrape := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		startAtZero(m.moves, m.games())
		scrape.ServeHTTP(w, r)
	})
}
