// Package exec runs a plan.Graph on several workers.
//
// Each worker has its own copy of every operator, and pushes rows straight through forward edges.
// The other edges hold rows until the stage that made them is over, so operators are sequential code
// and share nothing.
package exec

import (
	"errors"

	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// An Operator turns changes to its inputs into changes to its output.
//
// Invariant: once it has been told that an epoch is over, what it has emitted sums to its answer, as of
// the watermark, over all that it was given, however that was batched and in whatever order its inputs
// took turns. Inside an epoch a row may be retracted before it is added. In a snapshot nothing has weights.
//
// One goroutine at a time calls it. After an error, nothing does.
type Operator interface {
	// Push borrows b, which is not empty, until it returns.
	Push(input int, b *vector.Batch, out Emitter) error
	// Advance follows the last Push of a step. It is skipped if there was none and Progress has no news.
	Advance(p Progress, out Emitter) error
}

// Progress says how far an operator's inputs have come.
type Progress struct {
	// Watermark never decreases. It is window.End once all inputs have ended.
	Watermark int64
	// EpochEnd says that the inputs are whole, for this epoch or for good.
	EpochEnd bool
	Ended    bool
	// EndedInputs has bit i set if input i, of the first 64, has ended.
	EndedInputs uint64
}

// An Emitter takes an operator's output.
type Emitter interface {
	// Emit borrows b, which may be empty, until it returns. The operator must return its error.
	Emit(b *vector.Batch) error
}

// ErrSatisfied is returned by an operator that wants no more rows, and by Emit when nothing after it does.
var ErrSatisfied = errors.New("no more rows are wanted")

// A Stateful operator keeps rows from one epoch to the next. It is saved and loaded between epochs.
//
// State is rows in numbered parts. When loaded, those of part i go to the workers as input i does, but by
// their leading columns: one for each key of that edge. So the number of workers may change.
type Stateful interface {
	Operator
	// StateRows is how many rows a whole Save would give.
	StateRows() int
	// Save gives all the state or, if not whole, what must be loaded after the earlier saves to get it.
	Save(whole bool, write func(part int, b *vector.Batch) error) error
	// Load takes the saved rows, in the order of the saves. It borrows b.
	Load(part int, b *vector.Batch) error
	// Resume follows the last Load, with the watermark at the last Save.
	Resume(watermark int64) error
}

// A Shelving operator is a Stateful one that keeps its saves on disk by key, and so need not hold them all.
type Shelving interface {
	Operator
	// StateRows counts dead rows too, once some are only on disk.
	StateRows() int
	// Shelve takes what has changed since the last call, and leaves writing that to its result.
	Shelve() (Shelved, error)
	// Unshelve takes what all workers shelved of one part.
	Unshelve(part int, runs spill.Runs)
	// Resume follows the last Unshelve, with the watermark at the last Shelve.
	Resume(watermark int64) error
}

// Shelved returns all the state as it was at a Shelve, by part. Any goroutine may call it, while the dataflow runs.
type Shelved func() ([]spill.Runs, error)

// A Spiller keeps a memory.Gauge of its own, and moves rows to disk when that is pressed.
// Any other operator that is not Weightless is measured for it, and fails if it grows too large.
type Spiller interface {
	// Relieve does so now, if it is pressed. Between epochs it emits nothing.
	Relieve(out Emitter) error
	// Close gives back its memory.
	Close()
}

// A Weightless operator keeps nothing that grows.
type Weightless interface{ IsWeightless() }

// A Timed operator holds rows until the watermark reaches them.
type Timed interface {
	// Deadline is the watermark that would close all that holds a row from no later than horizon, or window.Start.
	Deadline(horizon int64) (int64, error)
}
