// Package kit is what the families of operators share: the environment of a dataflow, errors as rows, and a few containers.
//
// It has no operator of its own. Only Env and Failures are safe for several workers at once.
package kit

import (
	"sync/atomic"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector/datetime"
)

// An Env is what all the operators of a dataflow share.
type Env struct {
	Graph *plan.Graph
	Zone  *datetime.Zone
	// Failures, if set, takes the errors that rows cause, and the dataflow goes on without those rows.
	Failures *Failures
	// Durable says that state will be saved, so operators must track what changes.
	Durable bool
	// Space, if set, takes the rows that do not fit in memory. Wake is called if some must go while the dataflow is idle.
	Space *spill.Space
	Wake  func()
	// OpenSink connects one worker to the plan's sink.
	OpenSink func() (exec.SinkWriter, error)

	// Clock is the epoch's, and Cue what the step is for. They are set between steps, which rouse those that heed them.
	Clock int64
	Cue   Cue
	// Stirred is set when rows reach a Hold, or an Aggregate that resets.
	Stirred atomic.Bool

	// Muted has a Sink or Label drop its rows. It is set between steps.
	Muted bool

	// LateRows counts the rows that were left out for being late.
	LateRows atomic.Int64
}

// A Cue marks a step with no rows, in which a trigger fires.
type Cue uint8

// The cues.
const (
	NoCue Cue = iota
	Release
	Reset
)
