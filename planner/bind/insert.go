package bind

import (
	"slices"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Target is where a statement puts its rows.
type Target struct {
	Object *catalog.Object
	// Given has the position of each column that the statement gives.
	Given []int
	// Updated says that the rows replace others.
	Updated bool
}

// Target finds the relation that a COPY writes, and some of its columns or, if none are named, all that are not generated.
func (b *Binder) Target(name ast.Name, columns []ast.Ident) (_ Target, err error) {
	defer sqlerr.Recover(&err)
	t := b.target(name, columns)
	generated := func(position int) bool { return t.Object.Columns[position].Generated != "" }
	if i := slices.IndexFunc(t.Given, generated); i >= 0 && len(columns) > 0 {
		return t, sqlerr.New(pgerrcode.InvalidColumnReference, "column %q is a generated column", columns[i].Name).
			WithDetail("Generated columns cannot be used in COPY.")
	}
	t.Given = slices.DeleteFunc(t.Given, generated)
	return t, nil
}

func (b *Binder) writable(name ast.Name, wanted catalog.Privileges) *catalog.Object {
	o := must(b.Catalog.Relation(name))
	if o.IsConnected() {
		panic(errorAt(name.Pos, pgerrcode.WrongObjectType, "cannot change %s %q, whose rows come from a connector", o.Noun(), o.Name).
			WithHint("To send rows through a connector, use CREATE SINK name WITH (...) AS SELECT."))
	} else if !o.IsWritable() {
		panic(errorAt(name.Pos, pgerrcode.WrongObjectType, "cannot change %s %q", o.Noun(), o.Name))
	}
	b.use(o, wanted)
	return o
}

func (b *Binder) target(name ast.Name, columns []ast.Ident) Target {
	t := Target{Object: b.writable(name, catalog.Insert)}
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

// Numbered returns the serial and identity columns that are not given.
func (t Target) Numbered() (positions []int) {
	for position, column := range t.Object.Columns {
		if column.Identity != "" && !slices.Contains(t.Given, position) {
			positions = append(positions, position)
		}
	}
	return positions
}

func (b *Binder) insert(insert *ast.Insert) *Change {
	c := &Change{Target: b.target(insert.Table, insert.Columns), Adds: true}
	c.Rows = b.finish(b.insertedRows(insert, &c.Target))
	if insert.OnConflict != nil {
		c.Conflict = b.conflict(insert, c.Target)
	}
	if len(insert.Returning) > 0 {
		c.Returning = b.returning(insert.Write, c.Object, source{})
	}
	return c
}

// insertedRows binds the given columns of the rows of an INSERT.
func (b *Binder) insertedRows(insert *ast.Insert, t *Target) relation {
	env, q := b.with(insert.With, environment{}), insert.Query
	if q == nil {
		t.Given = nil
		return relation{node: logical.OneRow()}
	}
	if values, ok := q.Body.(*ast.Values); ok && len(q.With.CTEs)+len(q.OrderBy) == 0 && q.Limit == nil && q.Offset == nil {
		t.fit(insert, len(values.Rows[0]), func(i int) sqlerr.Pos { return values.Rows[0][i].Position() })
		requireSameLength(values.Rows)
		rows := b.withOwnValues(values.Rows, *t, insert)
		return b.values(rows, env, t.Columns())
	}
	r := b.query(q, env)
	t.fit(insert, len(r.outputs), func(i int) sqlerr.Pos { return r.outputs[i].value.Pos })
	for i, column := range t.Columns() {
		refuseInserted(column, insert.Overriding)
		r.outputs[i].value = b.assign(r.outputs[i].value, column.Column)
	}
	return r
}

func refuseInserted(column catalog.Column, overriding bool) {
	if !overriding || column.Identity == "" {
		refuseGenerated(column, "cannot insert a non-DEFAULT value into column %q")
	}
}

// withOwnValues returns rows with a number for each DEFAULT of a serial or identity column.
// That of a generated or AUTO_INCREMENT column stays NULL until the row is completed.
func (b *Binder) withOwnValues(rows [][]ast.Expr, t Target, insert *ast.Insert) [][]ast.Expr {
	for i, column := range t.Columns() {
		if column.Identity == ast.AutoIncrement || column.Identity == "" && (column.Generated == "" || insert.Recomputes) {
			continue
		}
		rows = slices.Clone(rows) // the statement may be run again
		for row, cells := range rows {
			if !isDefault(cells[i]) {
				refuseInserted(column, insert.Overriding)
			} else if column.Identity != "" && !b.Describing {
				b.requireOneExecution()
				number := must(b.Draw(t.Object, t.Given[i], 1)).Words[0]
				rows[row] = slices.Clone(cells)
				rows[row][i] = &ast.Literal{Kind: ast.Number, Text: strconv.FormatInt(number, 10)}
			}
		}
	}
	return rows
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

// Completion returns an expression for each of the target's columns over the given ones and then the numbered
// ones. It is NULL for a generated column. There are none if all are given, in order.
func (b *Binder) Completion(t Target) (exprs []*expr.Expr, err error) {
	defer sqlerr.Recover(&err)
	if len(t.Given) == len(t.Object.Columns) && slices.IsSorted(t.Given) {
		return nil, nil
	}
	known := slices.Concat(t.Given, t.Numbered())
	for position, column := range t.Object.Columns {
		if i := slices.Index(known, position); i >= 0 {
			exprs = append(exprs, expr.Column(i, column.Type))
		} else {
			exprs = append(exprs, must(expr.Fold(b.defaultOf(column), b.Zone)))
		}
	}
	return exprs, nil
}

func (b *Binder) defaultOf(column catalog.Column) (value *expr.Expr) {
	if column.Default == "" {
		return expr.Null(column.Type)
	}
	b.enter(&expansion{names: column.Names}, func() { value = b.columnDefault(storedExprs.tree(column.Default), column.Column) })
	return value
}

func (b *Binder) columnDefault(e ast.Expr, column vector.Column) *expr.Expr {
	block := b.newBlock(environment{}, source{})
	bound := block.within("DEFAULT expressions", e)
	if len(block.deferred) > 0 {
		panic(sqlerr.Unsupported("a subquery in a DEFAULT expression").At(e.Position()))
	}
	return b.assign(bound, column)
}
