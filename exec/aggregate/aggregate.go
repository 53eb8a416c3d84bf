// Package aggregate holds the aggregate functions, each as state for many groups at once.
//
// An aggregation has two phases: each worker Adds its rows and Exports the states, and the owner of
// a group Combines them. An exported state may be a change, with counts below zero. No result
// depends on the order of rows or on how they were split, so sums are exact until they are read,
// and values that are equal but can be told apart (1.0 and 1.00: twins) have a fixed order.
//
// To add an aggregate, give it a line in functions.go.
package aggregate

import (
	"slices"

	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/vector"
)

// A Spec names one aggregate over typed arguments. It is plain data, and stored with a view's plan.
type Spec struct {
	Name     string
	Args     []vector.Kind `json:",omitempty"` // none for count(*)
	Distinct bool          `json:",omitempty"`
	// Retractable is set if weights may be negative. Without it min and max keep one value a group.
	Retractable bool `json:",omitempty"`
	// Order is the call's ORDER BY. Its columns are the arguments and then further ones, of the OrderKinds,
	// which Add takes after them. Ties break on the arguments. An aggregate that no order affects ignores both.
	Order      []vector.SortKey `json:",omitempty"`
	OrderKinds []vector.Kind    `json:",omitempty"`
	// Zone names the time zone in which the JSON aggregates write a timestamptz. Empty is UTC.
	Zone string `json:",omitempty"`
	// Go is set if a Go program has registered the aggregate.
	Go *udf.Function `json:",omitempty"`
}

// An Accumulator keeps one aggregate's state for groups numbered from zero.
//
// In every method, groups[i] goes with row i of the vectors, and a group may repeat.
// Arguments are borrowed. One goroutine makes every call.
type Accumulator interface {
	// Resize sets the number of groups. Added groups are empty; Resize(0) forgets everything.
	Resize(groups int)
	// Add takes in rows, each weights[i] times, or once if weights is empty. A weight may be zero.
	Add(groups []int32, args []*vector.Vector, weights []int64)
	// Export replaces the contents of state, a vector for each of the Spec's StateKinds, with the
	// groups' states. This form is exchanged between workers and stored in checkpoints.
	Export(groups []int32, state []*vector.Vector)
	// Combine takes in exported states, as if the rows behind them had been added.
	Combine(groups []int32, state []*vector.Vector)
	// Clear empties groups.
	Clear(groups []int32)
	// Result replaces the contents of out, a vector of the Spec's ResultKind, with the groups' values.
	Result(groups []int32, out *vector.Vector) error
}

// ResultKind is the kind of the aggregate's value.
func (s Spec) ResultKind() vector.Kind {
	f := s.function()
	switch {
	case f.Result == AnyKind, f.Result == AnyArray && f.Args[0] == AnyArray:
		return s.Args[len(s.Args)-1]
	case f.Result == AnyArray:
		return s.Args[len(s.Args)-1].Array()
	}
	return f.Result
}

// columns are the kinds of the vectors that the aggregate reads.
func (s Spec) columns() []vector.Kind {
	if s.function().takesNulls {
		return slices.Concat(s.Args, s.OrderKinds)
	}
	return s.Args
}

// StateKinds are the kinds of the vectors that Export fills and Combine reads.
func (s Spec) StateKinds() []vector.Kind { return s.build().stateKinds() }

// New returns an accumulator with no groups.
func (s Spec) New() Accumulator {
	if s.function().takesNulls {
		return s.build()
	}
	return &nullSkipper{Accumulator: s.build(), arity: len(s.Args)}
}

// OverNoRows returns, as one row, the aggregate's value for an empty group.
func OverNoRows(s Spec) (*vector.Vector, error) {
	empty, value := s.New(), vector.New(s.ResultKind())
	empty.Resize(1)
	return value, empty.Result([]int32{0}, value)
}

func (s Spec) build() accumulator {
	if f := s.function(); !s.Distinct || f.ignoresRepeats {
		return f.build(s)
	}
	return newDistinct(s)
}

// A nullSkipper gives a weight of zero to each row with a NULL argument, so no other loop looks for them.
// It drops the columns that follow the arguments.
type nullSkipper struct {
	Accumulator
	arity   int
	weights []int64
}

func (s *nullSkipper) Add(groups []int32, args []*vector.Vector, weights []int64) {
	args = args[:s.arity]
	for _, arg := range args {
		if !arg.Nulls.Any() {
			continue
		}
		s.weights = append(s.weights[:0], weights...)
		for len(s.weights) < len(groups) {
			s.weights = append(s.weights, 1)
		}
		weights = s.weights
		for row := range arg.Nulls.All() {
			if row < len(weights) {
				weights[row] = 0
			}
		}
	}
	s.Accumulator.Add(groups, args, weights)
}
