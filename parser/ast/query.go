package ast

// A Query is a complete SELECT, VALUES or set operation. TABLE t is lowered to SELECT * FROM t.
type Query struct {
	At
	With          With
	Body          Body
	OrderBy       []Order
	Limit, Offset Expr
	WithTies      bool
}

// With is a WITH clause.
type With struct {
	Recursive bool
	CTEs      []CTE
}

// A CTE is one member of a WITH clause.
type CTE struct {
	Name    Ident
	Columns []string
	Query   *Query
}

// An Order is one sort key. NullsFirst is settled whether or not it was written.
type Order struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// A Body is a *Select, *Values or *SetOperation.
type Body interface{ body() }

// A Select is a select list and the clauses up to HAVING.
type Select struct {
	Distinct   bool
	DistinctOn []Expr
	Targets    []Target
	From       FromItem // nil if there is none; a list is lowered to inner Joins with no condition
	Where      Expr
	GroupBy    []Expr
	Having     Expr
}

// A Target is one item of a select list.
type Target struct {
	Expr  Expr
	Alias string
}

// Values is a list of rows.
type Values struct{ Rows [][]Expr }

// A SetOperation is Left Op [ALL] Right.
type SetOperation struct {
	Op          string // "UNION", "INTERSECT" or "EXCEPT"
	Left, Right *Query
	All         bool
}

func (*Select) body()       {}
func (*Values) body()       {}
func (*SetOperation) body() {}

// A FromItem is a *TableRef, *Subquery, *TableFunction, *Window, *Match or *Join.
type FromItem interface{ fromItem() }

// An Alias renames a FromItem and, optionally, its first columns.
type Alias struct {
	Name    string
	Columns []string
}

// A TableRef reads a relation or a CTE.
type TableRef struct {
	Name    Name
	Alias   Alias
	Current bool // FOR SYSTEM_TIME AS OF proctime()
}

// A Subquery is a query in FROM.
type Subquery struct {
	Query   *Query
	Alias   Alias
	Lateral bool
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind string

// The kinds of join. A cross join is an inner one with no condition.
const (
	InnerJoin JoinKind = "inner"
	LeftJoin  JoinKind = "left"
	RightJoin JoinKind = "right"
	FullJoin  JoinKind = "full"
)

// A Join pairs the rows of two items.
type Join struct {
	Kind        JoinKind
	Left, Right FromItem
	On          Expr
	Using       []Ident
	Natural     bool
	Asof        bool
	Alias       Alias
}

// A TableFunction is a function in FROM, such as generate_series.
type TableFunction struct {
	Call       *Call
	Others     []*Call // the rest of ROWS FROM (...)
	Alias      Alias
	Ordinality bool
	// Types, for a function that returns records, are those of the alias's columns.
	Types []TypeName
}

// A Window is a window function in FROM, with or without TABLE(...) and DESCRIPTOR(...).
// The GROUP BY spelling is not lowered to this: there it is an ordinary Call.
type Window struct {
	At
	Function    string   // "tumble", "hop", "cumulate", "session" or "count_window"
	Input       FromItem // a *TableRef or *Subquery
	PartitionBy []*ColumnRef
	Time        Expr   // a *ColumnRef or proctime(); nil for count_window
	Args        []Expr // those after the time column, uncounted
	Alias       Alias
}

func (*TableRef) fromItem()      {}
func (*Subquery) fromItem()      {}
func (*TableFunction) fromItem() {}
func (*Window) fromItem()        {}
func (*Join) fromItem()          {}

// EmitMode says when a continuous query's rows appear.
type EmitMode uint8

// The modes.
const (
	NoEmit            EmitMode = iota
	EmitOnWindowClose          // also spelled EMIT FINAL
	EmitChanges
	EmitEvery
	EmitOnSignal
)

// Emit is the clause that ends a continuous query.
type Emit struct {
	At
	Mode     EmitMode
	Lateness Expr // of ALLOWED LATENESS
	// Trigger is set for EmitEvery and EmitOnSignal, and Reset by RESET.
	Trigger, Reset *Trigger
	Text           string // the clause as written
}

// A Trigger is EVERY an interval or, if that is nil, ON a signal.
type Trigger struct {
	Every  Expr
	Signal Name
}
