package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Target is where an INSERT or COPY puts its rows.
type Target struct {
	Object *catalog.Object
	// Given has the position of each column that the statement gives.
	Given []int
}

// Target finds a relation that can be written, and some of its columns or, if none are named, all.
func (b *Binder) Target(name ast.Name, columns []ast.Ident) (_ Target, err error) {
	defer sqlerr.Recover(&err)
	return b.target(name, columns), nil
}

func (b *Binder) target(name ast.Name, columns []ast.Ident) Target {
	t := Target{Object: must(b.Catalog.Relation(name))}
	if o := t.Object; o.IsConnected() {
		panic(errorAt(name.Pos, pgerrcode.WrongObjectType, "cannot change %s %q, whose rows come from a connector", o.Noun(), o.Name))
	} else if !o.IsWritable() {
		panic(errorAt(name.Pos, pgerrcode.WrongObjectType, "cannot change %s %q", o.Noun(), o.Name))
	}
	for _, column := range columns {
		position := columnOf(t.Object, column)
		if slices.Contains(t.Given, position) {
			panic(errorAt(column.Pos, pgerrcode.DuplicateColumn, "column %q specified more than once", column.Name))
		}
		t.Given = append(t.Given, position)
	}
	for i := 0; len(columns) == 0 && i < len(t.Object.Columns); i++ {
		t.Given = append(t.Given, i)
	}
	return t
}

func columnOf(o *catalog.Object, name ast.Ident) int {
	position := o.ColumnNamed(name.Name)
	if position < 0 {
		panic(errorAt(name.Pos, pgerrcode.UndefinedColumn, "column %q of relation %q does not exist", name.Name, o.Name).
			Suggest(name.Name, o.ColumnNames()))
	}
	return position
}

// Columns returns those that are given.
func (t Target) Columns() []catalog.Column {
	columns := make([]catalog.Column, len(t.Given))
	for i, position := range t.Given {
		columns[i] = t.Object.Columns[position]
	}
	return columns
}

// Insert binds the rows of an INSERT, as a query for the target's given columns.
func (b *Binder) Insert(insert *ast.Insert) (t Target, _ *logical.Query, err error) {
	defer sqlerr.Recover(&err)
	if insert.OnConflict != nil || len(insert.Returning) > 0 {
		return t, nil, sqlerr.Unsupported("ON CONFLICT or RETURNING")
	}
	t = b.target(insert.Table, insert.Columns)
	env, q := b.with(insert.With, environment{}), insert.Query
	if q == nil {
		t.Given = nil
		return t, b.finish(relation{node: logical.OneRow()}), nil
	}
	if values, ok := q.Body.(*ast.Values); ok && len(q.With.CTEs)+len(q.OrderBy) == 0 && q.Limit == nil && q.Offset == nil {
		t.fit(insert, len(values.Rows[0]), func(i int) sqlerr.Pos { return values.Rows[0][i].Position() })
		return t, b.finish(b.values(values.Rows, env, t.Columns())), nil
	}
	r := b.query(q, env)
	t.fit(insert, len(r.outputs), func(i int) sqlerr.Pos { return r.outputs[i].value.Pos })
	for i, column := range t.Columns() {
		r.outputs[i].value = b.assign(r.outputs[i].value, column.Column)
	}
	return t, b.finish(r), nil
}

// fit matches the given columns to the number of values.
func (t *Target) fit(insert *ast.Insert, values int, position func(value int) sqlerr.Pos) {
	if values > len(t.Given) {
		panic(errorAt(position(len(t.Given)), pgerrcode.SyntaxError, "INSERT has more expressions than target columns"))
	}
	if values < len(insert.Columns) {
		panic(errorAt(insert.Columns[values].Pos, pgerrcode.SyntaxError, "INSERT has more target columns than expressions"))
	}
	t.Given = t.Given[:values]
}

// Completion returns an expression for each of the target's columns over the positions of the given ones.
// It is nil if those are all, in order.
func (b *Binder) Completion(t Target) (exprs []*expr.Expr, err error) {
	defer sqlerr.Recover(&err)
	if len(t.Given) == len(t.Object.Columns) && slices.IsSorted(t.Given) {
		return nil, nil
	}
	for position, column := range t.Object.Columns {
		if i := slices.Index(t.Given, position); i >= 0 {
			exprs = append(exprs, expr.Column(i, column.Type))
		} else {
			exprs = append(exprs, must(expr.Fold(b.defaultOf(column), b.Zone)))
		}
	}
	return exprs, nil
}

func (b *Binder) defaultOf(column catalog.Column) *expr.Expr {
	if column.Default == "" {
		return expr.Null(column.Type)
	}
	return b.columnDefault(must(parser.ParseExpr(column.Default)), column.Column)
}

func (b *Binder) columnDefault(e ast.Expr, column vector.Column) *expr.Expr {
	block := b.newBlock(environment{}, source{})
	bound := block.within("DEFAULT expressions", e)
	if len(block.deferred) > 0 {
		panic(sqlerr.Unsupported("a subquery in a DEFAULT expression").At(e.Position()))
	}
	return b.assign(bound, column)
}
