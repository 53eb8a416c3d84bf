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

	mu             sync.Mutex // taken before the relation's
	shelf          *spill.Shelf
	shelved, epoch storage.Epoch // the last that the shelf has, and that it has together with recent
	recent         recentChanges
}

// A Key is some columns by which rows are looked up.
type Key struct {
	Columns []int
	// Unique says that few rows share a value, so equal ranges of places have about as many.
	Unique bool `json:",omitempty"`
}

// recentChanges are too few to be worth a run.
type recentChanges struct {
	bytes    int64
	rows     *vector.Batch
	latest   map[int64]int32 // the last row at each place, plus one
	previous []int32         // the row before each at its place, likewise
}

func (c *recentChanges) add(b *vector.Batch, places []int64) {
	if c.rows == nil {
		c.rows, c.latest = vector.NewBatch(b.Kinds()), map[int64]int32{}
	}
	c.rows.AppendAll(b)
	for _, place := range places {
		c.previous = append(c.previous, c.latest[place])
		c.latest[place] = int32(len(c.previous))
	}
}

func (c *recentChanges) at(places []int64) *vector.Batch {
	var rows []int32
	for _, place := range places {
		for row := c.latest[place]; row != 0; row = c.previous[row-1] {
			rows = append(rows, row-1)
		}
	}
	found := new(vector.Batch)
	if len(rows) > 0 {
		found.Gather(c.rows, rows)
	}
	return found
}

// follow takes in the log up to an epoch. With toShelve, it leaves no recent changes. mu must be held.
func (f *filing) follow(ctx context.Context, epoch storage.Epoch, toShelve bool) error {
	r := f.relation
	latest, _ := r.Log.Latest()
	epoch = max(min(epoch, latest), f.epoch) // a checkpoint may not claim an epoch that its log has yet to reach
	r.mu.Lock()
	if f.epoch < r.compacted {
		f.shelf, f.shelved, f.epoch, f.recent = r.newLedger(f.Columns, nil), 0, 0, recentChanges{}
		epoch = max(epoch, r.compacted)
	}
	pieces, err := r.Log.Between(f.epoch, epoch)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	if f.recent.bytes += bytesIn(pieces); toShelve || f.recent.bytes > int64(r.space.Portion()) {
		return f.shelve(ctx, pieces, epoch)
	}
	placer := spill.Placer{Key: f.Columns}
	err = r.readAll(ctx, pieces, 1, func(b *vector.Batch) error {
		f.recent.add(b, storage.Places(placer.Place(b)))
		return nil
	})
	if f.epoch = epoch; err != nil {
		f.epoch, f.recent = f.shelved, recentChanges{}
	}
	return err
}

func (f *filing) shelve(ctx context.Context, pieces []storage.Piece, epoch storage.Epoch) error {
	changes := f.shelf.NewChanges()
	if f.recent.rows != nil {
		if err := changes.Add(f.recent.rows); err != nil {
			return err
		}
	}
	if err := f.relation.readAll(ctx, pieces, 1, changes.Add); err != nil {
		return err
	}
	if err := f.shelf.Add(changes); err != nil {
		return err
	}
	f.shelved, f.epoch, f.recent = epoch, epoch, recentChanges{}
	f.shelf.Tidy(false, netted)
	return nil
}

func (r *Relation) newLedger(key []int, runs spill.Runs) *spill.Shelf {
	return r.space.NewLedger(key, runs, netted)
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

// undoAfter lends take the opposite of the changes that the filing has from later than an epoch. mu must be held.
func (f *filing) undoAfter(epoch storage.Epoch, take func(*vector.Batch) error) error {
	if epoch >= f.epoch {
		return nil
	}
	later, err := f.relation.History(epoch, f.epoch)
	if err != nil {
		return err
	}
	return f.relation.readAll(context.Background(), later, -1, take)
}

// find lends take changes that add up to at least the rows that agree in the key with a row of b, as of an epoch.
// Unless it is to be exact, that may be a later one.
func (f *filing) find(b *vector.Batch, epoch storage.Epoch, exact bool, take func(*vector.Batch) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.follow(context.Background(), epoch, false); err != nil {
		return err
	}
	placer := spill.Placer{Key: f.Columns}
	places := slices.Compact(slices.Sorted(slices.Values(storage.Places(placer.Place(b)))))
	f.relation.searched.Add(int64(len(places)))
	if err := f.shelf.Runs().Find(places, take); err != nil {
		return err
	}
	if recent := f.recent.at(places); recent.Len > 0 {
		if err := take(recent); err != nil {
			return err
		}
	}
	if !exact {
		return nil
	}
	return f.undoAfter(epoch, func(b *vector.Batch) error {
		var rows []int32
		for row, place := range storage.Places(placer.Place(b)) {
			if _, wanted := slices.BinarySearch(places, place); wanted {
				rows = append(rows, int32(row))
			}
		}
		var found vector.Batch
		found.Gather(b, rows)
		return take(&found)
	})
}

// runsAt returns changes that add up to all the rows as of an epoch.
func (f *filing) runsAt(epoch storage.Epoch) (spill.Runs, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.follow(context.Background(), epoch, true); err != nil {
		return nil, err
	}
	shelf := f.relation.space.NewShelf(f.Columns, f.shelf.Runs())
	undone := shelf.NewChanges()
	if err := f.undoAfter(epoch, undone.Add); err != nil {
		return nil, err
	}
	err := shelf.Add(undone)
	return shelf.Runs(), err
}
