package system

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	model "github.com/prometheus/client_model/go"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/engine/meter"
)

// Metrics returns those that the role may see. A member of pg_read_all_stats sees every object's: they hold no data.
func (o Observer) Metrics(ctx context.Context) ([]*model.MetricFamily, error) {
	o.seesAll = o.Rights.Inherits(catalog.ReadAllStatsID)
	var read samples
	o.readServer(&read)
	o.readViews(ctx, &read)
	o.readConnectors(&read)
	registry := prometheus.NewRegistry()
	if err := registry.Register(read); err != nil {
		return nil, err
	}
	return prometheus.Gatherers{o.Runtime.Meter, registry}.Gather()
}

// samples are readings that have been taken already, as a prometheus.Collector.
type samples []prometheus.Metric

func (samples) Describe(chan<- *prometheus.Desc) {}

func (s samples) Collect(to chan<- prometheus.Metric) {
	for _, sample := range s {
		to <- sample
	}
}

// A subject is what some samples are about: an object, or with no labels the server.
type subject struct {
	*samples
	labels prometheus.Labels
}

func (s *samples) about(noun string, o *catalog.Object) subject {
	return subject{s, prometheus.Labels{"schema": o.Schema, noun: o.Name}}
}

// add takes a name that ends in _total for a counter's, and any other for a gauge's.
func (s subject) add(name string, value float64, help string) {
	kind := prometheus.GaugeValue
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	described := prometheus.NewDesc(meter.Namespace+"_"+name, help, nil, s.labels)
	sample, err := prometheus.NewConstMetric(described, kind, value)
	if err != nil {
		sample = prometheus.NewInvalidMetric(described, err)
	}
	*s.samples = append(*s.samples, sample)
}

// listMetrics has a row for each line of /metrics.
func (o Observer) listMetrics(ctx context.Context, rows *pgcatalog.Rows) error {
	families, err := o.Metrics(ctx)
	for _, family := range families {
		for _, m := range family.GetMetric() {
			labels := map[string]string{}
			for _, pair := range m.GetLabel() {
				labels[pair.GetName()] = pair.GetValue()
			}
			eachSample(m, labels, func(suffix string, value float64) {
				text, _ := json.Marshal(labels) // strings cannot fail
				rows.Add(family.GetName()+suffix, string(text), value, strings.ToLower(family.GetType().String()), family.GetHelp())
			})
		}
	}
	return err
}

// eachSample sets a histogram's bound among the labels, for each of its buckets.
func eachSample(m *model.Metric, labels map[string]string, visit func(suffix string, value float64)) {
	h := m.GetHistogram()
	if h == nil {
		visit("", m.GetGauge().GetValue()+m.GetCounter().GetValue())
		return
	}
	visit("_count", float64(h.GetSampleCount()))
	visit("_sum", h.GetSampleSum())
	for _, bucket := range h.GetBucket() {
		labels["le"] = strconv.FormatFloat(bucket.GetUpperBound(), 'g', -1, 64)
		visit("_bucket", float64(bucket.GetCumulativeCount()))
	}
	labels["le"] = fmt.Sprint(math.Inf(1))
	visit("_bucket", float64(h.GetSampleCount()))
}
