package spill

import (
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/streamsql/streamsql/sqlerr"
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

// Levels divides the runs into stretches in which each place is in order, oldest first.
func (runs Runs) Levels() (stretches []Runs) {
	for _, l := range levelsOf(runs) {
		stretches = append(stretches, Runs(l))
	}
	return stretches
}

// Find lends take the rows that have any of some places, which ascend. Those of one place come oldest first.
// It calls take for one batch at a time, but perhaps on another goroutine.
func (runs Runs) Find(places []int64, take func(*vector.Batch) error) error {
	// A disk serves many reads at once nearly as fast as one, while pages in the system's cache only need a core.
	const sampled, searchers, fromDisk = 16, 8, 25 * time.Microsecond
	sample, rest := places[:min(len(places), sampled)], places[min(len(places), sampled):]
	began := time.Now()
	if err := runs.find(sample, take); err != nil || len(rest) == 0 {
		return err
	}
	if time.Since(began) < sampled*fromDisk {
		return runs.find(rest, take)
	}
	var taking sync.Mutex
	var searches errgroup.Group
	for share := range slices.Chunk(rest, len(rest)/searchers+1) {
		searches.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			return runs.find(share, func(b *vector.Batch) error {
				taking.Lock()
				defer taking.Unlock()
				return take(b)
			})
		})
	}
	return searches.Wait()
}

func (runs Runs) find(places []int64, take func(*vector.Batch) error) error {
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
			if found.Append(page, rows); found.HasRoomFor(1) {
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
