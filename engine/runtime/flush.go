package runtime

import (
	"context"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// queryPatience is how long a flush lets continuous queries catch up. They run at their clients' pace, which may be none.
const queryPatience = time.Second

// Flush returns when every source has been read as far as it goes now, and all that has been accepted has passed every view and sink.
func (r *Runtime) Flush(ctx context.Context) error {
	s := r.State()
	for _, stored := range append(s.fed(), s.Flows()...) {
		if err := r.Settle(ctx, stored); err != nil && r.State().Catalog.ByID(stored.Object.ID) != nil {
			return err
		}
	}
	return nil
}

// Settle flushes one view, sink or fed relation. Those that it reads must have been settled.
func (r *Runtime) Settle(ctx context.Context, stored flow.Stored) error {
	if stored.Flow == nil {
		return r.flushFeeder(ctx, stored.Object)
	}
	err := stored.Flow.Drain(ctx)
	if err == nil {
		err = stored.Flow.KeepUp(ctx, r.now())
	}
	s := r.Pin()
	defer r.Unpin(s)
	if err == nil {
		err = stored.Flow.Await(ctx, s.Epoch)
	}
	if e := s.entry(stored.Object.ID); err == nil && e != nil && stored.Object.Kind == ast.Sink {
		err = e.view.Deliver(ctx, s.Epoch)
	}
	if err != nil && ctx.Err() == nil {
		return Blame(err, stored.Object)
	}
	return err
}

// Blame says in which view or sink an error was met, unless the error has a more exact place.
func Blame(err error, o *catalog.Object) *sqlerr.Error {
	cause := secret.Scrub(sqlerr.From(err), o.Options)
	if cause.Where == "" {
		return cause.WithWhere("%s %q", o.Noun(), o.Name)
	}
	return cause
}

// MoveWatermark moves a stream's watermark forward to a time, flushes, and returns where the watermark is.
func (r *Runtime) MoveWatermark(ctx context.Context, stream *catalog.Object, to int64) (int64, error) {
	if stream.IsExternal() {
		return r.raiseReaders(ctx, stream.ID, to)
	}
	rows := r.State().Stored(stream.ID).Rows
	if rows == nil {
		return 0, catalog.ErrChanged
	}
	if _, watermark := rows.Log.Latest(); to > watermark {
		if err := r.appendSegment(stream.ID, storage.NewSegment(vector.NewBatch(rows.Kinds), 1, to)); err != nil {
			return 0, err
		}
	}
	_, watermark := rows.Log.Latest()
	return watermark, r.Flush(ctx)
}

// raiseReaders is MoveWatermark for a stream that stores no rows, of which each reader has its own. It returns the least.
func (r *Runtime) raiseReaders(ctx context.Context, stream catalog.ID, to int64) (int64, error) {
	least, read := int64(window.End), false
	for _, stored := range r.State().Flows() {
		own, err := stored.Flow.Raise(ctx, stream, to)
		if err != nil {
			return 0, Blame(err, stored.Object)
		}
		least, read = min(least, own), read || stored.Flow.Reads(stream)
	}
	for q := range r.queriesOn(stream) {
		patience, cancel := context.WithTimeout(ctx, queryPatience)
		if own, err := q.Raise(patience, stream, to); err == nil { // one that has fallen behind moves when it has caught up
			least, read = min(least, own), true
		}
		cancel()
	}
	if !read {
		least = to
	}
	return least, r.Flush(ctx)
}

// CloseWindows moves a stream's watermark just far enough to close all that is open on it, and returns where it is.
// Closing a window can open another in a view downstream, so it goes on until there is nothing left.
func (r *Runtime) CloseWindows(ctx context.Context, stream *catalog.Object) (int64, error) {
	tracker, err := relation.NewTracker(stream, window.Start, r.Clock.Now())
	if err != nil {
		return 0, err
	}
	deadline := int64(window.Start)
	for {
		watermark, err := r.MoveWatermark(ctx, stream, deadline)
		if err != nil {
			return 0, err
		}
		if deadline, err = r.deadline(ctx, stream.ID, tracker.Horizon); err != nil || deadline <= watermark {
			return watermark, err
		}
		if deadline > tracker.Horizon {
			return 0, errAheadOfClock(stream, deadline)
		}
	}
}

func (r *Runtime) deadline(ctx context.Context, stream catalog.ID, horizon int64) (int64, error) {
	var flows []*flow.Flow
	for _, stored := range r.State().Flows() {
		flows = append(flows, stored.Flow)
	}
	patience, cancel := context.WithTimeout(ctx, queryPatience)
	defer cancel()
	for q := range r.queriesOn(stream) {
		_ = q.Await(patience, r.Epoch()) // one that has failed or fallen behind counts as it stands
		flows = append(flows, q.Flow)
	}
	deadline := int64(window.Start)
	for _, f := range flows {
		if !f.Reads(stream) {
			continue
		}
		own, err := f.Deadline(stream, horizon)
		if err != nil {
			return 0, err
		}
		deadline = max(deadline, own)
	}
	return deadline, ctx.Err()
}

func errAheadOfClock(stream *catalog.Object, deadline int64) error {
	kind, text := "TIMESTAMP", datetime.AppendTimestamp(nil, deadline)
	if stream.Columns[stream.Watermark.Column].Type.Kind == vector.TimestampTZ {
		kind, text = "TIMESTAMPTZ", datetime.AppendTimestampTZ(nil, deadline, datetime.UTC)
	}
	return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState,
		"the window that closes at %s is more than max_clock_skew ahead of the clock", text).
		WithDetail("Closing it would make every row late until then.").
		WithHint("To close it all the same, use FLUSH STREAM %s TO %s '%s'.", stream.Name, kind, text)
}
