package relation

import (
	"slices"
	"time"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// Forget drops the compacted changes that are past a retention, unless a flow is retracing them, and reports whether there were any.
func (r *Relation) Forget(keep storage.Retention, horizon func() storage.Epoch) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Log.Compacted() > 0 && horizon() >= r.Log.Compacted() && r.Log.Forget(keep, time.Now())
}

// KnownFrom returns the first epoch as of which the rows can be told in spite of compaction, or zero for all.
func (r *Relation) KnownFrom() storage.Epoch {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Log.Compacted() == 0 {
		return 0
	}
	return r.Log.Earliest()
}

// Retrace is History as if nothing had been compacted. The rows as of KnownFrom all come at that epoch.
func (r *Relation) Retrace(after, through storage.Epoch) ([]storage.Piece, error) {
	known := r.KnownFrom()
	switch compacted := r.Log.Compacted(); {
	case after >= compacted || after == 0 && through >= compacted:
		return r.History(after, through)
	case through < known:
		return nil, nil
	case after >= known:
		return r.Log.Changes(after, through)
	}
	first, err := r.rowsBefore(known)
	if err != nil {
		return nil, err
	}
	later, err := r.Log.Changes(known, through)
	return append(first, later...), err
}

// rowsBefore returns the rows as of a compacted epoch, by undoing the changes since.
func (r *Relation) rowsBefore(epoch storage.Epoch) ([]storage.Piece, error) {
	compacted := r.Log.Compacted()
	retracted, added, err := r.Net(epoch, compacted)
	if err == nil {
		added, err = r.unexpired(added, compacted) // the others are not there to be undone
	}
	if err != nil {
		return nil, err
	}
	undo, rows := New(r.Kinds).Within(r.space), New(r.Kinds).Within(r.space)
	if err := undo.fill(retracted, 1); err != nil {
		return nil, err
	}
	if err := undo.fill(added, -1); err != nil {
		return nil, err
	}
	chunks, err := Scan(vector.Positions(len(r.Kinds)), nil, Layer{r, compacted}, Layer{undo, 1})
	if err == nil {
		err = rows.fill(chunks, 1)
	}
	if err != nil {
		return nil, err
	}
	return rows.Log.Between(0, 1)
}

// fill adds rows of one weight to a scratch relation, in epoch 1.
func (r *Relation) fill(chunks []Chunk, weight int64) error {
	w := r.space.Store.NewWriter(1, window.Start)
	defer func() { r.Log.Append(w.Take()...) }()
	for _, chunk := range chunks {
		b, err := chunk.Read()
		if err != nil {
			return err
		}
		weighted := b.With(b.Columns)
		if weight != 1 {
			weighted.Weights = slices.Repeat([]int64{weight}, b.Len)
		}
		if err := w.Write(&weighted); err != nil {
			return err
		}
	}
	return nil
}
