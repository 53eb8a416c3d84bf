package relation

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A retention says which rows of a log have expired. That depends only on the log's own watermark or
// clock at the epoch that is read, so it makes no difference to a reader whether they have been freed yet.
type retention struct {
	length int64 // zero keeps all rows
	column int   // negative if rows age by the clock
	toEnd  int64
	// revised says that the log retracts rows, though none that has expired.
	revised bool
}

// Retain gives the log an object's retention, before anyone reads it.
func (r *Relation) Retain(o *catalog.Object) *Relation {
	r.retention.length, r.retention.revised = o.Retention, o.Aging != nil
	r.retention.column, r.retention.toEnd = o.AgingColumn()
	return r
}

// A Cut divides the rows that have expired as of some epoch from the others. The zero Cut keeps all.
type Cut struct {
	// After is the last epoch whose rows have all expired.
	After storage.Epoch
	// If byTime is set, so have the rows whose column is before from.
	byTime bool
	column int
	from   int64
}

// CutAt returns the cut as of an epoch.
func (r *Relation) CutAt(epoch storage.Epoch) (cut Cut, err error) {
	keep := r.retention
	if keep.length == 0 {
		return cut, nil
	}
	if keep.column < 0 {
		clock, err := r.Log.ClockAt(epoch)
		if err == nil {
			cut.After, err = r.Log.LastBefore(window.Before(clock, keep.length))
		}
		return cut, err
	}
	watermark, err := r.timeAt(epoch)
	return Cut{byTime: true, column: keep.column, from: window.Before(watermark, keep.length+keep.toEnd-1)}, err
}

// timeAt returns the watermark. Once a view has ended, time stands still at its latest row.
func (r *Relation) timeAt(epoch storage.Epoch) (int64, error) {
	watermark, ended, err := r.Log.WatermarkAt(epoch)
	if !ended || err != nil {
		return watermark, err
	}
	for _, s := range r.Log.Segments() {
		greatest, err := s.Greatest(r.retention.column)
		if err != nil {
			return 0, err
		}
		watermark = max(watermark, greatest+r.retention.toEnd)
	}
	return watermark, nil
}

// apply returns those rows of b, which is some columns of a piece, that have not expired.
func (c Cut) apply(piece storage.Piece, b *vector.Batch) (*vector.Batch, error) {
	if !c.byTime {
		return b, nil
	}
	rows, err := piece.Read()
	if err != nil {
		return nil, err
	}
	return c.keep(rows.Columns[c.column], b), nil
}

// keep returns those rows of b whose times have not expired.
func (c Cut) keep(times *vector.Vector, b *vector.Batch) *vector.Batch {
	kept := make([]int32, 0, b.Len)
	for row, t := range times.Words {
		if t >= c.from && !times.IsNull(row) {
			kept = append(kept, int32(row))
		}
	}
	if len(kept) == b.Len {
		return b
	}
	retained := new(vector.Batch)
	retained.Gather(b, kept)
	return retained
}

// Chunk returns the rows that read makes of a piece, but for those that have expired.
func (c Cut) Chunk(piece storage.Piece, read func() (*vector.Batch, error)) Chunk {
	return Chunk{piece.Len(), func() (*vector.Batch, error) {
		b, err := read()
		if err != nil {
			return nil, err
		}
		return c.apply(piece, b)
	}}
}

// retained returns the pieces that the layer's rows are in, and the cut to make in each.
func (l Layer) retained() ([]storage.Piece, Cut, error) {
	cut, err := l.CutAt(l.Epoch)
	if err != nil {
		return nil, cut, err
	}
	pieces, err := l.Log.Between(cut.After, l.Epoch)
	return pieces, cut, err
}

// IsCut reports whether any row has expired.
func (l Layer) IsCut() (bool, error) {
	if l.retention.length == 0 {
		return false, nil
	}
	if l.Log.Earliest() > 0 && !l.retention.revised {
		return true, nil
	}
	cut, err := l.CutAt(l.Epoch)
	if err != nil {
		return false, err
	}
	if !cut.byTime {
		return l.gainsRows(0, cut.After)
	}
	pieces, err := l.Log.Between(0, l.Epoch)
	for _, piece := range pieces {
		kept, err := cut.apply(piece, &vector.Batch{Len: piece.Len()})
		if err != nil || kept.Len < piece.Len() {
			return true, err
		}
	}
	return false, err
}

// NextRetained returns the first epoch after the given one with a row that has not expired as of another, or storage.Never.
func (r *Relation) NextRetained(after, asOf storage.Epoch) (storage.Epoch, error) {
	if after >= asOf {
		return r.Log.NextChange(max(after, r.Log.Earliest()))
	}
	cut, err := r.CutAt(asOf)
	for after = max(after, cut.After); err == nil; {
		var pieces []storage.Piece
		if after, err = r.Log.Next(after); err != nil || after == storage.Never {
			break
		}
		if after > asOf {
			return r.NextRetained(asOf, asOf)
		}
		pieces, err = r.Log.Between(after-1, after)
		for _, piece := range pieces {
			if kept, err := cut.apply(piece, &vector.Batch{Len: piece.Len()}); err != nil || kept.Len > 0 {
				return after, err
			}
		}
	}
	return storage.Never, err
}

// gainsRows reports whether the epochs later than after, and no later than through, have rows that are not freed.
func (r *Relation) gainsRows(after, through storage.Epoch) (bool, error) {
	next, err := r.Log.NextChange(max(after, r.Log.Earliest()))
	return next <= through, err
}

// NeedsClock reports whether rows that an epoch has would expire if the log were told the time.
func (r *Relation) NeedsClock(epoch storage.Epoch, now int64) (bool, error) {
	if r.retention.length == 0 || r.retention.column >= 0 {
		return false, nil
	}
	cut, err := r.CutAt(epoch)
	if err != nil {
		return false, err
	}
	last, err := r.Log.LastBefore(now - r.retention.length)
	if err != nil {
		return false, err
	}
	return r.gainsRows(cut.After, last)
}

// Expire frees the segments whose rows have all expired as of horizon, and reports whether there were any.
func (r *Relation) Expire(horizon storage.Epoch) (bool, error) {
	if r.retention.length == 0 || r.retention.revised { // Compact frees those
		return false, nil
	}
	cut, err := r.CutAt(horizon)
	if err != nil {
		return false, err
	}
	return r.Log.Expire(horizon, r.Kinds, func(s *storage.Segment) (bool, error) {
		if !cut.byTime {
			return s.Last <= cut.After, nil
		}
		if s.Watermark >= cut.from { // which spares reading the recent ones
			return false, nil
		}
		greatest, err := s.Greatest(cut.column)
		return greatest < cut.from, err
	})
}
