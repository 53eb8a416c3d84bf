// Package ast is the syntax tree that every grammar lowers to.
//
// Names are as the catalog holds them: folded to lower case unless they were quoted.
// A tree is immutable once built, so a prepared statement can be planned many times.
package ast

import "github.com/streamsql/streamsql/sqlerr"

// At is embedded in a node to give its place in the text.
type At struct{ Pos sqlerr.Pos }

// Position is where an error about the node points.
func (a At) Position() sqlerr.Pos { return a.Pos }

// An Ident is one name.
type Ident struct {
	At
	Name string
}

// A Name refers to a relation. Schema is empty if none was written.
type Name struct {
	At
	Schema, Name string
}

// FileSchema is the Schema of a file's path, where that is written in place of a relation's name. No schema can be called so.
const FileSchema = "\x00file"

// A TypeName is a type as written, by its name in pg_type ("int4" for INTEGER).
type TypeName struct {
	At
	Schema    string // empty if none was written, or pg_catalog
	Name      string
	Modifiers []int // for an interval, only the precision
	// FirstField and LastField are an interval's qualifier: "day" and "second" for DAY TO SECOND,
	// and both "minute" for MINUTE.
	FirstField, LastField string
	Array                 bool
}

// An Expr is a scalar expression.
//
// Shorthand is lowered to these few nodes. Operators, LIKE ("~~") and functions with a syntax of their
// own (EXTRACT, SUBSTRING, TRIM, AT TIME ZONE) are Calls, under the names that PostgreSQL gives them.
type Expr interface{ Position() sqlerr.Pos }

// LiteralKind says how a literal was written.
type LiteralKind uint8

// The kinds of literal.
const (
	Null LiteralKind = iota
	Boolean
	Number
	String
	// Bytes is a String of MySQL's that a bytea column takes as it is, with no escapes. It need not be valid text.
	Bytes
)

// A Literal is a constant. Text is "true" or "false", a number with its sign, or a string's contents.
type Literal struct {
	At
	Kind LiteralKind
	Text string
}

// A ColumnRef is [[schema.]table.]name.
type ColumnRef struct {
	At
	Schema, Table, Name string
}

// A Star is * or [schema.]table.*: columns in a select list or a Row, and elsewhere a whole row.
type Star struct {
	At
	Schema, Table string
}

// A Param is $Number.
type Param struct {
	At
	Number int
}

// A Default is the keyword DEFAULT in a row of an INSERT.
type Default struct{ At }

// A Call applies a function, an aggregate or an operator. A prefix operator has one argument.
// COALESCE, NULLIF, GREATEST and LEAST are calls, as are CURRENT_DATE and its like, all in lower case.
type Call struct {
	At
	Schema   string // empty if none was written, or pg_catalog
	Name     string
	Args     []Expr
	Operator bool
	Star     bool // count(*)
	Distinct bool
	Filter   Expr
	// ArgNames, if any argument is named (days => 1), has an entry for each; it is empty for the others.
	ArgNames []string
	// OrderBy is an aggregate's own order or, with WithinGroup, that of WITHIN GROUP.
	OrderBy     []Order
	WithinGroup bool
	Over        *Over
}

// A Variadic is the last argument of a Call, when that is an array whose elements are to be the arguments.
type Variadic struct {
	At
	Array Expr
}

// An Over is the window of a window function, with any named window already merged in.
type Over struct {
	At
	PartitionBy []Expr
	OrderBy     []Order
	Frame       Frame
}

// A Frame is settled whether or not it was written.
type Frame struct {
	Unit       string // "rows", "range" or "groups"
	Start, End FrameBound
	Exclude    string // "", "current row", "group" or "ties"
}

// A FrameBound is one end of a Frame.
type FrameBound struct {
	Side   int  // -1 for PRECEDING, 0 for CURRENT ROW, 1 for FOLLOWING
	Offset Expr // nil for UNBOUNDED and CURRENT ROW
}

// A Cast is CAST(Arg AS Type), Arg::Type or Type 'text'.
type Cast struct {
	At
	Arg  Expr
	Type TypeName
}

// LogicOp is a Boolean connective.
type LogicOp uint8

// The connectives.
const (
	And LogicOp = iota
	Or
	Not
)

// A Logic is AND or OR over two or more arguments, or NOT over one.
// Every negated form (NOT IN, IS NOT NULL, NOT BETWEEN) is Not over the plain one.
type Logic struct {
	At
	Op   LogicOp
	Args []Expr
}

// An Is tests Arg: IS NULL, IS TRUE, IS FALSE, IS UNKNOWN or IS JSON.
type Is struct {
	At
	Arg  Expr
	What string // "null", "true", "false", "unknown", or "json " and then "any", "object", "array" or "scalar"
	// AnyField makes a row null if one of its fields is, and not only if all are. IS NOT NULL is Not over that.
	AnyField bool
}

// A DistinctFrom is Left IS DISTINCT FROM Right.
type DistinctFrom struct {
	At
	Left, Right Expr
}

// A Between is Arg BETWEEN [SYMMETRIC] Low AND High.
type Between struct {
	At
	Arg, Low, High Expr
	Symmetric      bool
}

// An In is Arg IN (List).
type In struct {
	At
	Arg  Expr
	List []Expr
}

// A Case is CASE [Operand] WHEN ... [ELSE Else] END.
type Case struct {
	At
	Operand Expr
	Whens   []When
	Else    Expr
}

// A When is one arm of a Case.
type When struct{ Condition, Result Expr }

// SubLinkKind says what an expression takes from its subquery.
type SubLinkKind uint8

// The kinds of subquery. IN is AnyRow with the operator "=".
const (
	ScalarRow SubLinkKind = iota
	ExistsRow
	AnyRow
	AllRows
	ArrayOfRows
)

// A SubLink is a subquery in an expression. For AnyRow and AllRows, Left has an entry for each column.
type SubLink struct {
	At
	Kind     SubLinkKind
	Left     []Expr
	Operator string
	Query    *Query
}

// A Quantified is Left Operator ANY (Array), or ALL.
type Quantified struct {
	At
	Left, Array Expr
	Operator    string
	All         bool
}

// An Array is ARRAY[Elements].
type Array struct {
	At
	Elements []Expr
}

// A Subscript is Arg[Low] or, with Slice, Arg[Low:High], where either may be nil.
type Subscript struct {
	At
	Arg, Low, High Expr
	Slice          bool
}

// A Field is (Arg).Name or, with no Name, (Arg).*.
type Field struct {
	At
	Arg  Expr
	Name string
}

// A Row is (a, b) or ROW(a, b).
type Row struct {
	At
	Fields []Expr
}

// A GroupingSet is an item of GROUP BY. A member may be a Row or, in "sets", another GroupingSet.
// The empty set is a Row with no fields. GROUPING(...) is a Call.
type GroupingSet struct {
	At
	Kind    string // "rollup", "cube" or "sets"
	Members []Expr
}
