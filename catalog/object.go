// Package catalog holds the definitions of objects. They are immutable, and stored as JSON.
package catalog

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// An ID names an object for good. It is never used again.
type ID = uint64

// FirstUserID is above the IDs of all built-in objects.
const FirstUserID ID = 1 << 14

// publicSchema is the one that a new data directory has for its users.
const publicSchema = "public"

// An Object is anything that CREATE makes.
type Object struct {
	ID           ID
	Kind         ast.ObjectKind
	Schema, Name string
	// Needs lists the objects that it reads or calls.
	Needs []ID `json:",omitempty"`
	// Owner is the object with which it is dropped: an index's relation.
	Owner ID `json:",omitempty"`
	// Replaces makes it the stand-in for a view or sink: it runs, but cannot be named until it takes that one's place.
	Replaces ID `json:",omitempty"`

	Access Access `json:",omitzero"`
	Role   *Role  `json:",omitempty"`

	Comment   string       `json:",omitempty"`
	Columns   []Column     `json:",omitempty"`
	Watermark *Watermark   `json:",omitempty"`
	Options   []ast.Option `json:",omitempty"` // a connector's
	Zone      string       `json:",omitempty"` // the TimeZone in force when it was created
	// Token is random, and marks what a connector leaves outside the data directory as its own.
	Token  string  `json:",omitempty"`
	Checks []Check `json:",omitempty"`
	Index  *Index  `json:",omitempty"`
	// Numbering, once they have been restarted, stands in for ID in naming the counters of its serial columns.
	Numbering ID        `json:",omitempty"`
	Function  *Function `json:",omitempty"`
	// SourceKeys has the columns of each key of an external table. Its readers check them.
	SourceKeys [][]int `json:",omitempty"`
	// Fed says that a table or stream stores what its connector brings. PrimaryKey has the columns of such a table's.
	Fed        bool  `json:",omitempty"`
	PrimaryKey []int `json:",omitempty"`
	// Sequential says that a Fed stream has no partitions, so its rows are timed as inserted ones are.
	Sequential bool `json:",omitempty"`
	// File is set if the table is a path that a query names. No catalog has it.
	File *plan.File `json:"-"`
	// Anchor is what a source noted when the object was created.
	Anchor json.RawMessage `json:",omitempty"`
	// SkipsErrors is on_error = 'skip'.
	SkipsErrors bool `json:",omitempty"`
	// Remote says that a sink's rows wait in an outbox. SinkKey has the columns that name a row at the other end.
	Remote  bool  `json:",omitempty"`
	SinkKey []int `json:",omitempty"`

	ChangeRetention *ChangeRetention `json:",omitempty"` // nil for the default

	// Retention is how long, in microseconds, a stream or materialized view keeps its rows. Zero is for ever.
	Retention int64 `json:",omitempty"`
	// Aging is set if a materialized view with a Retention revises its windows until they close.
	Aging *Aging `json:",omitempty"`
	// StateTTL is how long, in microseconds, a materialized view or sink keeps untouched state. Zero is for ever.
	StateTTL int64 `json:",omitempty"`
	// SendsFrom is the first epoch that a sink sends, if it has replaced another.
	SendsFrom uint64 `json:",omitempty"`
	// FromNow says that a sink leaves out the history that its inputs had.
	FromNow bool `json:",omitempty"`

	// Query is the SQL of a view, sink or function, and Names what the names in it meant.
	Query string `json:",omitempty"`
	Names Names  `json:",omitempty"`
	// Emit is the clause that follows the Query of a materialized view or sink.
	Emit string `json:",omitempty"`
	// Plan is what a materialized view or sink runs.
	Plan *plan.Graph `json:",omitempty"`
	// Updating says that a materialized view may retract rows.
	Updating bool `json:",omitempty"`
	// Key is the index that a materialized view whose rows change has without being asked.
	Key *Index `json:",omitempty"`
	// Endless says that a materialized view or an external stream can gain rows without bound.
	Endless bool `json:",omitempty"`
	// InOrder says that a materialized view's log has the same order whatever the number of workers.
	InOrder bool `json:",omitempty"`
	// Order is the one in which a materialized view's rows are presented.
	Order []vector.SortKey `json:",omitempty"`
	// Lag is how far a materialized view's watermark trails those of the streams behind it.
	Lag int64 `json:",omitempty"`
}

// A Column belongs to a relation. Its expressions are SQL.
type Column struct {
	vector.Column
	Comment   string       `json:",omitempty"`
	NotNull   bool         `json:",omitempty"`
	Default   string       `json:",omitempty"`
	Generated string       `json:",omitempty"`
	Names     Names        `json:",omitempty"` // those in Default or Generated
	Identity  ast.Identity `json:",omitempty"`
	Role      TimeRole     `json:",omitzero"`
	// Missing is the one value of the rows that were there before the column, unless that is NULL.
	Missing *vector.Vector `json:",omitempty"`
	// Formula is Generated, bound to the positions of the relation's columns, so that no renaming affects it.
	Formula *expr.Expr `json:",omitempty"`
}

