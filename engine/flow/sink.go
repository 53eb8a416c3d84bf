package flow

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// A delivery ties a staging sink to its view's checkpoints: stage, save, and then commit.
type delivery struct {
	mu      sync.Mutex       // keeps a commit from coming between staging and saving
	sink    exec.StagingSink // nil for a view, or a sink that stages nothing
	staged  json.RawMessage  // what the last checkpoint names, or would have named if it failed
	unsaved bool             // it did fail
	hurry   atomic.Bool      // a flush is waiting for a checkpoint
}

// openSink returns nil for a materialized view.
func (v *View) openSink(config Config) (newWriter func() (exec.SinkWriter, error), err error) {
	if v.object.Kind != ast.Sink {
		return nil, nil
	}
	sink, err := config.OpenSink(v.object)
	if err != nil {
		return nil, err
	}
	if staging, ok := sink.(exec.StagingSink); ok {
		var known facts
		if c := v.store.Saved(v.object.ID); c != nil {
			if err := json.Unmarshal(c.Facts, &known); err != nil {
				return nil, err
			}
		}
		v.delivery.sink, v.delivery.staged = staging, known.Staged
		err = staging.Recover(known.Staged)
	}
	return sink.NewWriter, err
}

// closeSink frees what was written after the last checkpoint. If that fails, the next start does it.
func (v *View) closeSink() {
	d := &v.delivery
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sink != nil {
		_ = d.sink.Recover(d.staged)
	}
}

// Discard frees what a dropped view or sink has saved, once Run has returned.
func (v *View) Discard() error {
	v.delivery.staged = nil
	v.closeSink()
	return v.store.Discard(v.object.ID)
}

// saveAndCommit writes a checkpoint, and shows the sink's rows that it covers.
func (v *View) saveAndCommit(ended bool, horizon func() storage.Epoch) error {
	d := &v.delivery
	if d.sink == nil {
		return v.save(ended, horizon)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hurry.Store(false)
	staged, err := d.sink.Stage()
	if err != nil {
		return err
	}
	d.staged, d.unsaved = staged, true
	if err := v.save(ended, horizon); err != nil {
		return err
	}
	d.unsaved = false
	v.update(func(*Status) {}) // wakes Deliver
	return v.commitUnlessFailing()
}

// commitUnlessFailing leaves the staged rows to a later commit if a row is failing as of the checkpoint.
func (v *View) commitUnlessFailing() error {
	if failing := v.Failure(v.savedEpoch()) != nil; failing {
		return nil
	}
	return v.delivery.sink.Commit()
}

// resumeSink finishes the commit that a crash may have cut short.
func (v *View) resumeSink() error {
	if v.delivery.staged == nil {
		return nil
	}
	v.delivery.mu.Lock()
	defer v.delivery.mu.Unlock()
	return v.commitUnlessFailing()
}

// Deliver returns when a sink shows all that it has written up to an epoch that has been awaited,
// or with the error that prevents it.
func (v *View) Deliver(ctx context.Context, epoch storage.Epoch) error {
	d, written := &v.delivery, v.Status().Epoch
	if err := v.Failure(epoch); err != nil || d.sink == nil {
		return err
	}
	err := v.waitUntil(ctx, func(Status) (bool, error) {
		if v.savedEpoch() >= written {
			return true, nil
		}
		d.hurry.Store(true)
		v.nudge()
		return false, nil
	})
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unsaved {
		return sqlerr.New(pgerrcode.IOError, "the checkpoint could not be saved")
	}
	if err := v.Failure(max(epoch, v.savedEpoch())); err != nil { // the checkpoint may cover later rows
		return err
	}
	return d.sink.Commit()
}
