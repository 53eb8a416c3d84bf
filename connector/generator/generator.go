// Package generator is sources that compute their rows: a counter, and the Nexmark auction.
//
// Each has one partition, whose offsets number its events from when the stream was created. A row depends
// only on its offset, so it can be read again.
package generator

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

const (
	maxRate = 1_000_000_000
	// shortestWait keeps a fast generator from costing a sync for every event.
	shortestWait = 20 * time.Millisecond
	second       = int64(time.Second)
)

// A source paces events.
type source struct {
	spec.Spec
	rate, events int64 // zero for at once, and for no end
	began        time.Time
	// newFiller returns what adds the needed columns of the events in [from, limit) to a batch.
	newFiller func(needed []int) func(b *vector.Batch, from, limit int64)
}

// apply sets the pace. count is the option that ends the source.
func (s *source) apply(count string, own map[string]option.Setter) error {
	setters := map[string]option.Setter{"rate": option.Count(&s.rate, maxRate), count: option.Count(&s.events, 1<<40)}
	maps.Copy(setters, own)
	if err := option.Apply(s.Options, setters); err != nil {
		return err
	}
	if s.rate == 0 && s.events == 0 {
		return option.Missing("rate").WithHint("Say how many come each second or, with %s, how many there are.", count)
	}
	if s.Spec.Anchor == nil {
		return nil
	}
	return json.Unmarshal(s.Spec.Anchor, &s.began)
}

func (s *source) Anchor(context.Context) ([]byte, error) {
	s.began = s.Clock.Now().Truncate(time.Millisecond)
	return json.Marshal(s.began)
}

// dueAt returns when an event comes.
func (s *source) dueAt(offset int64) time.Time {
	return s.began.Add(time.Duration(offset/s.rate*second + offset%s.rate*second/s.rate))
}

// due returns how many events have come.
func (s *source) due() int64 {
	if s.rate == 0 {
		return s.events
	}
	elapsed, most := int64(max(s.Clock.Since(s.began), 0)), int64(math.MaxInt64)
	if s.events > 0 {
		most = s.events
	}
	return min(elapsed/second*s.rate+elapsed%second*s.rate/second+1, most)
}

func (s *source) List(context.Context) (exec.Listing, error) {
	end := s.due()
	more := end != s.events
	return exec.Listing{Partitions: []exec.Partition{{Name: "0", End: end, Open: more}}, Endless: more, Stride: vector.BatchRows}, nil
}

func (s *source) Wait(ctx context.Context) {
	timer := s.Clock.NewTimer(max(s.Clock.Until(s.dueAt(s.due())), shortestWait))
	defer timer.Stop()
	select {
	case <-timer.Chan():
	case <-ctx.Done():
	}
}

// timeIn returns a time as a column of a timestamp kind holds it.
func (s *source) timeIn(kind vector.Kind, t time.Time) int64 {
	if kind == vector.Timestamp {
		return s.Zone.ToLocal(datetime.FromTime(t))
	}
	return datetime.FromTime(t)
}

func (s *source) NewReader(needed []int) exec.SourceReader {
	r := &reader{fill: s.newFiller(needed)}
	for _, position := range needed {
		r.rows.Columns = append(r.rows.Columns, vector.New(s.Columns[position].Type.Kind))
	}
	return r
}

func (s *source) Close() error { return nil }

type reader struct {
	fill        func(b *vector.Batch, from, limit int64)
	from, limit int64
	rows        vector.Batch
}

func (r *reader) Fetch(_ context.Context, _ string, from, limit int64) (int64, error) {
	r.from, r.limit = from, limit
	return limit, nil
}

func (r *reader) Decode(context.Context) (*vector.Batch, error) {
	r.rows.Reset()
	r.fill(&r.rows, r.from, r.limit)
	return &r.rows, nil
}

func (r *reader) Locate(int) string {
	return fmt.Sprintf("generated events %d to %d", r.from, r.limit-1)
}

func (r *reader) Fetched() []byte { return nil }

func (r *reader) Close() error { return nil }
