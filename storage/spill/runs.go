package spill

import (
	"math"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// Runs are a shelf's at one moment, oldest first.
type Runs []storage.Run

// Within returns the parts that have places from low to high.
func (runs Runs) Within(low, high int64) (within Runs) {
	for _, run := range runs {
		if part, found := run.Within(low, high); found {
			within = append(within, part)
		}
	}
	return within
}

// Size returns how many rows and bytes there are, live or dead.
func (runs Runs) Size() (rows, bytes int64) {
	for _, run := range runs {
		rows, bytes = rows+run.Rows, bytes+run.Bytes
	}
	return rows, bytes
}

// Read returns a reader of all the rows, by place and then oldest first.
func (runs Runs) Read() *Reader { return newReader(levelsOf(runs), nil) }

// Find lends take the rows that have any of some places, which ascend. Those of one place come oldest first.
func (runs Runs) Find(places []int64, take func(*vector.Batch) error) error {
	if len(places) == 0 {
		return nil
	}
	var found *vector.Batch
	flush := func() error {
		if found == nil || found.Len == 0 {
			return nil
		}
		defer found.Reset()
		return take(Unplaced(found))
	}
	for _, run := range runs {
		err := run.Find(places, func(page *vector.Batch, rows []int32) error {
			if found == nil {
				found = vector.NewBatch(page.Kinds())
			}
			if found.Append(page, rows); found.Len < vector.BatchRows {
				return nil
			}
			return flush()
		})
		if err != nil {
			return err
		}
	}
	return flush()
}

// Visit lends take all the rows, without their places, in no order.
func (runs Runs) Visit(take func(*vector.Batch)) error {
	var some vector.Batch
	for _, run := range runs {
		_, err := run.NewReader().Read(math.MaxInt, func(page *vector.Batch, rows []int32) {
			some.Gather(Unplaced(page), rows)
			take(&some)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
