package source

import (
	"context"
	"errors"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A morsel is a lane's records from where its previous morsel stopped, up to limit.
type morsel struct {
	lane        *lane
	near, limit int64 // near is the limit of the previous one
}

// An attempt reads morsels up to the first that fails. Those after it give no rows, so they can be read again.
type attempt struct {
	ctx      context.Context
	morsels  []exec.Morsel
	done     int
	err      error
	mayRetry bool
}

// A turn hands on a lane's offset, and the leave to give rows. So only fetching and stamping follow each other,
// and decoding does not. A channel is closed empty if its morsel failed.
type turn struct {
	offset chan int64
	leave  chan bool
}

var errAbandoned = errors.New("an earlier part of the source failed")

func newAttempt(ctx context.Context, planned []morsel) *attempt {
	a, offsets, leave := &attempt{ctx: ctx}, map[*lane]chan int64{}, make(chan bool, 1)
	leave <- true
	for _, m := range planned {
		if offsets[m.lane] == nil {
			offsets[m.lane] = make(chan int64, 1)
			offsets[m.lane] <- m.lane.Offset
		}
		previous, next := turn{offsets[m.lane], leave}, turn{make(chan int64, 1), make(chan bool, 1)}
		offsets[m.lane], leave = next.offset, next.leave
		a.morsels = append(a.morsels, exec.Morsel{Input: m.lane.cursor.Node, Read: func(worker int) (*vector.Batch, error) {
			return a.read(&m.lane.cursor.readers[worker], m, previous, next)
		}})
	}
	return a
}

func (a *attempt) read(r *reader, m morsel, previous, next turn) (*vector.Batch, error) {
	defer close(next.leave)
	end, err := a.fetch(r, m, previous, next)
	b, mayRetry := new(vector.Batch), exec.IsOutage(err)
	if err == nil && r.from < end {
		b, err = r.decodeOrSalvage(a.ctx, m.limit)
		mayRetry = err != nil
	}
	if leave, _ := exec.Await(previous.leave); !leave {
		return new(vector.Batch), nil
	}
	if err != nil {
		a.err, a.mayRetry = err, mayRetry
		return new(vector.Batch), nil
	}
	b, err = m.lane.take(r, b, end)
	a.done++
	next.leave <- true
	return b, err
}

func (a *attempt) fetch(r *reader, m morsel, previous, next turn) (end int64, err error) {
	defer close(next.offset)
	if anticipator, can := r.SourceReader.(exec.Anticipator); can && len(previous.offset) == 0 {
		anticipator.Anticipate(m.lane.Name, m.near, m.limit)
	}
	from, ok := exec.Await(previous.offset)
	if !ok {
		return 0, errAbandoned
	}
	if r.from, end = from, from; from < m.limit { // or else the previous record reached past this morsel
		r.prepare(m.lane.cursor, m.lane.Name)
		if end, err = r.Fetch(a.ctx, r.partition, from, m.limit); err != nil {
			return 0, err
		}
	}
	next.offset <- end
	return end, nil
}

// take moves the lane over some rows, and returns them stamped, with the watermarks that they met.
func (l *lane) take(r *reader, b *vector.Batch, end int64) (*vector.Batch, error) {
	c := l.cursor
	// Every record takes up at least one offset, so this orders rows by partition and then by place, however they are fetched.
	const offsetBits = 44
	preceding := int64(l.number)<<offsetBits + l.Offset
	if c.Growing {
		preceding, c.Arrived = c.Arrived, c.Arrived+int64(b.Len)
	}
	if l.Offset = end; b.Len == 0 {
		return b, nil
	}
	if c.time != plan.None {
		times, tracker := b.Columns[c.time].Words, l.tracker
		if l.Watermark == window.Start {
			l.Origin = times[0] - tracker.Delay
		}
		tracker.Watermark = max(tracker.Watermark, l.Watermark)
		r.met, _ = tracker.Observe(times, r.met)
		r.stamped = b.With(b.Columns)
		r.stamped.Met, b, l.Watermark = r.met, &r.stamped, tracker.Watermark
	}
	return relation.Stamp(b, c.Scan.Stamps, preceding, relation.AllAt(c.Clock))
}
