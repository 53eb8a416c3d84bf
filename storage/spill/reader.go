package spill

import (
	"slices"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// windowBytes is how much of each level a Reader has in memory.
const windowBytes = 48 << 10

// A Reader merges levels, a batch at a time.
type Reader struct {
	keys    []vector.SortKey
	windows []*window

	merged *vector.Batch
	rows   []int32 // of merged, in order, that are yet to be given
	sorted vector.Batch
}

// A window is the next rows of a level.
type window struct {
	rows, spare *vector.Batch
	first       int // those before it have been taken
	reader      *storage.RunReader
	later       level
}

func newReader(ls levels, keys []vector.SortKey) *Reader {
	r := &Reader{keys: keys}
	for _, l := range ls {
		r.windows = append(r.windows, &window{later: l, rows: new(vector.Batch)})
	}
	return r
}

func (w *window) exhausted() bool { return w.reader == nil && len(w.later) == 0 }

func (w *window) fill() error {
	if w.exhausted() || w.first < w.rows.Len/2 || w.first == 0 && w.rows.Len > 0 {
		return nil
	}
	kept := w.rows
	if w.rows, w.spare = w.spare, kept; w.rows == nil {
		w.rows = new(vector.Batch)
	}
	w.rows.Reset()
	take := func(page *vector.Batch, rows []int32) {
		if w.rows.Columns == nil {
			*w.rows = *vector.NewBatch(page.Kinds())
		}
		w.rows.Append(page, rows)
	}
	if w.first < kept.Len {
		take(kept, vector.Identity(kept.Len)[w.first:])
	}
	for w.first = 0; !w.exhausted() && w.rows.Size() < windowBytes; {
		if w.reader == nil {
			w.reader, w.later = w.later[0].NewReader(), w.later[1:]
		}
		more, err := w.reader.Read(windowBytes-w.rows.Size(), take)
		if err != nil {
			return err
		}
		if !more {
			w.reader = nil
		}
	}
	return nil
}

// advance merges the rows that none yet unread can come before.
func (r *Reader) advance() error {
	for _, w := range r.windows {
		if err := w.fill(); err != nil {
			return err
		}
	}
	r.windows = slices.DeleteFunc(r.windows, func(w *window) bool { return w.first == w.rows.Len })
	if len(r.windows) == 0 {
		return nil
	}
	if r.merged == nil {
		r.merged = vector.NewBatch(r.windows[0].rows.Kinds())
	}
	r.merged.Reset()
	order := orderOf(r.keys, r.merged.Kinds())
	bound := r.bound(order)
	for i, w := range r.windows {
		rows := vector.Identity(w.rows.Len)[w.first:]
		if bound >= 0 {
			last := r.windows[bound].rows
			// A row that ties with the bound must wait if it is of a later level.
			n, _ := slices.BinarySearchFunc(rows, i <= bound, func(row int32, tiesPass bool) int {
				return 2*order.Compare(w.rows.Columns, int(row), last.Columns, last.Len-1) + 1 - 2*int(vector.BoolWord(tiesPass))
			})
			rows = rows[:n]
		}
		r.merged.Append(w.rows, rows)
		w.first += len(rows)
	}
	if r.rows = slices.Clone(vector.Identity(r.merged.Len)); len(r.windows) > 1 {
		order.Sort(r.merged.Columns, r.rows)
	}
	return nil
}

// bound returns the first window whose last row is the least among those that have more to come, or -1.
func (r *Reader) bound(order vector.Order) int {
	bound := -1
	for i, w := range r.windows {
		if w.exhausted() {
			continue
		}
		if least := r.windows[max(bound, 0)].rows; bound < 0 || order.Compare(w.rows.Columns, w.rows.Len-1, least.Columns, least.Len-1) < 0 {
			bound = i
		}
	}
	return bound
}

// Peek returns the place of the next row, and whether there is one.
func (r *Reader) Peek() (place int64, found bool, err error) {
	if len(r.rows) == 0 {
		if err := r.advance(); err != nil || len(r.rows) == 0 {
			return 0, false, err
		}
	}
	return storage.Places(r.merged)[r.rows[0]], true, nil
}

// Ahead returns the most rows that Next could, without taking them. It follows a Peek that found one.
func (r *Reader) Ahead() *vector.Batch {
	r.sorted.Gather(r.merged, r.rows[:min(len(r.rows), vector.BatchRows)])
	return &r.sorted
}

// Next returns some of the next rows that have places up to high, with those, or nil. They last until the next call.
func (r *Reader) Next(high int64) (*vector.Batch, error) {
	if place, found, err := r.Peek(); !found || place > high {
		return nil, err
	}
	places := storage.Places(r.merged)
	n, _ := slices.BinarySearchFunc(r.rows[:min(len(r.rows), vector.BatchRows)], high, func(row int32, high int64) int {
		return 2*int(vector.BoolWord(places[row] > high)) - 1
	})
	r.sorted.Gather(r.merged, r.rows[:n])
	r.rows = r.rows[n:]
	return &r.sorted, nil
}

// Through lends take all the next rows that have places up to high, with those.
func (r *Reader) Through(high int64, take func(*vector.Batch) error) error {
	for {
		b, err := r.Next(high)
		if b == nil {
			return err
		}
		if err := take(b); err != nil {
			return err
		}
	}
}

// Portion lends take about so many bytes of the next rows, with their places, and all others of the last place.
// It returns that place, which is LastPlace if no rows are left.
func (r *Reader) Portion(bytes int, take func(*vector.Batch) error) (high int64, err error) {
	for bytes > 0 {
		b, err := r.Next(storage.LastPlace)
		if b == nil {
			return storage.LastPlace, err
		}
		high, bytes = storage.Places(b)[b.Len-1], bytes-r.merged.Size()*b.Len/r.merged.Len
		if err := take(b); err != nil {
			return 0, err
		}
	}
	return high, r.Through(high, take)
}

// copyThrough writes the next rows that have places up to high.
func (r *Reader) copyThrough(high int64, w *storage.RunWriter) error {
	return r.Through(high, func(b *vector.Batch) error { return w.Write(b, vector.Identity(b.Len)) })
}
