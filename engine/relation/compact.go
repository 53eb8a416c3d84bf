package relation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// IsWasteful reports whether much of the log is dead.
func (r *Relation) IsWasteful() bool {
	rows, retractions := r.Log.Size()
	return retractions >= max(rows/4, vector.BatchRows)
}

// AwaitsCompaction reports whether the log is wasteful, and horizon has moved since Compact was last held to it.
func (r *Relation) AwaitsCompaction(horizon func() storage.Epoch) bool {
	return r.IsWasteful() && horizon() > storage.Epoch(r.heldTo.Load())
}

// Compact replaces the history up to horizon by the rows that it adds up to, if the log is wasteful or overdue.
// The changes stay readable by Net until the log is told to Forget them.
func (r *Relation) Compact(ctx context.Context, store *storage.Store, horizon func() storage.Epoch) error {
	if !r.IsWasteful() && !r.isOverdue(horizon) {
		return nil
	}
	allowed := horizon()
	r.heldTo.Store(uint64(allowed))
	through := r.Log.Boundary(allowed)
	pieces, err := r.Log.Between(0, through)
	if err != nil || len(pieces) < 2 {
		return err
	}
	chunks, err := r.sumThrough(pieces, through)
	if err == nil && r.retention.revised {
		chunks, err = r.shed(chunks, through)
	}
	w := store.NewWriter(through, pieces[len(pieces)-1].Watermark)
	for i := 0; err == nil && i < len(chunks); i++ {
		var b *vector.Batch
		if b, err = chunks[i].Read(); err == nil {
			err = cmp.Or(w.Write(b), ctx.Err())
		}
	}
	if err := cmp.Or(err, r.fileThrough(ctx, through)); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if horizon() < through {
		return nil // a flow has begun meanwhile, and may have read a part of this history
	}
	if r.retention.revised { // what follows the log would hold on to expired rows
		r.filings = nil
	}
	if r.retention.revised || !r.fitsInMemory() {
		r.dropTallies()
	}
	for _, t := range slices.Clone(r.tallies) {
		if _, err := r.tallyOf(t.key, through); err != nil {
			return err
		}
	}
	r.compacted = through
	// The empty segment keeps the watermark if no row is left.
	return r.Log.Rewrite(through, append(w.Take(), storage.NewSegment(vector.NewBatch(r.Kinds), through, w.Watermark)), time.Now())
}

// sumThrough returns the rows as of an epoch, given the log up to it.
func (r *Relation) sumThrough(pieces []storage.Piece, through storage.Epoch) ([]Chunk, error) {
	columns := vector.Positions(len(r.Kinds))
	if r.IsLarge() {
		return scanFiled(columns, []Layer{{r, through}})
	}
	sum := newTally(r.Kinds, nil)
	err := sum.applyAll(r, pieces, 1)
	return sum.chunks(columns), err
}

// fileThrough has the filings take in an epoch, so that they need not start again once it is compacted.
func (r *Relation) fileThrough(ctx context.Context, epoch storage.Epoch) error {
	r.mu.Lock()
	filings := slices.Clone(r.filings)
	r.mu.Unlock()
	for _, f := range filings {
		if _, err := f.shelve(ctx, epoch, 0); err != nil {
			return err
		}
	}
	return nil
}
