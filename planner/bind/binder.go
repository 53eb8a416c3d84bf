// Package bind resolves the names and types of a syntax tree, and gives a logical plan with no subqueries left in it.
//
// Binding is deeply recursive and any step can meet a user's mistake, so inside the package an error unwinds
// the stack as a panic with a *sqlerr.Error. Every exported function returns it.
package bind

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Binder binds one statement.
type Binder struct {
	logical.Space
	Catalog *catalog.Catalog
	Session Session
	// GoFunctions are those that the engine has been given.
	GoFunctions udf.Set
	// Args has one row for each parameter. While a statement is only Describing, there are none.
	Args       []*vector.Vector
	Describing bool
	// Rows guesses the size of a relation.
	Rows func(*catalog.Object) float64
	// Permit, if set, refuses the use of an object that the statement names. What is behind that is for it to check.
	Permit func(o *catalog.Object, wanted catalog.Privileges) error
	// Infer looks at the files that a path names, if the statement may.
	Infer func(path string) (*plan.File, error)
	// Draw returns the next n numbers of a serial or identity column.
	Draw func(o *catalog.Object, column, n int) (*vector.Vector, error)

	// Names gathers what the names in the statement mean, and Needs every object that it uses.
	Names catalog.Names
	Needs []catalog.ID
	// Inlined gathers the views and functions whose SQL has been bound.
	Inlined []*catalog.Object

	inside     *expansion // nil in the statement's own SQL
	expansions int        // since the outermost began
}

// A relation is a bound query.
type relation struct {
	node    *logical.Node
	outputs []output
	// order is that in which the rows are presented. Its columns need not be outputs.
	order []vector.SortKey
	limit *logical.TopN // its own, if it has one
}

// An output is a column of node or, until the context gives it a type, a quoted literal, NULL or parameter.
type output struct {
	name  string
	value *expr.Expr
}

// Query binds a query.
func (b *Binder) Query(query *ast.Query) (_ *logical.Query, err error) {
	defer sqlerr.Recover(&err)
	return b.finish(b.query(query, environment{})), nil
}

func (b *Binder) finish(r relation) *logical.Query {
	q := &logical.Query{Space: &b.Space, Order: r.order, Lasting: b.Continuous}
	q.Columns = b.settle(&r)
	q.Root = r.node
	for _, o := range r.outputs {
		q.Names = append(q.Names, o.name)
	}
	return q
}

// settle returns the outputs as columns. Those that have no type yet become text.
func (b *Binder) settle(r *relation) []logical.Column {
	types := make([]vector.Type, len(r.outputs))
	for i, o := range r.outputs {
		types[i] = typeOrText(o.value)
	}
	return b.coerce(r, types)
}

// coerce casts the outputs, and returns them as columns.
func (b *Binder) coerce(r *relation, types []vector.Type) (columns []logical.Column) {
	values := make([]*expr.Expr, len(r.outputs))
	for i, o := range r.outputs {
		values[i] = must(b.Cast(o.value, types[i], expr.Implicit, o.value.Pos))
	}
	r.node, columns = b.Compute(r.node, values...)
	for i, column := range columns {
		r.outputs[i].value = b.readAt(column, values[i].Pos)
	}
	return columns
}

func typeOrText(e *expr.Expr) vector.Type {
	if e.Type.Kind == vector.Unknown {
		return vector.Text.Type()
	}
	return e.Type
}

// typed gives the type text to an expression that has none yet.
func (b *Binder) typed(e *expr.Expr) *expr.Expr {
	return must(b.Cast(e, typeOrText(e), expr.Implicit, e.Pos))
}

func (b *Binder) readAt(c logical.Column, pos sqlerr.Pos) *expr.Expr {
	e := b.Read(c)
	e.Pos = pos
	return e
}

func (b *Binder) need(o *catalog.Object) {
	if !o.IsBuiltIn() && o.File == nil && !slices.Contains(b.Needs, o.ID) {
		b.Needs = append(b.Needs, o.ID)
	}
}

// requireOneExecution comes before a step that reads or changes the session, which a plan with variables must not.
func (b *Binder) requireOneExecution() {
	if b.Variables != nil {
		panic(sqlerr.Unsupported("keeping this plan"))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(sqlerr.From(err))
	}
	return value
}

// mustAt is must for a function whose errors have no position.
func mustAt[T any](pos sqlerr.Pos, compute func() (T, error)) T {
	value, err := compute()
	if err != nil {
		panic(sqlerr.From(err).At(pos))
	}
	return value
}

func errorAt(pos sqlerr.Pos, code, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(code, format, args...).At(pos)
}
