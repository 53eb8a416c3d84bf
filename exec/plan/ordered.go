package plan

import (
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/match"
	"github.com/streamsql/streamsql/vector"
)

// OnTime passes the rows that have a time and, if Watermarked, are not late.
type OnTime struct {
	isOp
	Timing
}

// TimeOrder describes rows that are never retracted, late or without a time. They are partitioned by their first
// Partition columns, and ordered by Keys, the first of which is that time, ascending, and then by all their columns.
type TimeOrder struct {
	Partition int
	Keys      []vector.SortKey
	// Delay is how far a row's time may be behind the watermark, as a window's start is.
	Delay int64 `json:",omitempty"`
}

// TimedOver is an Over that the watermark frees, with no call that needs all later rows. If Final, it gives each row
// once, when its results can no longer change. Otherwise it gives it at once, and revises it.
type TimedOver struct {
	isOp
	TimeOrder
	Calls []OverCall
	Final bool `json:",omitempty"`
}

// Match gives the partition's columns and the Measures of each match of a pattern, once it is certain.
type Match struct {
	isOp
	Mode Mode
	TimeOrder
	match.Rules
	// Conditions has an entry for each variable, with one expression or, if every row meets it, none.
	Conditions []Formula
	Measures   Formula
}

// A Formula is expressions over a match. Their columns are the Reads.
type Formula struct {
	Reads []MatchRead  `json:",omitempty"`
	Exprs []*expr.Expr `json:",omitempty"`
}

// A MatchRead takes a value from the rows of a Variable, which may be match.Any. Args are over the input's columns.
//
// An Aggregate takes them all and, if it has one more column than Args, each row's place among them.
// Otherwise the value is that of the one argument at a row, or NULL if there is none: counting from the variable's
// last row or its First, the one after Offset others, and from there Back rows earlier in the partition.
type MatchRead struct {
	Variable     int
	Args         []*expr.Expr    `json:",omitempty"`
	Aggregate    *aggregate.Spec `json:",omitempty"`
	First        bool            `json:",omitempty"`
	Offset, Back int             `json:",omitempty"`
}

// IsLocal reports whether the read depends only on where the match ends.
func (r MatchRead) IsLocal() bool {
	return r.Variable == match.Any && r.Aggregate == nil && !r.First && r.Offset == 0
}

// Lookback returns how many rows before a match's first the conditions and measures may read.
func (m *Match) Lookback() (rows int) {
	for tested, f := range append([]Formula{m.Measures}, m.Conditions...) {
		for _, r := range f.Reads {
			if r.IsLocal() && tested > 0 {
				r.Variable = tested - 1
			}
			if r.Variable != match.Any {
				r.Back -= m.Pattern.Earliest(r.Variable)
			}
			rows = max(rows, r.Back)
		}
	}
	return rows
}
