// Package pending holds what a transaction has done and not yet committed.
//
// That is changes to the catalog, and for each relation a log of its own, which the transaction reads as a layer over the
// committed rows. A savepoint is a position in all of those. Blocks, isolation levels and settings are the session's.
package pending

import (
	"context"
	"log/slog"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// Work is what one transaction has done. Only its session's goroutine uses it.
type Work struct {
	Runtime *runtime.Runtime

	Changes []catalog.Change
	// Catalog is Base with the changes.
	Base, Catalog *catalog.Catalog
	Writes        []*Write
	Examined      []runtime.Examined
	Receipt       *storage.Receipt
	// StandIns are committed and running, for the views and sinks that it replaces.
	StandIns []*catalog.Object
	// Owner holds its claims on rows.
	Owner claim.Owner

	drew bool // it has drawn serial numbers, which no commit has made durable
}

// IsEmpty reports whether there is nothing to commit.
func (w *Work) IsEmpty() bool { return len(w.Changes)+len(w.Writes) == 0 && w.Receipt == nil }

// Rebase puts the changes over a committed catalog, and returns the result.
func (w *Work) Rebase(committed *catalog.Catalog) (*catalog.Catalog, error) {
	if w.Base != committed {
		own, err := committed.Apply(w.Changes...)
		if err != nil {
			return nil, err
		}
		w.Base, w.Catalog = committed, own
	}
	return w.Catalog, nil
}

// Commit makes the work durable and visible, but first waits in take for statements that were promised its rows.
func (w *Work) Commit(ctx context.Context, take func(catalog.ID, claim.Rows) error) error {
	if w.IsEmpty() {
		return nil
	}
	w.Writes = slices.DeleteFunc(w.Writes, func(write *Write) bool { return w.Catalog.ByID(write.Object.ID) == nil })
	if err := w.claimWrites(take); err != nil {
		return err
	}
	w.adoptStandIns()
	c := &runtime.Commit{Changes: w.Changes, Examined: w.Examined, Receipt: w.Receipt}
	for _, write := range w.Writes {
		c.Writes = append(c.Writes, &write.Write)
	}
	err := w.Runtime.Switch(ctx, c, w.StandIns, w.Catalog)
	w.drew = w.drew && err != nil
	return err
}

func (w *Work) claimWrites(take func(catalog.ID, claim.Rows) error) error {
	for _, write := range w.Writes {
		if !write.Unclaimed {
			continue
		}
		rows, err := claim.Touched(write.Indexes, write.Own.Log.Segments())
		if err == nil && !w.Owner.Holds(write.Object.ID, rows) {
			err = take(write.Object.ID, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// adoptStandIns turns the creation of each object that is already running into a change to its stand-in.
func (w *Work) adoptStandIns() {
	for _, standIn := range w.StandIns {
		i := slices.IndexFunc(w.Changes, func(c catalog.Change) bool { return c.Old == nil && c.New.ID == standIn.ID })
		w.Changes[i].Old = standIn
	}
}

// Dispose frees what the work holds, whether or not it has committed.
func (w *Work) Dispose() {
	w.Runtime.Claims.ReleaseAll(&w.Owner)
	w.dropStandIns(0)
	if w.drew {
		if err := w.Runtime.Commit(new(runtime.Commit)); err != nil {
			slog.Error("cannot record serial numbers that no row has kept", "cause", err)
		}
	}
}

// dropStandIns drops those that have replaced nothing, but for the first so many.
func (w *Work) dropStandIns(kept int) {
	if err := w.Runtime.DropStandIns(w.StandIns[kept:]); err != nil {
		slog.Error("cannot drop views that have replaced nothing", "cause", err)
	}
}

// ErrUncommitted refuses to read an object in a way that needs its transaction to have committed.
func ErrUncommitted(o *catalog.Object) error {
	return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "%s %q cannot be read like this until the transaction that creates it commits", o.Noun(), o.Name)
}
