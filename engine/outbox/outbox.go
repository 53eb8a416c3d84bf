// Package outbox sends a sink's output to an exec.RemoteSink.
//
// The sink's flow only appends to a log. The outbox nets the epochs that have not been sent into a parcel of
// numbered deliveries, makes that durable, and sends it. So a number means the same rows after a crash, and
// the other end can tell what it has had. While that end is down the log grows, on disk.
package outbox

import (
	"context"
	"encoding/json"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/monitor"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// OwnerBit is added to a sink's ID to name the owner of its outbox's checkpoint.
const OwnerBit = 1 << 62

const parcelList = "parcel"

// A Flow is what fills the log.
type Flow interface {
	// Passed waits until it has finished an epoch later than the given one, and returns the last.
	Passed(ctx context.Context, epoch storage.Epoch) (storage.Epoch, error)
	// Failure returns an error that rows cause as of a finished epoch.
	Failure(storage.Epoch) error
}

// An Outbox belongs to one sink.
type Outbox struct {
	monitor.Monitor[progress]
	owner uint64
	store *storage.Store
	rows  *relation.Relation
	flow  Flow

	parcel  parcel
	arrived int64 // the last number known to have
}

type progress struct {
	connected bool
	stopped   bool
	sent      storage.Epoch // all up to it has arrived
	packed    storage.Epoch
	blocked   storage.Epoch // the last at which a row was failing
	inParcel  int64         // rows
}

// New returns the outbox of a sink whose output is rows.
func New(id catalog.ID, store *storage.Store, rows *relation.Relation, flow Flow) *Outbox {
	return &Outbox{owner: id | OwnerBit, store: store, rows: rows, flow: flow}
}

// Run sends until ctx ends.
func (o *Outbox) Run(ctx context.Context, open func() (exec.RemoteSink, error)) {
	defer o.Update(func(p *progress) { p.stopped = true })
	var sink exec.RemoteSink
	for sink == nil {
		var err error
		if sink, err = o.start(open); err != nil {
			if sink = nil; o.Fail(ctx, err) != nil {
				return
			}
		}
	}
	defer func() { _ = sink.Close() }() // all that has not arrived is sent again
	for {
		if o.Fail(ctx, o.serve(ctx, sink)) != nil {
			return
		}
	}
}

func (o *Outbox) start(open func() (exec.RemoteSink, error)) (_ exec.RemoteSink, err error) {
	defer sqlerr.Recover(&err)
	if err := o.load(); err != nil {
		return nil, err
	}
	return open()
}

func (o *Outbox) load() error {
	if saved := o.store.Saved(o.owner); saved != nil {
		o.parcel = parcel{through: saved.Epoch, segments: saved.Lists[parcelList]}
		return json.Unmarshal(saved.Facts, &o.parcel.before)
	}
	return nil
}

// serve sends until something fails.
func (o *Outbox) serve(ctx context.Context, sink exec.RemoteSink) (err error) {
	defer sqlerr.Recover(&err)
	defer o.Update(func(p *progress) { p.connected = false })
	o.announce()
	arrived, err := sink.Resume(ctx)
	if err != nil {
		return err
	}
	if o.arrived = max(o.arrived, arrived); o.arrived > o.parcel.last() {
		return errAhead(o.arrived, o.parcel.last())
	}
	for seen := o.parcel.through; ; {
		if err := o.send(ctx, sink); err != nil {
			return err
		}
		if !o.isBacklogged(seen) {
			if err := o.rest(); err != nil {
				return err
			}
		}
		finished, err := o.flow.Passed(ctx, seen)
		if err != nil {
			return err
		}
		if seen, err = o.pack(finished, sink.Key()); err != nil {
			return err
		}
	}
}

func (o *Outbox) isBacklogged(seen storage.Epoch) bool {
	next, err := o.rows.Log.NextChange(seen)
	return err == nil && next != storage.Never
}

// rest forgets a parcel that has arrived, so that a restart does not offer it again.
func (o *Outbox) rest() error {
	if len(o.parcel.segments) == 0 {
		return nil
	}
	return o.save(parcel{before: o.parcel.last(), through: o.parcel.through})
}

func (o *Outbox) send(ctx context.Context, sink exec.RemoteSink) error {
	p := o.parcel
	for number := max(o.arrived, p.before) + 1; number <= p.last(); number++ {
		rows, err := p.segments[number-p.before-1].Read()
		if err == nil {
			err = sink.Send(ctx, exec.Delivery{Number: number, Rows: rows, Last: number == p.last()})
		}
		if err != nil {
			return err
		}
	}
	o.arrived = p.last()
	o.Succeed()
	o.Update(func(s *progress) { s.connected, s.sent, s.packed, s.inParcel = true, p.through, p.through, 0 })
	return nil
}

func (o *Outbox) save(p parcel) error {
	facts, err := json.Marshal(p.before)
	if err == nil {
		err = o.store.Save(o.owner, &storage.Checkpoint{Epoch: p.through, Lists: map[string][]*storage.Segment{parcelList: p.segments}, Facts: facts})
	}
	if err != nil {
		return err
	}
	o.parcel = p
	o.rows.Log.Trim(p.through)
	o.announce()
	return nil
}

func (o *Outbox) announce() {
	var rows int64
	for _, segment := range o.parcel.segments {
		rows += segment.Rows
	}
	o.Update(func(p *progress) { p.packed, p.inParcel = o.parcel.through, rows })
}

// Flush returns when all up to a finished epoch has arrived, or with the error that prevents it.
func (o *Outbox) Flush(ctx context.Context, epoch storage.Epoch) error {
	return o.Demand(ctx, func(p progress) (bool, error) {
		if p.stopped || p.connected && p.sent >= epoch {
			return true, nil
		}
		return false, o.flow.Failure(max(epoch, p.blocked))
	})
}

// Lag returns about how many rows have yet to arrive, and how sending has gone.
func (o *Outbox) Lag() (int64, monitor.Health) {
	p, health := o.Get()
	pieces, _ := o.rows.Log.Between(p.packed, storage.Never) // sending meets the error too
	for _, piece := range pieces {
		p.inParcel += int64(piece.Len())
	}
	return p.inParcel, health
}
