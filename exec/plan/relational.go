package plan

import (
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
)

// A Mode says what an operator's inputs do, and so what it must keep.
type Mode string

// The modes.
const (
	// Once is a snapshot's: the inputs end, nothing has weights, and no state is saved.
	Once Mode = ""
	// Appending inputs go on from epoch to epoch and retract nothing, though the output may.
	Appending Mode = "appending"
	// Retracting inputs go on and may have any weights.
	Retracting Mode = "retracting"
)

// A JoinKind says which rows a join gives.
type JoinKind string

// The kinds of join. Semi and Anti give each left row that has a match, or has none.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	Semi  JoinKind = "semi"
	Anti  JoinKind = "anti"
)

// Join pairs the rows of two inputs whose leading columns, the keys, are equal. There may be no keys.
// In a snapshot the right input should be the smaller, and come first in the graph.
type Join struct {
	isOp
	Kind JoinKind
	Mode Mode
	// NullsMatch has an entry for each key, and says whether NULL equals NULL in it.
	NullsMatch []bool
	// Condition, if any, must also hold. It and Columns, the output, refer to the left columns and then the right.
	Condition *expr.Expr `json:",omitempty"`
	Columns   []int
}

// TopN gives, of each group of rows that agree in their first Partition columns, Count rows after the first Offset.
// Rows that tie in Keys are ordered by all their columns. With WithTies, those that tie with the last are given too.
// Count may be None. The output is in no order.
type TopN struct {
	isOp
	Mode          Mode
	Partition     int
	Keys          []vector.SortKey
	Offset, Count int64
	WithTies      bool `json:",omitempty"`
	// Numbered adds each row's place in its group, from 1 and counting the Offset, as an Int8.
	Numbered bool `json:",omitempty"`
}

// Over adds a column for each window function. Rows are partitioned by their first Partition columns and ordered by
// Keys, which decide who are peers, and then by all their columns.
type Over struct {
	isOp
	Mode      Mode
	Partition int
	Keys      []vector.SortKey
	Calls     []OverCall
}

// An OverCall is a ranking or offset function, by its name in SQL, or else an Aggregate.
//
// Columns are its arguments, as written. Counts and offsets (ntile, lag, lead, nth_value) are Int4.
type OverCall struct {
	Name      string          `json:",omitempty"`
	Aggregate *aggregate.Spec `json:",omitempty"`
	Columns   []int           `json:",omitempty"`
	Filter    int
	Frame     Frame
	// Count is the second argument of lag, lead or nth_value, if that is a constant.
	Count *int64 `json:",omitempty"`
}

// A Frame is the rows around the current one that an OverCall sees.
type Frame struct {
	Unit       string // "rows", "range" or "groups"
	Start, End FrameBound
	Exclude    string `json:",omitempty"` // "current row", "group" or "ties"
	// Key, if a "range" has an offset, is a column in the order of the one sort key, and of the kind of the bounds.
	Key int `json:",omitempty"`
}

// A FrameBound with Side zero is the current row.
type FrameBound struct {
	Side      int  // -1 for PRECEDING, 1 for FOLLOWING
	Unbounded bool `json:",omitempty"`
	// Offset counts "rows" or "groups". For a "range", the column Value has each row's Key with the offset applied.
	Offset int64 `json:",omitempty"`
	Value  int   `json:",omitempty"`
	// Longest is, for a "range" of timestamps, the most microseconds that the offset may be, up to window.MaxLength.
	Longest int64 `json:",omitempty"`
}

// Recursion gives the rows of its first input, then what Step makes of those, and so on until it makes none.
// It is only for snapshots, and all its inputs are gathered.
type Recursion struct {
	isOp
	Step *Graph
	// Distinct drops rows that have been given before.
	Distinct bool
	// Linear says that Step turns each working row into rows by itself, so one dataflow serves every round.
	Linear bool
}

// Feed is an input of a Recursion's Step: the last round's rows if Input is zero, or else all of that input.
type Feed struct {
	isOp
	Input int
}
