package plan

import (
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

var ops = []Op{
	&Endless{}, &ClearLate{}, &During{}, &Hold{}, &Deadline{}, &Additions{},
	&Scan{}, &Values{}, &Project{}, &Filter{}, &Union{}, &MarkLate{}, &Series{}, &Unnest{}, &Limit{}, &Sort{}, &Sink{},
	&Partial{}, &Aggregate{}, &AssignHop{}, &AssignSession{}, &HopAggregate{}, &SessionAggregate{},
	&AssignCalendar{}, &CountWindow{}, &Net{}, &Label{},
	&Join{}, &TopN{}, &Over{}, &Recursion{}, &Feed{},
	&EachWindow{}, &IntervalJoin{}, &AsofJoin{}, &LookupJoin{},
	&OnTime{}, &TimedOver{}, &Match{},
}

type isOp struct{}

func (isOp) op() {}

// None stands for no column, and for no limit.
const None = -1

// Scan reads some columns of a relation.
type Scan struct {
	isOp
	Relation uint64
	// File is set if the relation is not in the catalog.
	File    *File `json:",omitempty"`
	Columns []int
	// Width, unless zero, is how many columns a connector's relation had. Those added since are not decoded.
	Width int `json:",omitempty"`
	Stamps
	// First has its changes of each epoch pass through the graph before those of other scans.
	First bool `json:",omitempty"`
	// Lookup lets a snapshot leave out rows that a later Filter would drop.
	Lookup *Lookup `json:"-"`
}

// A File is a path that a query names in place of a relation, with what was inferred of it then.
type File struct {
	Columns []vector.Column
	Options map[string]string // the file connector's
	Zone    string
}

// A Lookup is ranges of an index, which may overlap.
type Lookup struct {
	Index  string
	Key    []int // the relation's columns, in the order of the index
	Ranges []Range
}

// A Range has its ends. Each is one value for each of some leading columns of the key.
type Range struct{ Low, High []*vector.Vector }

// Values gives constant rows, once.
type Values struct {
	isOp
	Rows *vector.Batch
}

// Project computes each output column from the input's.
type Project struct {
	isOp
	Exprs []*expr.Expr
}

// Filter passes the rows for which Condition is true, and of them the given columns.
type Filter struct {
	isOp
	Condition *expr.Expr
	Columns   []int
}

// Union passes the rows of all its inputs.
type Union struct{ isOp }

// MarkLate adds a column that says whether the row was late by its Time.
type MarkLate struct {
	isOp
	Time int
}

// Series repeats each row for every value from its column Start to Stop by Step, which it adds.
// With Ordinality it also adds the value's place in the series, from 1.
type Series struct {
	isOp
	Start, Stop, Step int
	Ordinality        bool `json:",omitempty"`
}

// Unnest repeats each row for every place in the longest of its Arrays, and adds the element that each has
// there, or NULL. With Ordinality it also adds the place, from 1.
type Unnest struct {
	isOp
	Arrays     []int
	Ordinality bool `json:",omitempty"`
}

// Limit skips Offset rows and passes the next Count, in the order in which they arrive.
type Limit struct {
	isOp
	Offset, Count int64
}

// Sort orders rows that are never retracted and passes the first Count, when its input ends.
// With Stepwise it orders the rows of each step by themselves instead, and keeps nothing.
type Sort struct {
	isOp
	Keys     []vector.SortKey
	Count    int64
	Stepwise bool `json:",omitempty"`
}

// Sink hands rows to a connector.
type Sink struct{ isOp }

// A Call is an aggregate of input columns, over the rows for which the column Filter, if any, is true.
type Call struct {
	aggregate.Spec
	Columns []int `json:",omitempty"`
	Filter  int
}

// Partial reduces one worker's rows to a row for each group: the keys, then the state of each call.
// A group may get several rows, even in one batch. It keeps nothing from step to step.
type Partial struct {
	isOp
	Keys  []int
	Calls []Call
}

// Groups describes the output of a Partial to the operator that finishes its work.
type Groups struct {
	Keys       int // how many, not counting those that a window adds
	Aggregates []aggregate.Spec
}

// Aggregate gives the keys and results of each group when its input ends. With no keys there is always one.
//
// If Updating, it gives the changes to them at the end of each epoch. Its first aggregate, which must be
// count(*), is then left out of the results, and a group is kept while that is not zero.
type Aggregate struct {
	isOp
	Groups
	Updating bool `json:",omitempty"`
	// Resets has it lose all its rows when the graph's Reset fires.
	Resets bool `json:",omitempty"`
	// Forgets has a group lose its rows when the clock reaches its second aggregate, which is also left out.
	Forgets bool `json:",omitempty"`
	// Expiry makes the groups of an Updating one windows. The second aggregate, also left out, is then the earliest time.
	Expiry *Expiry `json:",omitempty"`
	// Stepwise says that all of a group's rows come in one step, so it is given and freed at once.
	Stepwise bool `json:",omitempty"`
}

// A Revision shows a window while rows can still change it: before its close if Early, and for Lateness after.
type Revision struct {
	Early    bool  `json:",omitempty"`
	Lateness int64 `json:",omitempty"`
}

// An Expiry says that a group's window ends ToEnd after its key numbered Key.
type Expiry struct {
	Revision
	Key   int
	ToEnd int64
}

// Net sums each epoch's changes, and gives the retractions and then the additions, each in the order of Keys.
type Net struct {
	isOp
	Keys []vector.SortKey
}

// Label gives each change as rows with no weights, and adds a column that says "+" or "-".
type Label struct{ isOp }

// Timing says how a window operator finds a row's time. A row whose time is NULL is dropped.
type Timing struct {
	Time int
	// Watermarked applies the lateness rule.
	Watermarked bool `json:",omitempty"`
	// Lateness is taken off the watermark that a row met.
	Lateness int64 `json:",omitempty"`
}

// AssignCalendar repeats a row for each of its windows, and adds that one's start, end and time.
type AssignCalendar struct {
	isOp
	Timing
	window.Calendar
}

// CountWindow numbers the rows that agree in their first Partition columns as they arrive. Whenever a window of
// Size rows is full, it gives those with the window's number. One starts every Slide rows.
type CountWindow struct {
	isOp
	Partition   int
	Size, Slide int64
}

// AssignHop adds the first and last window end of the pane that holds a row's time plus Shift.
// With Expand it repeats the row for each window instead, and adds its start, end and time.
type AssignHop struct {
	isOp
	Timing
	window.Hop
	Shift  int64 `json:",omitempty"`
	Expand bool  `json:",omitempty"`
}

// AssignSession adds the end of the fragment that holds a row's time.
type AssignSession struct {
	isOp
	Timing
	window.Session
}

// HopAggregate takes partial groups whose last two keys are a pane, and whose first aggregate is the earliest
// time. As each window closes it gives the keys, the window's start, end and time, and the other results.
type HopAggregate struct {
	isOp
	Groups
	window.Hop
}

// SessionAggregate takes partial groups whose last key is a fragment, and whose first two aggregates are the
// earliest and latest time. Its output is like a HopAggregate's. If the third aggregate keeps rows, it gives
// each of those in place of results.
type SessionAggregate struct {
	isOp
	Groups
	window.Session
	Revision
}
