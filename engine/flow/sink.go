package flow

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/outbox"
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

// openSink returns nil unless the workers write to a sink.
func (v *View) openSink(config Config) (newWriter func() (exec.SinkWriter, error), err error) {
	if v.object.Kind != ast.Sink || v.Outbox != nil {
		return nil, nil
	}
	chosen, spec, err := config.Connectors().Connector(v.object)
	if err != nil {
		return nil, err
	}
	spec.Outwait = v.outwait
	sink, err := chosen.Sink(spec)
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

// Send runs the outbox, if there is one, until ctx ends.
func (v *View) Send(ctx context.Context, config Config) {
	if v.Outbox == nil {
		return
	}
	v.Outbox.Run(ctx, func() (exec.RemoteSink, error) {
		chosen, spec, err := config.Connectors().Connector(v.object)
		if err != nil {
			return nil, err
		}
		return chosen.RemoteSink(spec)
	})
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

// Discard frees what a dropped view or sink has saved, once Run and Send have returned.
func (v *View) Discard() (err error) {
	defer sqlerr.Recover(&err)
	v.delivery.staged = nil
	v.closeSink()
	return errors.Join(v.store.Discard(v.object.ID|outbox.OwnerBit), v.store.Discard(v.object.ID))
}

// saveAndCommit writes a checkpoint, and shows the sink's rows that it covers.
func (v *View) saveAndCommit(ended bool, horizon func() storage.Epoch) error {
	if err := v.stageAndSave(ended, horizon); err != nil {
		return err
	}
	return v.commitStaged()
}

func (v *View) stageAndSave(ended bool, horizon func() storage.Epoch) error {
	d := &v.delivery
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hurry.Store(false)
	staged, err := d.sink.Stage()
	if err != nil {
		return err
	}
	d.staged, d.unsaved = staged, true
	if err := v.save(v.Status(), ended, horizon); err != nil {
		return err
	}
	d.unsaved = false
	v.update(func(*Status) {}) // wakes Deliver
	return nil
}

// commitStaged leaves the rows to a later commit if one is failing as of the checkpoint.
// It also finishes the commit that a crash may have cut short.
func (v *View) commitStaged() error {
	d := &v.delivery
	if d.staged == nil {
		return nil
	}
	return v.outwait(func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if failing := v.Failure(v.savedEpoch()) != nil; failing {
			return nil
		}
		return d.sink.Commit()
	})
}

// Deliver returns when a sink shows all that it has written up to an epoch that has been awaited,
// or with the error that prevents it.
func (v *View) Deliver(ctx context.Context, epoch storage.Epoch) error {
	d, written := &v.delivery, v.Status().Epoch
	if err := v.Failure(epoch); err != nil || d.sink == nil && v.Outbox == nil {
		return err
	}
	if v.Outbox != nil {
		return v.Outbox.Flush(ctx, written)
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
