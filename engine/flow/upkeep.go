package flow

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/streamsql/streamsql/storage"
)

// upkeep is the work on a large view's rows that goes on beside it, so that the view does not fall behind meanwhile.
type upkeep struct {
	compacting, filing atomic.Bool
	wantsSave          atomic.Bool // even if no epoch comes
}

func (v *View) askForSave() {
	v.upkeep.wantsSave.Store(true)
	v.nudge()
}

// inBackground starts some work, unless the last of its kind is still running. A checkpoint follows if it changes anything.
func (v *View) inBackground(running *atomic.Bool, failure string, work func(context.Context) (changed bool, err error)) {
	if running.Swap(true) {
		return
	}
	v.store.Background(func(context.Context) {
		changed, err := work(v.running)
		if running.Store(false); unlessFull(err) != nil && v.running.Err() == nil {
			slog.Error(failure, "view", v.object.Name, "cause", err)
		}
		if changed {
			v.askForSave()
		}
	})
}

func (v *View) compact(horizon func() storage.Epoch) error {
	if v.upkeep.compacting.Load() {
		return nil
	}
	if !v.Rows.IsLarge() || !v.Rows.IsWasteful() {
		return unlessFull(v.Rows.Compact(context.Background(), v.store.Impatient(), horizon))
	}
	v.inBackground(&v.upkeep.compacting, "cannot compact a view", func(ctx context.Context) (bool, error) {
		before := v.Rows.Log.Compacted()
		err := v.Rows.Compact(ctx, v.store.Impatient(), horizon)
		return v.Rows.Log.Compacted() > before, err
	})
	return nil
}

func (v *View) file(ctx context.Context, epoch storage.Epoch) (bool, error) {
	return v.Rows.File(ctx, v.host.Keys(v.object.ID), epoch)
}
