// Package frame computes window functions over rows that are already in order.
//
// Many partitions are evaluated in one call. Each may be a part of a larger one, with a Summary in place of
// earlier rows; the caller must then know which results lack the rows around them. This package keeps no rows.
package frame

import (
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A Part is the rows from Start to before End, which are of one partition. It is not empty.
type Part struct {
	Start, End int32
	Omitted    Summary
}

// A Failure is a row for which some call has no result.
type Failure struct {
	Row int32
	Err error
}

// An Evaluator computes the calls of one plan.Over.
type Evaluator struct {
	// Results has a column for each call, and Failures each row at most once. They last until the next Evaluate,
	// and no longer than its rows.
	Results  []*vector.Vector
	Failures []Failure
	Failed   vector.Bitmap

	op      *plan.Over
	kinds   []vector.Kind
	peers   vector.Order
	sliders []*slider // for each call that is an aggregate

	rows  *vector.Batch
	parts []Part
	// groupOf numbers each row's group of peers. groupStarts has the first row of each, and then the number of rows.
	groupOf, groupStarts []int32
	runs                 [maxRuns]run
	sources              []int32
}

// NewEvaluator prepares for rows of the input kinds. The calls' results are of the other kinds.
func NewEvaluator(op *plan.Over, input, results []vector.Kind) (*Evaluator, error) {
	e := &Evaluator{
		Results: vector.NewBatch(results).Columns, op: op, kinds: input,
		peers: vector.NewOrder(op.Keys, input), sliders: make([]*slider, len(op.Calls)),
	}
	for i := range op.Calls {
		if call := &op.Calls[i]; call.Aggregate != nil {
			e.sliders[i] = newSlider(call)
		} else if functions[call.Name].compute == nil {
			return nil, fmt.Errorf("no window function is named %q", call.Name)
		}
	}
	return e, nil
}

// Evaluate computes every call for rows, which the parts cover in order.
func (e *Evaluator) Evaluate(rows *vector.Batch, parts []Part) {
	e.rows, e.parts = rows, parts
	e.Failures, e.Failed, e.groupStarts = e.Failures[:0], e.Failed[:0], e.groupStarts[:0]
	for i, out := range e.Results {
		if call := &e.op.Calls[i]; call.Aggregate != nil {
			e.sliders[i].evaluate(e, i, out)
		} else {
			functions[call.Name].compute(e, call, out)
		}
	}
}

func (e *Evaluator) fail(row int32, err error) {
	if !e.Failed.Has(int(row)) {
		e.Failed.Add(int(row))
		e.Failures = append(e.Failures, Failure{row, err})
	}
}

// findPeers fills groupOf and groupStarts, once.
func (e *Evaluator) findPeers() {
	if len(e.groupStarts) > 0 {
		return
	}
	e.groupOf = e.perRow(e.groupOf)
	for _, part := range e.parts {
		for row := part.Start; row < part.End; row++ {
			if row == part.Start || e.startsGroup(e.rows, int(row)) {
				e.groupStarts = append(e.groupStarts, row)
			}
			e.groupOf[row] = int32(len(e.groupStarts) - 1)
		}
	}
	e.groupStarts = append(e.groupStarts, int32(e.rows.Len))
}

func (e *Evaluator) startsGroup(rows *vector.Batch, row int) bool {
	return e.peers.Compare(rows.Columns, row-1, rows.Columns, row) != 0
}

// peersOf follows findPeers.
func (e *Evaluator) peersOf(row int32) (start, end int32) {
	return e.groupStarts[e.groupOf[row]], e.groupStarts[e.groupOf[row]+1]
}

// perRow returns scratch with an arbitrary number for each row.
func (e *Evaluator) perRow(scratch []int32) []int32 {
	return slices.Grow(scratch[:0], e.rows.Len)[:e.rows.Len]
}
