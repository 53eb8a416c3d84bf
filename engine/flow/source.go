package flow

import (
	"errors"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A source is one dataflow's reading of a connector, with positions and watermarks of its own.
type source struct {
	exec.Source
	config  Config
	node    int
	object  *catalog.Object
	columns []int
	time    int // the place of the event time among columns, or plan.None
	stamps  plan.Stamps
	clock   int64 // the proctime of the rows that are being read
	// inOrder reads the partitions one after another, and not the furthest behind first.
	inOrder bool

	partitions []*partition
	readers    []reader // one for each worker
}

// A partition is saved with its flow.
type partition struct {
	exec.Partition
	Number    int64 // its place among the source's
	Offset    int64
	Watermark int64
	Origin    int64 // the first event time, from which the pace of time through the partition is judged
}

type reader struct {
	exec.SourceReader
	met     []int64
	stamped vector.Batch
}

func (c Config) openSource(node int, o *catalog.Object, scan *plan.Scan) (*source, error) {
	connection, err := c.OpenSource(o, scan.Columns)
	s := &source{Source: connection, config: c, node: node, object: o, columns: scan.Columns, stamps: scan.Stamps, time: plan.None, readers: make([]reader, c.Workers)}
	if o.Watermark != nil {
		s.time = slices.Index(scan.Columns, o.Watermark.Column)
	}
	return s, err
}

func (s *source) begin(listed []exec.Partition) {
	for _, p := range listed {
		s.partitions = append(s.partitions, &partition{Partition: p, Number: int64(len(s.partitions)), Watermark: window.Start})
	}
}

func (p *partition) ended() bool { return p.Offset >= p.End }

func (s *source) ended() bool { return s.watermark() == window.End }

func (s *source) watermark() int64 {
	watermark := int64(window.End)
	for _, p := range s.partitions {
		if !p.ended() {
			watermark = min(watermark, p.Watermark)
		}
	}
	return watermark
}

func (s *source) close() {
	for i := range s.readers {
		if r := s.readers[i].SourceReader; r != nil {
			_ = r.Close() // nothing was written
		}
		s.readers[i] = reader{}
	}
}

// A turn hands a partition's offset and watermark from one morsel to the next, so that only fetching and
// stamping follow each other, and decoding does not. A channel is closed empty if its morsel failed.
type turn struct{ offset, watermark chan int64 }

func newTurn() turn { return turn{make(chan int64, 1), make(chan int64, 1)} }

var errAbandoned = errors.New("an earlier part of the source failed")

// read returns the rows of p from where the previous turn stopped up to limit, stamped with the watermarks they met.
func (s *source) read(worker int, p *partition, limit int64, tracker window.Tracker, previous, next turn) (*vector.Batch, error) {
	defer close(next.offset)
	defer close(next.watermark)
	r := &s.readers[worker]
	b, err := s.fetch(r, p, limit, previous, next)
	if err != nil {
		return nil, err
	}
	var ok bool
	if tracker.Watermark, ok = <-previous.watermark; !ok {
		return nil, errAbandoned
	}
	if s.time != plan.None && b.Len > 0 {
		times := b.Columns[s.time].Words
		if tracker.Watermark == window.Start {
			p.Origin = times[0] - tracker.Delay
		}
		r.met, _ = tracker.Observe(times, r.met)
		r.stamped = b.With(b.Columns)
		r.stamped.Met, b = r.met, &r.stamped
	}
	next.watermark <- tracker.Watermark
	return b, nil
}

func (s *source) fetch(r *reader, p *partition, limit int64, previous, next turn) (*vector.Batch, error) {
	offset, ok := <-previous.offset
	if !ok {
		return nil, errAbandoned
	}
	if offset >= limit { // the previous record reached past this morsel
		next.offset <- offset
		return new(vector.Batch), nil
	}
	if r.SourceReader == nil {
		r.SourceReader = s.NewReader()
	}
	end, err := r.Fetch(p.Name, offset, limit)
	if err != nil {
		return nil, err
	}
	next.offset <- end
	b, err := r.Decode()
	if err != nil || b.Len == 0 {
		return b, err
	}
	for i, column := range s.columns {
		if row, err := relation.CheckColumn(s.object, column, b.Columns[i]); err != nil {
			return nil, err.WithWhere("%s", r.Locate(row))
		}
	}
	// Every record takes up at least one offset, so this orders rows by partition and then by place, however they are fetched.
	const offsetBits = 44
	return relation.Stamp(b, s.stamps, p.Number<<offsetBits+offset, relation.AllAt(s.clock))
}
