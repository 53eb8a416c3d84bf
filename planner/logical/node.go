// Package logical is a query as a tree of relational operators.
//
// Columns are numbers, not positions, so operators can be moved without renumbering: the Index of a column
// expression is a Column. A node passes on its input's columns unless it says otherwise. One number may be
// used on both sides of a Union or a Ref, which hide what is below them.
package logical

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A Node is an operator and its inputs. It has one parent, and rules change it in place.
type Node struct {
	Op     Op
	Inputs []*Node

	// WindowBounds, if set, has a column of each input. The node then takes each of their windows whole, when it closes.
	WindowBounds []Column

	Traits Traits // set by Analyze
	Needed Set    // the outputs that something reads; set by pruning

	estimate float64
}

// New returns a node.
func New(op Op, inputs ...*Node) *Node { return &Node{Op: op, Inputs: inputs} }

// An Op is one of the pointer types in this package.
type Op any

// Scan reads a stored relation.
type Scan struct {
	Object    *catalog.Object
	Indexes   []*catalog.Object
	Rows      float64 // about how many it has
	Columns   []Column
	Positions []int // of each column in the relation
	Late      Column
	// Proctime and Arrival, if set, are added: when a stream's row came, and its place among the others.
	Proctime, Arrival Column
	// ByClock ties Proctime to the watermark, in place of the event time.
	ByClock bool
	First   bool // it is the table of a lookup join
}

// Values is constant rows.
type Values struct {
	Columns []Column
	Rows    *vector.Batch
	// Pending says that Rows may be filled after planning, so the plan must keep that very batch.
	Pending bool
}

// Map adds columns that are computed from its input's.
type Map struct {
	Columns []Column
	Exprs   []*expr.Expr
}

// Filter keeps the rows that meet every condition. They are tested in order.
type Filter struct{ Conditions []*expr.Expr }

// During keeps each row while the clock meets every bound. The Column of a plan.Bound is a Column here.
type During struct{ Bounds []plan.Bound }

// Join is never a right join. A semi or anti join has only its left input's columns.
type Join struct {
	Kind       plan.JoinKind
	Conditions []*expr.Expr
	Pos        sqlerr.Pos // of an ASOF or lookup join

	// Within, if set, bounds Times, which are a left and a right event time, and so makes the join follow the watermark.
	Within *Bounds
	// Asof, if set, is the operator that compares Times. Of the right rows that match, only the nearest counts.
	Asof  string
	Times [2]Column
	// Lookup pairs each left row with the right rows that there are when it comes.
	Lookup bool
}

// IsOneWay reports whether the join's sides may not change places, even if it is an inner one.
func (op *Join) IsOneWay() bool { return op.Lookup || op.Asof != "" }

// Aggregate gives only its keys and calls.
type Aggregate struct {
	Keys  []Column
	Calls []Call
	// Resets says that the query's RESET empties it.
	Resets bool
	// Window, if set, is below it and has been sliced: it adds the window's columns, and closes its groups.
	Window *Window
	// Expiry, if set, makes its groups windows that are revised. Its Key is a Column.
	Expiry *plan.Expiry
	// Earliest goes with Expiry, as in a Window.
	Earliest Column
	// Stepwise says that all of a group's rows come in one step.
	Stepwise bool
}

// CountWindow repeats each row for the full windows of Size rows that it is in, and adds their ID.
type CountWindow struct {
	Partition   []Column
	Size, Slide int64
	ID          Column
	Pos         sqlerr.Pos
}

// A Call computes the column Result.
type Call struct {
	Result Column
	Spec   aggregate.Spec
	Args   []Column
	Filter Column
}

// CountsDistinct reports whether it is count(DISTINCT) of one column.
func (c Call) CountsDistinct() bool {
	return c.Spec.Name == "count" && c.Spec.Distinct && len(c.Args) == 1
}

// Window adds the bounds of the windows that each row is in. It has one of Hop, Calendar and Session.
type Window struct {
	Hop       *window.Hop
	Calendar  *window.Calendar
	Session   *window.Session
	Time      Column
	Partition []Column
	// Bounds are window_start, window_end and window_time.
	Bounds [3]Column

	// Revision, for a session, shows it while rows can still change it.
	Revision plan.Revision

	// Slice, if set, is added in place of Bounds: the row's pane or fragment, for an Aggregate to group by.
	Slice []Column
	// Shift is added to Time, and Earliest is the time by which FLUSH STREAM judges the row.
	Shift    int64
	Earliest Column
	// Inherited says that Time is a bound of an earlier window, with which this one ends.
	Inherited bool
}

// Union gives, as Columns, the Sources of each input. With one input it renames and hides columns.
type Union struct {
	Columns []Column
	Sources [][]Column
}

// TopN keeps Count rows of each partition, after the first Offset. Count may be plan.None.
type TopN struct {
	Partition []Column
	Order     []vector.SortKey
	// Ties settles what Order does not, unless WithTies, or the rows have an order of their own and Order is empty.
	Ties          []Column
	Offset, Count int64
	WithTies      bool
	// Stepwise takes the rows as they come, in the order of Ties within each step.
	Stepwise bool
	// Number, if set, is added: each row's place in its partition.
	Number Column
	// Timed says that it does the work of an event-time Over, and so leaves late rows out.
	Timed bool
}

// Over adds a column for each window function. The columns in a plan.OverCall are Columns here.
type Over struct {
	Partition []Column
	Order     []vector.SortKey
	Calls     []plan.OverCall
	Results   []Column
	// Best, if set, is the greatest value of its one row_number or rank that a filter above it passes.
	Best *int64
	// Timed says that it is ordered first by an event time, and Final that it then gives each row once.
	Timed, Final bool
}

// Expand repeats each row for the values of a series, whose Args are start, stop and step, or for the elements
// of the arrays Args. It adds a value for the series or for each array.
type Expand struct {
	Series  bool
	Args    []Column
	Values  []Column
	Ordinal Column
}

// A Shared is a sub-plan that is computed once, however many Refs read it.
type Shared struct {
	Node *Node
	Refs int // set by CountRefs
}

// Ref gives, as Columns, the Sources of a Shared.
type Ref struct {
	Shared           *Shared
	Columns, Sources []Column
}

// Recursion is a Union of a seed and of a step that reads, through Working, the rows of the round before.
type Recursion struct {
	Union
	Distinct bool
	Pos      sqlerr.Pos
}

// Working gives the last round of a Recursion.
type Working struct {
	Of      *Recursion
	Columns []Column
}
