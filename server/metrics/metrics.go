// Package metrics is what /metrics shows. Only latencies and errors are recorded as they happen.
// The rest is read from the engine at each scrape, and so costs a statement nothing.
package metrics

import (
	"bytes"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lookbackdb/lookback/sql/types"
)

// Metrics belongs to one server.
type Metrics struct {
	registry *prometheus.Registry
	commits  prometheus.Histogram
	errors   *prometheus.CounterVec
	// Each command's histogram is found once, since finding it by its label takes a lock.
	commands []command
	others   prometheus.Observer
}

type command struct {
	tag     []byte
	latency prometheus.Observer
}

// latencyBuckets reach from a cached lookup to a training set.
var latencyBuckets = []float64{10e-6, 25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60}

// New returns metrics that have yet to Watch an engine.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewBuildInfoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.registry)
	m.commits = add.NewHistogram(prometheus.HistogramOpts{
		Name: "lookback_commit_duration_seconds", Help: "Time to commit a transaction that wrote, its sync included.", Buckets: latencyBuckets,
	})
	m.errors = add.NewCounterVec(prometheus.CounterOpts{Name: "lookback_query_errors_total", Help: "Errors sent to clients."}, []string{"sqlstate"})
	queries := add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "lookback_query_duration_seconds", Help: "Time that a query took to succeed, any implicit commit included.", Buckets: latencyBuckets,
	}, []string{"command"})
	for _, name := range []string{"select", "insert", "copy", "update", "delete"} {
		m.commands = append(m.commands, command{bytes.ToUpper([]byte(name)), queries.WithLabelValues(name)})
	}
	m.others = queries.WithLabelValues("other")
	return m
}

// Committed records a commit.
func (m *Metrics) Committed(elapsed time.Duration) { m.commits.Observe(elapsed.Seconds()) }

// Succeeded records a query, given its command tag.
func (m *Metrics) Succeeded(tag []byte, elapsed time.Duration) {
	latency := m.others
	for _, c := range m.commands {
		if bytes.HasPrefix(tag, c.tag) {
			latency = c.latency
			break
		}
	}
	latency.Observe(elapsed.Seconds())
}

// Failed records an error.
func (m *Metrics) Failed(code types.Code) { m.errors.WithLabelValues(string(code)).Inc() }

// Handler serves scrapes.
func (m *Metrics) Handler(logger *slog.Logger) http.Handler {
	const mostAtOnce = 8
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn), ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: mostAtOnce,
	})
}
