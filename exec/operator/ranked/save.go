package ranked

import "github.com/streamsql/streamsql/vector"

// unsaved is the net change to each row's count since the last save.
type unsaved struct {
	tracked  bool
	changes  paged[int64]  // by ID
	changed  vector.Bitmap // may have rows whose change is back to zero
	departed []ID          // are kept only so that the next save can retract them
}

func (u *unsaved) add(id ID, change int64) {
	if u.tracked {
		u.changes.cover(int(id) + 1)
		*u.changes.at(int32(id)) += change
		u.changed.Add(int(id))
	}
}

// holdBack reports whether the next save needs a retired row, and if so takes charge of it.
func (u *unsaved) holdBack(id ID) bool {
	if !u.tracked || *u.changes.at(int32(id)) == 0 {
		return false
	}
	u.departed = append(u.departed, id)
	return true
}

// StateRows is how many distinct rows there were when the epoch began.
func (r *Rows) StateRows() int { return r.distinct }

// Save writes, between epochs, weighted rows that Add restores: all of them, or the changes since the last Save.
func (r *Rows) Save(whole bool, write func(part int, b *vector.Batch) error) error {
	w := rowWriter{rows: r, write: write}
	if whole {
		for partition := range int32(r.table.Len()) {
			r.Walk(partition, w.visit)
		}
	} else {
		for id := range r.unsaved.changed.All() {
			w.add(ID(id), *r.unsaved.changes.at(int32(id)))
		}
	}
	w.flush()
	r.markSaved()
	return w.err
}

// SettleLoaded is Settle for changes that earlier saves hold.
func (r *Rows) SettleLoaded() (kept []int32) {
	defer func(tracked bool) { r.unsaved.tracked = tracked }(r.unsaved.tracked)
	r.unsaved.tracked = false
	return r.Settle()
}

func (r *Rows) markSaved() {
	u := &r.unsaved
	for id := range u.changed.All() {
		*u.changes.at(int32(id)) = 0
	}
	for _, id := range u.departed {
		r.release(id)
	}
	u.changed, u.departed = u.changed[:0], u.departed[:0]
}

// A rowWriter saves rows a batch at a time, until it meets an error.
type rowWriter struct {
	rows    *Rows
	write   func(part int, b *vector.Batch) error
	batch   vector.Batch
	stride  vector.Stride
	ids     []ID
	weights []int64
	err     error
}

func (w *rowWriter) visit(e *Entry, _, _ int64) bool {
	if e.IsRow() {
		w.add(e.ID, e.Count)
	}
	return w.err == nil
}

func (w *rowWriter) add(id ID, weight int64) {
	if weight != 0 {
		w.ids, w.weights = append(w.ids, id), append(w.weights, weight)
	}
	if len(w.ids) >= w.stride.Len() {
		w.flush()
	}
}

func (w *rowWriter) flush() {
	if len(w.ids) > 0 && w.err == nil {
		w.rows.Read(w.ids, &w.batch)
		w.stride.Took(w.batch.Len, w.batch.CopiedSize(vector.Identity(w.batch.Len)))
		w.batch.Weights = append(w.batch.Weights, w.weights...)
		w.err = w.write(0, &w.batch)
	}
	w.ids, w.weights = w.ids[:0], w.weights[:0]
}
