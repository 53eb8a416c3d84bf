package relation

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// A filing is a second copy of a log's changes, on disk by the place of a key. It stands in for a tally that
// would not fit in memory, or would take too long to build after a restart.
type filing struct {
	Key
	relation *Relation

	shelving sync.Mutex // held while changes are sorted for the shelf, which searches need not wait for

	mu             sync.Mutex // taken after shelving, and before the relation's
	shelf          *spill.Shelf
	shelved, epoch storage.Epoch // the last that the shelf has, and that it has together with recent
	recent         recentChanges
	scans          int // by searches, of the log that the shelf lacks
}

// A Key is some columns by which rows are looked up.
type Key struct {
	Columns []int
	// Unique says that few rows share a value, so equal ranges of places have about as many.
	Unique bool `json:",omitempty"`
}

// after returns the log's changes from after one epoch up to another, and the epoch that they reach.
// If the first has been compacted away, they are all the changes, and afresh is set.
func (r *Relation) after(done, epoch storage.Epoch) (pieces []storage.Piece, reached storage.Epoch, afresh bool, err error) {
	latest, _ := r.Log.Latest()
	reached = max(min(epoch, latest), done) // a checkpoint may not claim an epoch that its log has yet to reach
	r.mu.Lock()
	defer r.mu.Unlock()
	if afresh = done < r.compacted; afresh {
		done, reached = 0, max(reached, r.compacted)
	}
	pieces, err = r.Log.Between(done, reached)
	return pieces, reached, afresh, err
}

// shelve puts the log up to an epoch on the shelf, unless what that lacks is fewer bytes than least. It reports whether it did.
func (f *filing) shelve(ctx context.Context, epoch storage.Epoch, least int64) (bool, error) {
	f.shelving.Lock()
	defer f.shelving.Unlock()
	r, shelf := f.relation, f.shelf
	pieces, epoch, afresh, err := r.after(f.shelved, epoch)
	if err != nil || epoch == f.shelved || bytesIn(pieces) < least {
		return false, err
	}
	if afresh {
		shelf = r.newLedger(f.Columns, nil)
	}
	runs, err := r.sortFor(ctx, shelf, pieces, 1)
	if err != nil {
		return false, err
	}
	f.mu.Lock()
	shelf.Add(runs)
	f.shelf, f.shelved, f.epoch, f.recent, f.scans = shelf, epoch, epoch, recentChanges{}, 0
	f.mu.Unlock()
	shelf.Tidy(false, netted)
	return true, nil
}

// sortFor returns the rows of some pieces, with their weights times sign, as runs for a shelf.
func (r *Relation) sortFor(ctx context.Context, shelf *spill.Shelf, pieces []storage.Piece, sign int64) (spill.Runs, error) {
	changes := shelf.NewChanges()
	if err := r.readAll(ctx, pieces, sign, changes.Add); err != nil {
		return nil, err
	}
	return shelf.Settle(ctx, changes)
}

// onShelf returns what the shelf has, and up to which epoch.
func (f *filing) onShelf() (spill.Runs, storage.Epoch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.shelf.Runs(), f.shelved
}

func (r *Relation) newLedger(key []int, runs spill.Runs) *spill.Shelf {
	return r.space.NewShelf(key, spill.Cancel, runs)
}

// netted is a spill.Reducer.
func netted(changes *vector.Batch, write func(*vector.Batch) error) error {
	sum := newTally(changes.Kinds(), nil)
	sum.apply(changes, 1)
	return write(sum.weighted(sum.liveIDs()))
}

// readAll lends take the rows of some pieces, with their weights times sign.
func (r *Relation) readAll(ctx context.Context, pieces []storage.Piece, sign int64, take func(*vector.Batch) error) error {
	for _, piece := range pieces {
		b, err := r.Fit(piece.Read())
		if err != nil {
			return err
		}
		signed := vector.Batch{Columns: b.Columns, Len: b.Len, Weights: b.Weights}
		if sign != 1 {
			signed.Weights = make([]int64, b.Len)
			for row := range signed.Weights {
				signed.Weights[row] = sign * b.Weight(row)
			}
		}
		if b.Len > 0 {
			err = take(&signed)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// runsAt returns changes that add up to all the rows as of an epoch.
func (f *filing) runsAt(epoch storage.Epoch) (spill.Runs, error) {
	r, ctx := f.relation, context.Background()
	if _, err := f.shelve(ctx, epoch, 0); err != nil {
		return nil, err
	}
	runs, shelved := f.onShelf()
	if shelved <= epoch {
		return runs, nil
	}
	later, err := r.History(epoch, shelved)
	if err != nil {
		return nil, err
	}
	undone, err := r.sortFor(ctx, r.newLedger(f.Columns, nil), later, -1)
	return slices.Concat(runs, undone), err
}
