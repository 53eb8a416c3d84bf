package bind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// constrain gives o what reads whole rows: the formulas of those of defs that are generated, and checks.
// It must already have their columns.
func (b *Binder) constrain(o *catalog.Object, defs []ast.ColumnDef, checks []ast.Check) {
	for _, def := range defs {
		if def.Generated != nil {
			column := &o.Columns[columnOf(o, def.Name)]
			column.Names = b.defining(func() { column.Formula = b.formula(o, def.Generated.Expr, column.Column) })
		}
	}
	for _, check := range checks {
		b.addCheck(o, check)
	}
}

// defining binds SQL that will be stored by itself, and returns what its names mean.
func (b *Binder) defining(bind func()) catalog.Names {
	e := &expansion{names: catalog.Names{}, defining: true}
	b.enter(e, bind)
	return e.names
}

// overRow binds an expression over the positions of o's columns, which it knows by the given names.
func (b *Binder) overRow(o *catalog.Object, table string, names []string, e ast.Expr, clause string) *expr.Expr {
	row, columns := b.rowOf(o, table)
	row.fields = row.fields[:len(names)]
	for i, name := range names {
		row.fields[i].name = name
	}
	block := b.newBlock(environment{}, row)
	bound := block.within(clause+"s", e)
	if slices.ContainsFunc(block.deferred, func(d *deferred) bool { return d.subquery != nil }) {
		panic(errorAt(e.Position(), pgerrcode.FeatureNotSupported, "cannot use subquery in %s", clause))
	} else if len(block.deferred) > 0 {
		panic(sqlerr.Unsupported("an operand that is volatile or so large in a %s", clause).At(e.Position()))
	}
	return bound.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpColumn {
			return nil
		}
		placed := *e
		placed.Index = slices.Index(columns, e.Index)
		return &placed
	})
}

// rowOf returns new columns like o's, and a source with no node that has them under a table name.
func (b *Binder) rowOf(o *catalog.Object, table string) (s source, columns []logical.Column) {
	s.tables = []string{table}
	for i, column := range o.Columns {
		columns = append(columns, b.NewColumn(column.Name, column.Type))
		s.fields = append(s.fields, field{schema: o.Schema, table: table, name: column.Name, column: columns[i]})
	}
	return s, columns
}

func (b *Binder) formula(o *catalog.Object, e ast.Expr, column vector.Column) *expr.Expr {
	const clause = "column generation expression"
	b.overRow(o, o.Name, o.ColumnNames(), e, clause) // so that only the clock and chance can fail the second binding
	defer func(before bool) { b.Continuous = before }(b.Continuous)
	b.Continuous = true
	bound, err := func() (_ *expr.Expr, err error) {
		defer sqlerr.Recover(&err)
		return b.overRow(o, o.Name, o.ColumnNames(), e, clause), nil
	}()
	if err != nil {
		panic(sqlerr.New(pgerrcode.InvalidObjectDefinition, "generation expression is not immutable"))
	}
	bound.Walk(func(e *expr.Expr) {
		if e.Op == expr.OpColumn && o.Columns[e.Index].Generated != "" {
			panic(errorAt(e.Pos, pgerrcode.InvalidObjectDefinition, "cannot use generated column %q in %s", o.Columns[e.Index].Name, clause).
				WithDetail("A generated column cannot reference another generated column."))
		}
	})
	return must(expr.Fold(b.assign(bound, column), b.Zone))
}

// addCheck keeps the checks in order of name, which is that in which they are tested.
func (b *Binder) addCheck(o *catalog.Object, def ast.Check) {
	check := catalog.Check{Name: def.Name, Condition: def.Condition.Text, Table: o.Name, Columns: o.ColumnNames()}
	var condition *expr.Expr
	check.Names = b.defining(func() { condition = b.checkCondition(o, check, def.Condition.Expr) })
	taken := func(other catalog.Check) bool { return other.Name == check.Name }
	if slices.ContainsFunc(o.Checks, taken) {
		panic(sqlerr.New(pgerrcode.DuplicateObject, "check constraint %q already exists", check.Name))
	}
	base := o.Name + "_check"
	if check.Reads = condition.Columns(); len(check.Reads) == 1 {
		base = o.Name + "_" + o.Columns[check.Reads[0]].Name + "_check"
	}
	check.Name = cmp.Or(check.Name, base)
	for n := 1; slices.ContainsFunc(o.Checks, taken); n++ {
		check.Name = fmt.Sprint(base, n)
	}
	o.Checks = append(slices.Clip(o.Checks), check)
	slices.SortFunc(o.Checks, func(a, b catalog.Check) int { return cmp.Compare(a.Name, b.Name) })
}

func (b *Binder) checkCondition(o *catalog.Object, check catalog.Check, e ast.Expr) *expr.Expr {
	return must(b.Condition("CHECK", b.overRow(o, check.Table, check.Columns, e, "check constraint")))
}

// Violations returns, for each of a relation's checks, what is true of the rows that break it.
func (b *Binder) Violations(o *catalog.Object) (violations []*expr.Expr, err error) {
	defer sqlerr.Recover(&err)
	for _, check := range o.Checks {
		b.enter(&expansion{names: check.Names}, func() {
			condition := b.checkCondition(o, check, storedExprs.tree(check.Condition))
			violations = append(violations, must(expr.Fold(expr.IsFalse(condition), b.Zone)))
		})
	}
	return violations, nil
}