// A TimeRole says how a column is tied to the watermark.
type TimeRole struct {
	// Event says that no row comes with a value before the watermark, unless it is late.
	Event bool `json:",omitempty"`
	// Window says that the column is a bound of a window that ends ToEnd later, and that no row comes once that has closed.
	Window bool  `json:",omitempty"`
	ToEnd  int64 `json:",omitempty"`
	// Shared says that windows which end sooner have this bound too.
	Shared bool `json:",omitempty"`
}

// DefaultMaxClockSkew holds for a stream that was given no max_clock_skew.
const DefaultMaxClockSkew = time.Minute

// A Watermark is a stream's rule for moving time. Lengths are microseconds.
type Watermark struct {
	Column       int
	Delay        int64
	MaxClockSkew int64
	IdleTimeout  int64 `json:",omitempty"` // zero for none
}

// A Check is a condition, as SQL, that no row may make false.
type Check struct {
	Name, Condition string
	Names           Names  `json:",omitempty"`
	Comment         string `json:",omitempty"`
	// Reads has the positions of the columns in the condition.
	Reads []int `json:",omitempty"`
	// Table and Columns are what the relation and its columns were called when the condition was written.
	Table   string
	Columns []string
}

// An Index orders the rows of its Owner. A PRIMARY KEY or UNIQUE constraint is one too.
type Index struct {
	Columns    []int
	Unique     bool   `json:",omitempty"`
	Primary    bool   `json:",omitempty"`
	Constraint bool   `json:",omitempty"`
	Comment    string `json:",omitempty"` // on the constraint
}

// Noun is the object's kind as messages spell it.
func (o *Object) Noun() string { return strings.ToLower(string(o.Kind)) }

// String is the object's kind and name as messages spell them.
func (o *Object) String() string {
	name := o.Name
	if o.Schema != "" && o.Schema != publicSchema && !o.IsTemporary() {
		name = o.Schema + "." + name
	}
	if o.Function != nil {
		name = Signature(name, o.Function.Params)
	}
	return o.Noun() + " " + name
}

// Draft returns a next version of the object, whose columns, checks and needs may be changed.
// It is not called Copy, because the catalog's B-tree would then call it and objects would lose their identity.
func (o *Object) Draft() *Object {
	next := *o
	next.Columns, next.Checks, next.Needs = slices.Clone(o.Columns), slices.Clone(o.Checks), slices.Clone(o.Needs)
	return &next
}

// IsConnected reports whether a table's or stream's rows come from a connector.
func (o *Object) IsConnected() bool { return o.Plan == nil && len(o.Options) > 0 }

// IsExternal reports whether each reader of a table or stream reads its connector.
func (o *Object) IsExternal() bool { return o.IsConnected() && !o.Fed }

// IsJournaled reports whether commits add to the object's rows.
func (o *Object) IsJournaled() bool { return o.Fed || o.IsWritable() }

// IsWritable reports whether the object's rows come from statements.
func (o *Object) IsWritable() bool {
	return (o.Kind == ast.Table || o.Kind == ast.Stream) && !o.IsConnected() && !o.IsBuiltIn()
}

// MayRetract reports whether a stored relation's rows can ever be taken back.
func (o *Object) MayRetract() bool { return o.Updating || o.Kind == ast.Table && o.IsJournaled() }

// TakesRowsOf reports whether any row that fits an earlier version of the object fits this one, with Missing values.
func (o *Object) TakesRowsOf(earlier *Object) bool {
	for i := range earlier.Columns {
		if o.Columns[i].NotNull && !earlier.Columns[i].NotNull {
			return false
		}
	}
	return len(o.Checks) <= len(earlier.Checks) && !slices.ContainsFunc(o.Columns[len(earlier.Columns):], func(c Column) bool {
		return c.Missing == nil && (c.NotNull || c.Default != "" || c.Generated != "")
	})
}

// Shape returns the names and types of the columns.
func (o *Object) Shape() []vector.Column {
	shape := make([]vector.Column, len(o.Columns))
	for i, column := range o.Columns {
		shape[i] = column.Column
	}
	return shape
}

// HasFormulas reports whether any column is generated.
func (o *Object) HasFormulas() bool {
	return slices.ContainsFunc(o.Columns, func(c Column) bool { return c.Formula != nil })
}

// Formulas returns each column's formula or, if it is not generated, the column itself.
func (o *Object) Formulas() []*expr.Expr {
	exprs := make([]*expr.Expr, len(o.Columns))
	for i, column := range o.Columns {
		if exprs[i] = column.Formula; exprs[i] == nil {
			exprs[i] = expr.Column(i, column.Type)
		}
	}
	return exprs
}

// ColumnNames returns the names of the columns.
func (o *Object) ColumnNames() []string {
	names := make([]string, len(o.Columns))
	for i, column := range o.Columns {
		names[i] = column.Name
	}
	return names
}

// ColumnNamed returns the position of a column, or -1.
func (o *Object) ColumnNamed(name string) int {
	return slices.IndexFunc(o.Columns, func(c Column) bool { return c.Name == name })
}

// NotNullName is that of the constraint that a column's NOT NULL is.
func (o *Object) NotNullName(c Column) string { return o.Name + "_" + c.Name + "_not_null" }
