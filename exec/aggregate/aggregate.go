// Package aggregate holds the aggregate functions, each as state for many groups at once.
package aggregate

import "github.com/streamsql/streamsql/vector"

// A Spec names one aggregate over typed arguments. It is plain data, and stored with a view's plan.
type Spec struct {
	Name     string
	Args     []vector.Kind `json:",omitempty"` // none for count(*)
	Distinct bool          `json:",omitempty"`
	// Retractable is set if weights may be negative. Without it min and max keep one value a group.
	Retractable bool `json:",omitempty"`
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
	// Result replaces the contents of out with the groups' values.
	Result(groups []int32, out *vector.Vector) error
}
