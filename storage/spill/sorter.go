package spill

import (
	"slices"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/disk"
	"github.com/streamsql/streamsql/vector"
)

// A Sorter takes any number of rows and gives them back in order. Those that tie keep the order in which they came.
// It holds up to a Portion in memory.
type Sorter struct {
	space  *Space
	keys   []vector.SortKey
	folder // whose key decides a row's place

	filtered bool // its runs may go on a shelf
	held     *vector.Batch
	levels   levels
}

// ByKeys returns a sorter for ORDER BY. Its rows all have one place.
func (s *Space) ByKeys(keys []vector.SortKey) *Sorter { return &Sorter{space: s, keys: keys} }

// ByPlace returns a sorter that brings together the rows which agree in some columns.
func (s *Space) ByPlace(key []int) *Sorter { return &Sorter{space: s, folder: folder{key: key}} }

// Add takes a copy of b.
func (s *Sorter) Add(b *vector.Batch) error {
	for rows := vector.Identity(b.Len); len(rows) > 0; {
		n := b.Fitting(rows, max(s.space.Portion(), windowBytes))
		if err := s.add(b, rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (s *Sorter) add(b *vector.Batch, rows []int32) error {
	if s.held == nil {
		s.held = vector.NewBatch(b.Kinds())
	}
	disk.YieldCore()
	before, portion := s.held.Size(), s.space.Portion()
	s.held.Append(b, rows)
	switch size := s.held.Size(); {
	case 2*size-before >= portion: // as many again would not fit
		return s.write()
	case before < portion/2 && size >= portion/2: // doubling from here could take twice the portion
		s.held.Reserve(float64(portion) / float64(size))
	}
	return nil
}

// IsEmpty reports whether there are no rows.
func (s *Sorter) IsEmpty() bool { return len(s.levels) == 0 && (s.held == nil || s.held.Len == 0) }

// Unsorted lends take the rows as they came and forgets them, unless some are on disk.
func (s *Sorter) Unsorted(take func(*vector.Batch) error) error {
	if len(s.levels) > 0 || s.IsEmpty() {
		return nil
	}
	defer s.release()
	if s.held.Len <= vector.BatchRows {
		return take(s.held)
	}
	var part vector.Batch
	for rows := range vector.Ranges(s.held.Len) {
		part.Gather(s.held, rows)
		if err := take(&part); err != nil {
			return err
		}
	}
	return nil
}

// release forgets the rows in memory, and keeps that only if it is little.
func (s *Sorter) release() {
	if s.held.Len > vector.BatchRows {
		s.held = nil
	} else {
		s.held.Reset()
	}
}

func (s *Sorter) sortHeld() (placed *vector.Batch, rows []int32) {
	placer := Placer{Key: s.key}
	placed, rows = placer.Place(s.held), slices.Clone(vector.Identity(s.held.Len))
	orderOf(s.keys, placed.Kinds()).Sort(placed.Columns, rows)
	return placed, s.fold(placed, rows)
}

func (s *Sorter) write() error {
	written, err := s.space.Store.WriteRuns(s.filtered, func(w *storage.RunWriter) error { return w.Write(s.sortHeld()) })
	if s.held.Reset(); err != nil || len(written) == 0 {
		return err
	}
	if last := len(s.levels) - 1; last >= 0 && s.keys == nil && written[0].Low >= s.levels[last][len(s.levels[last])-1].High {
		s.levels[last] = append(s.levels[last], written...)
		return nil
	}
	s.levels = append(s.levels, written)
	if first, found := s.levels.crowded(s.mostLevels()); found {
		written, err = s.space.Store.WriteRuns(s.filtered, func(w *storage.RunWriter) error {
			return newReader(s.levels[first:], s.keys).copyThrough(storage.LastPlace, w)
		})
		s.levels = append(slices.Delete(s.levels, first, len(s.levels)), written)
	}
	return err
}

// mostLevels is how many there may be, and so how many are merged at once. That needs a row of each in memory.
func (s *Sorter) mostLevels() int {
	const forWideRows, forNarrowRows = 4, 40
	rows, bytes := Runs(s.levels[len(s.levels)-1]).Size()
	return min(max(2*s.space.Portion()/int(1+bytes/rows), forWideRows), forNarrowRows)
}

// Spill moves what is in memory to disk.
func (s *Sorter) Spill() (err error) {
	if s.held != nil && s.held.Len > 0 {
		err = s.write()
	}
	s.held = nil
	return err
}

// Sorted returns a reader of all the rows, which lasts until the next Add, and leaves the sorter empty.
func (s *Sorter) Sorted() (*Reader, error) {
	if len(s.levels) == 0 && !s.IsEmpty() {
		r := new(Reader)
		r.merged, r.rows = s.sortHeld()
		s.held = nil
		return r, nil
	}
	err := s.Spill()
	r := newReader(s.levels, s.keys)
	s.levels = nil
	return r, err
}
