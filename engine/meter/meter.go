// Package meter counts the events of an engine. What can be read off its state needs no counting, and is in package system.
package meter

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Namespace starts the name of every metric.
const Namespace = "streamsql"

// A Meter is safe for concurrent use.
type Meter struct {
	prometheus.Gatherer
	Statements, FailedLogins, JournalBytes prometheus.Counter
	// Errors takes a SQLSTATE.
	Errors  *prometheus.CounterVec
	Commits prometheus.Observer
	// Journal is for the checkpoints of what the journal holds, and Views for those that views and sinks take.
	Journal, Views Checkpoints
}

// Checkpoints are those of one kind.
type Checkpoints struct {
	durations prometheus.Observer
	failures  prometheus.Counter
}

// New returns one at zero.
func New() *Meter {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{Namespace: Namespace}))
	with := promauto.With(prometheus.WrapRegistererWithPrefix(Namespace+"_", registry))
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	counters := func(name, help, label string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	durations := with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "checkpoint_duration_seconds", Help: "How long checkpoints took, of the journal or of a view or sink.",
		Buckets: []float64{0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100},
	}, []string{"of"})
	failures := counters("checkpoint_failures_total", "Checkpoints that failed.", "of")
	checkpoints := func(of string) Checkpoints {
		return Checkpoints{durations.WithLabelValues(of), failures.WithLabelValues(of)}
	}
	return &Meter{
		Gatherer:     registry,
		Statements:   counter("statements_total", "Statements that have begun, and batches posted over HTTP."),
		Errors:       counters("errors_total", "Errors sent to clients that had logged in, by SQLSTATE.", "code"),
		FailedLogins: counter("failed_logins_total", "Logins that were refused."),
		JournalBytes: counter("journal_written_bytes_total", "Bytes written to the journal."),
		Commits: with.NewHistogram(prometheus.HistogramOpts{
			Name: "commit_duration_seconds", Help: "How long commits took to be durable, with the wait for their turn.",
			Buckets: []float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 10},
		}),
		Journal: checkpoints("journal"), Views: checkpoints("view"),
	}
}

// Count follows a checkpoint.
func (c Checkpoints) Count(began time.Time, err error) {
	if c.durations.Observe(time.Since(began).Seconds()); err != nil {
		c.failures.Inc()
	}
}
