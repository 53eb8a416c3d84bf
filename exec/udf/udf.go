// Package udf describes the functions and aggregates that a Go program gives its engine.
//
// Definitions and plans store a Function's Signature, and never its Code. Link restores that when they are loaded.
package udf

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// A Function is a scalar function or an aggregate.
type Function struct {
	Signature
	Code `json:"-"`
}

// A Signature is all that plans and saved state depend on.
type Signature struct {
	Name      string
	Params    []vector.Kind `json:",omitempty"`
	Result    vector.Kind
	Aggregate bool `json:",omitempty"`
	// State has the kinds that the States of an aggregate export, if it has those.
	State []vector.Kind `json:",omitempty"`
}

// Code has one of its fields set. Each may be called by many goroutines at once.
type Code struct {
	Scalar *kernel.Function
	// Finish appends to out an aggregate of some rows. There is at least one, and none has a NULL or a weight.
	Finish func(out *vector.Vector, rows *vector.Batch) error
	// NewStates is for an aggregate that keeps no rows.
	NewStates func() States
}

// States is as an aggregate.Accumulator, but for Result. A method that cannot return its error panics with it.
type States interface {
	Resize(groups int)
	// Add is given a weight of zero for each row that has a NULL.
	Add(groups []int32, args []*vector.Vector, weights []int64)
	Export(groups []int32, state []*vector.Vector)
	Combine(groups []int32, state []*vector.Vector)
	Clear(groups []int32)
	// Result appends the value of a group that has rows.
	Result(group int32, out *vector.Vector) error
}

// PlanName is the function's name in a plan, where no built-in one can be taken for it.
func (s Signature) PlanName() string { return "go." + s.Name }

// String spells the whole signature for a message.
func (s Signature) String() string {
	noun := "function"
	if s.Aggregate {
		noun = "aggregate"
	}
	text := fmt.Sprintf("%s %s(%s) returning %s", noun, s.Name, list(s.Params), s.Result)
	if s.State != nil {
		text += fmt.Sprintf(" with the state (%s)", list(s.State))
	}
	return text
}

func list(kinds []vector.Kind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.String()
	}
	return strings.Join(names, ", ")
}
