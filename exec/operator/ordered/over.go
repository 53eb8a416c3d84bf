package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/operator/ranked"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// overRows is how many rows of small partitions are evaluated together.
const overRows = 2 * vector.BatchRows

// NewOver returns the operator of window functions that no watermark frees.
func NewOver(env *kit.Env, op *plan.Over, input, output []vector.Kind) (exec.Operator, error) {
	evaluator, err := frame.NewEvaluator(op, input, output[len(input):])
	if err != nil {
		return nil, err
	}
	if op.Mode != plan.Once {
		return newUpdatingOver(env, op, evaluator, input, output), nil
	}
	return &finalOver{Over: op, env: env, evaluator: evaluator, rows: vector.NewBatch(input)}, nil
}

// A finalOver keeps every row until its input ends.
type finalOver struct {
	*plan.Over
	env       *kit.Env
	evaluator *frame.Evaluator
	rows      *vector.Batch

	sorted, wide, result vector.Batch
}

func (o *finalOver) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	o.rows.AppendAll(&vector.Batch{Columns: b.Columns, Len: b.Len})
	return nil
}

func (o *finalOver) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.Ended {
		return nil
	}
	kinds, columns := o.rows.Kinds(), o.rows.Columns
	keys := make([]vector.SortKey, o.Partition)
	for i := range keys {
		keys[i].Column = i
	}
	byPartition, order := vector.NewOrder(keys, kinds), ranked.NewOrder(kinds, o.Partition, append(keys, o.Keys...))
	rows := slices.Clone(vector.Identity(o.rows.Len))
	order.Sort(columns, rows)
	var parts []frame.Part
	for len(rows) > 0 {
		end := 0
		for parts = parts[:0]; end < min(len(rows), overRows); {
			start := end
			end += leadingTies(byPartition, columns, rows[start:])
			parts = append(parts, frame.Part{Start: int32(start), End: int32(end)})
		}
		if err := o.emit(rows[:end], parts, out); err != nil {
			return err
		}
		rows = rows[end:]
	}
	o.rows = vector.NewBatch(kinds)
	return nil
}

// leadingTies counts the sorted rows that tie with the first. It gallops, as each comparison misses the cache.
func leadingTies(order vector.Order, columns []*vector.Vector, rows []int32) int {
	past := func(row, first int32) int {
		return 2*int(vector.BoolWord(order.Compare(columns, int(row), columns, int(first)) != 0)) - 1
	}
	low, high := 1, 1
	for ; high < len(rows) && past(rows[high], rows[0]) < 0; high *= 2 {
		low = high + 1
	}
	ties, _ := slices.BinarySearchFunc(rows[low:min(high, len(rows))], rows[0], past)
	return low + ties
}

func (o *finalOver) emit(rows []int32, parts []frame.Part, out exec.Emitter) error {
	o.sorted.Gather(o.rows, rows)
	sound, err := evaluateOver(o.env, o.evaluator, &o.sorted, parts, 1)
	if err != nil {
		return err
	}
	kit.Widened(&o.wide, &o.sorted, o.evaluator.Results...)
	for chunk := range slices.Chunk(sound, vector.BatchRows) {
		o.result.Gather(&o.wide, chunk)
		if err := out.Emit(&o.result); err != nil {
			return err
		}
	}
	return nil
}

// evaluateOver returns the rows that did not fail. A failure is recorded with the given weight.
func evaluateOver(env *kit.Env, e *frame.Evaluator, rows *vector.Batch, parts []frame.Part, weight int64) ([]int32, error) {
	e.Evaluate(rows, parts)
	if len(e.Failures) == 0 {
		return vector.Identity(rows.Len), nil
	}
	for _, failure := range e.Failures {
		if err := failOver(env, failure, rows, weight); err != nil {
			return nil, err
		}
	}
	failed := func(row int32) bool { return e.Failed.Has(int(row)) }
	return slices.DeleteFunc(slices.Clone(vector.Identity(rows.Len)), failed), nil
}

func failOver(env *kit.Env, failure frame.Failure, rows *vector.Batch, weight int64) error {
	var cause vector.Batch
	cause.Gather(rows, []int32{failure.Row})
	cause.Weights = append(cause.Weights, weight)
	return env.Fail(failure.Err, &cause, 0)
}

func (*finalOver) CanDrain() bool { return true }

func (o *finalOver) Drain(write func(input int, b *vector.Batch) error) error {
	return kit.DrainRows(o.rows, write)
}
