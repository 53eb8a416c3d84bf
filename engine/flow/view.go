package flow

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/outbox"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// ErrShutdown is the cause for which a cancelled View saves its work first.
var ErrShutdown = sqlerr.New(pgerrcode.AdminShutdown, "the server is shutting down")

// A View is the flow of a materialized view or a sink. Its output goes to a log, and it saves itself.
type View struct {
	*Flow
	// Rows is its output, unless it is a sink that the workers write to.
	Rows *relation.Relation
	// Outbox is nil unless it is a sink that sends its Rows to a remote one.
	Outbox *outbox.Outbox

	object  *catalog.Object
	store   *storage.Store // which waits if the disk is full
	running context.Context
	writer  *storage.Writer
	timed   bool // its watermark matters to readers

	delivery     delivery
	unsavedBytes int64
	unsavedLimit int64 // how much output it holds in memory
	saver        saver
	upkeep       upkeep
}

// NewView returns the flow of an object that was created at the given epoch, with its saved output.
func NewView(host Host, space *spill.Space, o *catalog.Object, created storage.Epoch, find func(catalog.ID) Stored) *View {
	store := space.Store
	v := &View{
		Flow: newFlow(host, o, o.Plan, created, find), object: o,
		Rows:         relation.New(vector.Kinds(o.Shape())).Retain(o).Within(space),
		unsavedLimit: int64(space.Portion()),
		timed:        o.Aging != nil || slices.ContainsFunc(o.Columns, func(c catalog.Column) bool { return c.Role != catalog.TimeRole{} }),
	}
	v.store = store.Patient(v.outwait)
	v.writer = v.store.NewWriter(0, window.Start)
	if o.Remote {
		v.Outbox = outbox.New(o.ID, store, v.Rows, v.Flow)
	}
	v.ServeFrom(storage.Epoch(o.SendsFrom))
	if v.outlet = v; o.Replaces != 0 {
		v.ServeFrom(storage.Never)
	}
	if saved := store.Saved(o.ID); saved != nil {
		var known facts
		_ = json.Unmarshal(saved.Facts, &known) // Run reports any damage
		v.Rows.Restore(saved, rowsList, known.Filings)
		v.failures.Log.Restore(saved, failuresList)
		_, v.writer.Watermark = v.Rows.Log.Latest()
	}
	return v
}

func (v *View) write(b *vector.Batch) error {
	if v.discards() {
		return nil
	}
	return v.writer.Write(b)
}

func (v *View) adopt(s *storage.Segment) {
	if !v.discards() {
		v.writer.Adopt(s)
	}
}

func (v *View) discards() bool { return v.Outbox != nil && v.driver.env.Muted }

func (v *View) publish(p exec.Progress) error {
	segments, failed := v.writer.Take(), v.driver.env.Failures.Take()
	moved := p.Watermark > v.writer.Watermark && (v.timed || p.Ended)
	if len(segments) == 0 && (moved || failed != nil || v.failuresMayChangeBehind(v.writer.Epoch)) { // an entry is what wakes the flows that read this one
		segments = append(segments, storage.NewSegment(vector.NewBatch(v.Rows.Kinds), v.writer.Epoch, v.writer.Watermark))
	}
	if moved {
		v.writer.Watermark = p.Watermark
		last := len(segments) - 1
		segments[last] = segments[last].After(v.writer.Epoch, p.Watermark, window.End)
	}
	for _, segment := range segments {
		segment.Clock = v.driver.env.Clock
		v.unsavedBytes += segment.Bytes
	}
	if len(segments) > 0 && v.unsavedBytes > v.unsavedLimit {
		if err := v.store.SealAll(segments); err != nil {
			return err
		}
	}
	v.Rows.Log.Append(segments...)
	if failed != nil {
		v.failures.Log.Append(storage.NewSegment(failed, v.writer.Epoch, window.Start))
	}
	return nil
}

// Run returns when the view's inputs have ended, it meets an error that is not a row's, or it is cancelled.
// It saves when it has had unsaved work for interval. horizon gives the epoch up to which its log may be compacted.
func (v *View) Run(ctx context.Context, config Config, interval time.Duration, horizon func() storage.Epoch) (err error) {
	defer v.Rows.Announce()
	defer func() { err = v.stopped(ctx, err) }()
	defer sqlerr.Recover(&err)
	defer v.closeSink()
	v.running, config.Space = ctx, config.Space.On(v.store)
	newWriter, err := v.openSink(config)
	if err != nil {
		return err
	}
	stop, err := v.open(config, &kit.Env{
		Graph: v.graph, Durable: true, Failures: new(kit.Failures),
		OpenSink: newWriter,
	})
	if err != nil {
		return err
	}
	defer stop()
	v.driver.dataflow.PassStored(v.adopt)
	// The views behind may have saved earlier. Whoever sees this one at an epoch reads their failures as of it.
	if err := v.outwaitInputs(ctx, v.savedEpoch()); err != nil {
		return err
	}
	ended, err := v.restore()
	if err == nil {
		err = v.commitStaged()
	}
	if ended || err != nil {
		return err
	}
	defer func() { err = errors.Join(err, v.saver.await()) }()
	for {
		if config.OnHeavyWork != nil && (v.Rows.IsLarge() || v.hasLargeState()) {
			config.OnHeavyWork()
		}
		ended, between, err := v.work(ctx, interval)
		shutdown := between && errors.Is(context.Cause(ctx), ErrShutdown)
		if err == nil || shutdown && (v.Status().Epoch > v.savedEpoch() || v.upkeep.wantsSave.Load()) {
			err = errors.Join(v.checkpoint(ended, horizon), err)
		}
		if ended || err != nil {
			return err
		}
	}
}

// work runs epochs until it is time to save. between says that an error came between epochs, so the state is whole.
func (v *View) work(ctx context.Context, interval time.Duration) (ended, between bool, err error) {
	next := v.scheduleSave(interval)
	for !next.isDue() {
		epoch, err := v.nextViewEpoch(ctx)
		if err == nil && epoch == storage.Never {
			if next.isDueWhileQuiet() {
				break
			}
			if err = v.sleep(ctx, next.alarm); err == nil {
				continue
			}
		}
		if err != nil {
			return false, true, err
		}
		v.writer.Epoch = epoch
		if err := v.runEpoch(ctx, epoch, nil); err != nil {
			return false, false, err
		}
		if err := v.saveBackfill(epoch); err != nil {
			return false, false, err
		}
		ended := v.finishEpoch(epoch)
		if v.Rows.Announce(); ended {
			return true, true, nil
		}
		next.noteWork()
	}
	return false, true, nil
}

// nextViewEpoch makes sure that a view whose sources have news has a ticket to come.
func (v *View) nextViewEpoch(ctx context.Context) (storage.Epoch, error) {
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	if last, _ := v.Tickets.Log.Latest(); last <= v.Status().Epoch {
		if err := v.issueTicket(ctx); err != nil {
			return 0, err
		}
	}
	return v.nextEpoch(ctx)
}

// Holds returns the earliest epoch of its inputs that the view, after a crash too, may tell apart from those before it.
func (v *View) Holds() storage.Epoch {
	if v.Status().Ended {
		return storage.Never
	}
	return v.holdsAfter(v.savedEpoch())
}

func (v *View) savedEpoch() storage.Epoch {
	if saved := v.store.Saved(v.object.ID); saved != nil {
		return saved.Epoch
	}
	return 0
}
