package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// A timeline saves each row once, and a header for each lane that has changed:
//
//	row    = its columns      | NULL               | NULL ...
//	header = its key, NULL ... | its number of rows | notes ...
//
// A save records no ends. Rows go in order, so a lane's last header says which of the loaded ones it still had.

// laneNotes are what an operator saves of its partitions, beside their rows.
type laneNotes interface {
	// exportNotes returns columns with a row for each lane.
	exportNotes(lanes []int32) []*vector.Vector
	// importNotes is its inverse, for one lane.
	importNotes(lane []int32, notes []*vector.Vector)
}

func (t *timeline[S]) StateRows() int { return t.live + t.occupied }

func (t *timeline[S]) Save(whole bool, write func(int, *vector.Batch) error) error {
	numbers := t.unsaved.List
	if whole {
		numbers, t.savedRows = vector.Identity(len(t.lanes)), 0
	}
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(number int32) bool {
		l := &t.lanes[number]
		needless := !l.occupied && (whole || !l.saved)
		l.saved = l.occupied
		return needless
	})
	ids := slices.DeleteFunc(slices.Clone(vector.Identity(t.rows.Len)[t.savedRows:]), func(id int32) bool { return t.gone.Has(int(id)) })
	t.savedRows = t.rows.Len
	t.unsaved.Clear()
	kinds := slices.Concat(t.rows.Kinds(), []vector.Kind{vector.Int8}, (&vector.Batch{Columns: t.notes.exportNotes(nil)}).Kinds())
	var part vector.Batch
	for ids := range slices.Chunk(ids, vector.BatchRows) {
		part.Gather(t.rows, ids)
		if err := write(0, paddedTo(kinds, &part)); err != nil {
			return err
		}
	}
	for numbers := range slices.Chunk(numbers, vector.BatchRows) {
		part.Gather(t.table.Keys, numbers)
		headers, sizes := paddedTo(kinds[:len(t.rows.Columns)], &part), vector.New(vector.Int8)
		for _, number := range numbers {
			sizes.AppendWord(int64(len(t.lanes[number].ids)))
		}
		headers.Columns = append(append(headers.Columns, sizes), t.notes.exportNotes(numbers)...)
		if err := write(0, headers); err != nil {
			return err
		}
	}
	return nil
}

// paddedTo returns b's rows with NULL in those of the kinds that it has no column for.
func paddedTo(kinds []vector.Kind, b *vector.Batch) *vector.Batch {
	wide := vector.NewBatch(kinds)
	wide.Len = b.Len
	for _, column := range wide.Columns[copy(wide.Columns, b.Columns):] {
		for range b.Len {
			column.AppendNull()
		}
	}
	return wide
}

func (t *timeline[S]) Load(_ int, b *vector.Batch) error {
	width := len(t.rows.Columns)
	sizes, numbers := b.Columns[width], t.find(b)
	var notes vector.Batch
	t.ids = t.ids[:0]
	for row, number := range numbers {
		if sizes.IsNull(row) {
			t.ids, t.arrivals = append(t.ids, int32(row)), append(t.arrivals, number)
			continue
		}
		t.lanes[number].ordered = int32(sizes.Words[row])
		notes.Gather(&vector.Batch{Columns: b.Columns[width+1:]}, []int32{int32(row)})
		t.notes.importNotes(numbers[row:row+1], notes.Columns)
	}
	t.rows.Append(b, t.ids)
	return nil
}

// restore follows the last Load, and returns the lanes as advance does.
func (t *timeline[S]) restore(watermark int64) []int32 {
	sizes := make([]int, len(t.lanes))
	for number := range t.lanes {
		sizes[number] = int(t.lanes[number].ordered)
	}
	t.advance(watermark)
	t.due.Add(vector.Identity(len(t.lanes))...)
	for number, size := range sizes {
		l := &t.lanes[number]
		t.release(int32(number), len(l.ids)-size+t.head, noAlarm)
		l.saved = l.occupied
	}
	t.savedRows = t.rows.Len
	return t.due.List
}
