// Package match finds row patterns in a sequence that arrives in pieces.
//
// A pattern compiles to an NFA whose branches are in the SQL standard's order of preference. From each starting
// row the matcher walks it depth first, and stops to wait when it needs a row that has not come. So the first
// match that it reaches is the preferred one, whatever follows. It remembers the branches that failed, and tries
// none twice at one row unless a condition could tell the two apart.
//
// The package knows rows only by their position, their time and the variables whose conditions they meet.
package match

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// The limits, past which the error is 54000.
const (
	MaxVariables = 64
	// MaxSize bounds a pattern's parts, with each counted quantifier written out.
	MaxSize = 5_000
	// MaxRows bounds the rows in the unfinished matches of one sequence.
	MaxRows = 4_000_000
	// MaxDeadEnds bounds the failed branches of one match that conditions can tell apart, beyond one for each branch and row.
	MaxDeadEnds = 500_000
)

// A Kind is the sort of node that a Pattern is.
type Kind string

// The kinds.
const (
	One      Kind = "one"      // a row that meets the Variable's condition
	Sequence Kind = "sequence" // each of the Parts
	Choice   Kind = "choice"   // any of the Parts, the first for preference
	Repeat   Kind = "repeat"   // the one part, from Min to Max times; beyond Min, a turn that takes no row is the last
)

// Unbounded is the Max of a Repeat that has none.
const Unbounded = -1

// A Pattern is plain data. Variables are numbered from zero.
type Pattern struct {
	Kind      Kind
	Variable  int        `json:",omitempty"`
	Parts     []*Pattern `json:",omitempty"`
	Min, Max  int        `json:",omitempty"`
	Reluctant bool       `json:",omitempty"`
}

const never = math.MaxInt32

// shortest returns the fewest rows that match.
func (p *Pattern) shortest() (rows int) {
	switch p.Kind {
	case One:
		return 1
	case Repeat:
		return min(p.Min*p.Parts[0].shortest(), never)
	case Choice:
		rows = never
		for _, part := range p.Parts {
			rows = min(rows, part.shortest())
		}
	case Sequence:
		for _, part := range p.Parts {
			rows = min(rows+part.shortest(), never)
		}
	}
	return rows
}

// Earliest returns a number of rows that any match has before its first row of a variable.
func (p *Pattern) Earliest(variable int) int {
	if p.Kind == One && p.Variable == variable {
		return 0
	}
	earliest, before := never, 0
	for _, part := range p.Parts {
		if earliest = min(earliest, before+part.Earliest(variable)); p.Kind == Sequence {
			before += part.shortest()
		}
	}
	return earliest
}

// Check refuses a pattern that is too large to compile.
func (p *Pattern) Check() error {
	if p.size() > MaxSize {
		return sqlerr.New(pgerrcode.ProgramLimitExceeded, "a pattern may have at most %d parts, with its quantifiers written out", MaxSize)
	}
	return nil
}

func (p *Pattern) size() (size int) {
	for _, part := range p.Parts {
		size += part.size()
	}
	if p.Kind == Repeat {
		size *= min(max(p.Min+1, p.Max), MaxSize)
	}
	return min(size, MaxSize) + 1
}
