package bind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// selection binds the clauses of a SELECT after FROM. Every expression is first bound over the rows of FROM,
// because only then is it known whether they are grouped.
func (b *block) selection(s *ast.Select, orderBy []ast.Order) relation {
	groupBy := b.takeGroupWindow(s.GroupBy)
	targets := b.targets(s.Targets)
	if s.Where != nil {
		b.filterInTime(b.withClock(func() *expr.Expr { return must(b.Condition("WHERE", b.within("WHERE", s.Where))) }))
	}
	having := timedCondition{Expr: expr.Bool(true)}
	if s.Having != nil {
		having = b.withClock(func() *expr.Expr { return b.having(s.Having) })
	}
	var keys, distinctOn []*expr.Expr
	for _, key := range orderBy {
		keys = append(keys, b.sortExpr(key.Expr, targets, "ORDER BY"))
	}
	for _, e := range s.DistinctOn {
		distinctOn = append(distinctOn, b.sortExpr(e, targets, "DISTINCT ON"))
	}
	if len(s.GroupBy) > 0 || len(b.aggregates) > 0 || s.Having != nil {
		b.group(groupBy, targets)
		b.filterInTime(having)
	} else if arrival, descending := b.tieBreak(keys, orderBy); arrival != nil && !s.Distinct {
		keys, orderBy = append(keys, arrival), append(slices.Clip(orderBy), ast.Order{Descending: descending})
	}
	b.applyOvers()
	b.applySetFunctions()
	r, extras := b.project(targets, slices.Concat(keys, distinctOn), s.Distinct)
	if len(orderBy) > 0 {
		r.order = sortKeys(orderBy, extras)
	}
	if s.Distinct {
		r = distinct(r, keys)
	} else if len(distinctOn) > 0 {
		r = firstOfEach(r, extras[len(keys):], len(keys), distinctOn[0].Pos)
	}
	return r
}

func (b *block) targets(list []ast.Target) (targets []output) {
	for _, target := range list {
		if outputs, ok := b.spread(target.Expr); ok {
			targets = append(targets, outputs...)
		} else {
			value := b.newItem(target.Expr)
			targets = append(targets, output{cmp.Or(target.Alias, b.columnName(target.Expr)), value})
		}
	}
	if len(targets) > maxColumns {
		panic(sqlerr.New(pgerrcode.TooManyColumns, "target lists can have at most %d entries", maxColumns))
	}
	return targets
}

func (b *block) having(e ast.Expr) *expr.Expr {
	known := len(b.deferred)
	condition := must(b.Condition("HAVING", b.expr(e)))
	for _, d := range b.deferred[known:] {
		d.forbidIn("HAVING")
	}
	return condition
}

// targetFor returns the place in the select list that a name or number in ORDER BY or GROUP BY stands for, or -1.
func targetFor(e ast.Expr, targets []output, clause string) int {
	switch e := e.(type) {
	case *ast.Literal:
		position, err := strconv.ParseInt(e.Text, 10, 32)
		if e.Kind != ast.Number || err != nil {
			panic(errorAt(e.Pos, pgerrcode.SyntaxError, "non-integer constant in %s", clause))
		}
		if position < 1 || int(position) > len(targets) {
			panic(errorAt(e.Pos, pgerrcode.InvalidColumnReference, "%s position %d is not in select list", clause, position))
		}
		return int(position) - 1
	case *ast.ColumnRef:
		named := func(o output) bool { return e.Table == "" && o.name == e.Name }
		first := slices.IndexFunc(targets, named)
		if slices.ContainsFunc(targets, func(o output) bool { return named(o) && !expr.Equal(o.value, targets[first].value) }) {
			panic(errorAt(e.Pos, pgerrcode.AmbiguousColumn, "%s %q is ambiguous", clause, e.Name))
		}
		return first
	}
	return -1
}

func (b *block) sortExpr(e ast.Expr, targets []output, clause string) *expr.Expr {
	var key *expr.Expr
	if i := targetFor(e, targets, clause); i >= 0 {
		targets[i].value = b.typed(targets[i].value)
		key = targets[i].value
	} else {
		key = b.typed(b.item(e))
	}
	requireComparable(key, "ordering")
	return key
}

// project computes the select list, and some more expressions. One that is in the list is the same column.
func (b *block) project(targets []output, extras []*expr.Expr, typeAll bool) (relation, []logical.Column) {
	var values []*expr.Expr
	for i := range targets {
		if typeAll {
			targets[i].value = b.typed(targets[i].value)
		}
		if targets[i].value.Type.Kind != vector.Unknown {
			values = append(values, targets[i].value)
		}
	}
	places := make([]int, len(extras))
	for i, extra := range extras {
		if places[i] = slices.IndexFunc(values, func(e *expr.Expr) bool { return expr.Equal(e, extra) }); places[i] < 0 {
			places[i], values = len(values), append(values, extra)
		}
	}
	columns := b.columns(values...)
	r := relation{node: b.node, outputs: slices.Clone(targets), order: b.order}
	next := columns
	for i, target := range targets {
		if target.value.Type.Kind != vector.Unknown {
			r.outputs[i].value, next = b.readAt(next[0], target.value.Pos), next[1:]
			b.Suggest(r.outputs[i].value.Index, target.name)
		}
	}
	for i, place := range places {
		places[i] = columns[place]
	}
	return r, places
}

func sortKeys(orderBy []ast.Order, columns []logical.Column) []vector.SortKey {
	keys := make([]vector.SortKey, len(orderBy))
	for i, key := range orderBy {
		keys[i] = vector.SortKey{Column: columns[i], Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return keys
}

func distinct(r relation, orderBy []*expr.Expr) relation {
	keys := logical.SetOf(outputColumns(r.outputs)...)
	for _, o := range r.outputs {
		requireComparable(o.value, "equality")
	}
	for i, e := range orderBy {
		if !keys.Has(r.order[i].Column) {
			panic(errorAt(e.Pos, pgerrcode.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list"))
		}
	}
	r.node, r.order = logical.New(&logical.Aggregate{Keys: keys.List()}, r.node), r.order[:len(orderBy)]
	return r
}

// firstOfEach applies DISTINCT ON. The first written keys of the order are the query's own.
func firstOfEach(r relation, on []logical.Column, written int, pos sqlerr.Pos) relation {
	partition, led := logical.SetOf(on...), logical.Set{}
	for _, key := range r.order[:written] {
		if !partition.Has(key.Column) && !led.Covers(partition) {
			panic(errorAt(pos, pgerrcode.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions"))
		}
		led.Add(key.Column)
	}
	within := slices.DeleteFunc(slices.Clone(r.order), func(key vector.SortKey) bool { return partition.Has(key.Column) })
	r.node = logical.New(&logical.TopN{Partition: partition.List(), Order: within, Ties: outputColumns(r.outputs), Count: 1}, r.node)
	return r
}
