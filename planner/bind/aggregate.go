package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// An aggregateCall is an aggregate over the rows of FROM or, with no spec, GROUPING of its args.
type aggregateCall struct {
	result logical.Column
	spec   aggregate.Spec
	args   []*expr.Expr // the arguments, and then the sort keys that are not among them
	filter *expr.Expr
	pos    sqlerr.Pos
}

func (b *Binder) newAggregate(name string, args []*expr.Expr, pos sqlerr.Pos) *aggregateCall {
	spec := mustAt(pos, func() (aggregate.Spec, error) { return aggregate.Resolve(name, expr.KindsOf(args)) })
	b.castAll(args, spec.Args)
	if slices.ContainsFunc(spec.Args, func(k vector.Kind) bool { return k.Element() == vector.TimestampTZ }) {
		spec.Zone = b.Zone.Name()
	}
	return &aggregateCall{result: b.NewColumn(name, resultType(spec.ResultKind(), args)), spec: spec, args: args, pos: pos}
}

// orderBy adds a sort key.
func (c *aggregateCall) orderBy(e *expr.Expr, key vector.SortKey) {
	if key.Column = slices.IndexFunc(c.args, func(arg *expr.Expr) bool { return expr.Equal(arg, e) }); key.Column < 0 {
		key.Column, c.args, c.spec.OrderKinds = len(c.args), append(c.args, e), append(c.spec.OrderKinds, e.Type.Kind)
	}
	c.spec.Order = append(c.spec.Order, key)
}

// inheritOrder has an aggregate with no order of its own take the rows as a sorted subquery presents them.
func (b *block) inheritOrder(c *aggregateCall) {
	if len(c.spec.Order) > 0 || c.spec.Distinct || !aggregate.DependsOnOrder(c.spec.Name) {
		return
	}
	for _, key := range b.order {
		c.orderBy(b.Read(key.Column), key)
	}
}

// aggregateOf binds the call of an aggregate, with or without OVER.
func (b *block) aggregateOf(call *ast.Call) *aggregateCall {
	checkAggregateForm(call)
	args, keys := b.exprs(call.Args), make([]*expr.Expr, len(call.OrderBy))
	for i, key := range call.OrderBy {
		if keys[i] = b.expr(key.Expr); !call.WithinGroup { // there it is an argument, which the aggregate types
			keys[i] = b.typed(keys[i])
		}
		requireComparable(keys[i], "ordering")
	}
	if call.WithinGroup {
		args = append(args, keys...)
	}
	written := slices.Clone(args)
	c := b.calledAggregate(call, args)
	for i, key := range call.OrderBy {
		if arg := slices.IndexFunc(written, func(e *expr.Expr) bool { return expr.Equal(e, keys[i]) }); call.WithinGroup {
			c.spec.Order = append(c.spec.Order, vector.SortKey{Column: len(call.Args) + i, Descending: key.Descending, NullsFirst: key.NullsFirst})
		} else if call.Distinct && arg < 0 {
			panic(errorAt(keys[i].Pos, pgerrcode.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list"))
		} else if call.Distinct {
			c.orderBy(c.args[arg], vector.SortKey{Descending: key.Descending, NullsFirst: key.NullsFirst})
		} else {
			c.orderBy(keys[i], vector.SortKey{Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
	}
	if c.spec.Distinct = call.Distinct; call.Distinct {
		for _, arg := range c.args {
			requireComparable(arg, "equality")
		}
	}
	if call.Filter != nil {
		c.filter = must(b.Condition("FILTER", b.within("FILTER", call.Filter)))
	}
	return c
}

func checkAggregateForm(call *ast.Call) {
	switch orderedSet := aggregate.IsOrderedSet(call.Name); {
	case orderedSet && !call.WithinGroup:
		panic(errorAt(call.Pos, pgerrcode.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", call.Name))
	case !orderedSet && call.WithinGroup:
		panic(errorAt(call.Pos, pgerrcode.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", call.Name))
	case call.Name == "count" && len(call.Args) == 0 && !call.Star:
		panic(errorAt(call.Pos, pgerrcode.WrongObjectType, "count(*) must be used to call a parameterless aggregate function"))
	case len(call.ArgNames) > 0:
		panic(sqlerr.Unsupported("naming the arguments of an aggregate").At(call.Pos))
	}
}

// operands returns what must be computed for each row: the args and then any filter. No row that is filtered out fails.
func (c *aggregateCall) operands() []*expr.Expr {
	if c.filter == nil {
		return c.args
	}
	operands := slices.Clone(c.args)
	for i, arg := range operands {
		if arg.CanFail() {
			operands[i] = logical.Case(c.filter, arg, expr.Null(arg.Type))
		}
	}
	return append(operands, c.filter)
}

func (b *block) aggregateCall(call *ast.Call) *expr.Expr {
	nested, known := b.inAggregate, len(b.deferred)
	b.inAggregate = true
	c := b.aggregateOf(call)
	b.inAggregate = nested
	reads, own := logical.ColumnsIn(c.operands()...), b.deferred[known:]
	for _, d := range slices.Backward(own) { // what its subqueries read counts, and they go with it
		if reads = reads.With(logical.ColumnsIn(d.operands...)).Without(logical.SetOf(d.column)); d.subquery != nil {
			reads = reads.With(d.subquery.node.Free())
		}
	}
	owner := b.ownerOf(reads)
	if owner != b {
		owner.deferred, b.deferred = append(owner.deferred, own...), b.deferred[:known]
	}
	owner.inheritOrder(c)
	owner.orderByArrival(c)
	return owner.addAggregate(c, "aggregate functions")
}

// ownerOf returns the innermost query whose columns an aggregate reads, which is the one that it groups.
func (b *block) ownerOf(reads logical.Set) *block {
	for level := b; level != nil; level = level.outer {
		if slices.ContainsFunc(level.fields, func(f field) bool { return reads.Has(f.column) }) ||
			slices.ContainsFunc(level.deferred, func(d *deferred) bool { return reads.Has(d.column) }) {
			return level
		}
	}
	return b
}

func (b *block) addAggregate(c *aggregateCall, what string) *expr.Expr {
	if b.clause != "" {
		panic(errorAt(c.pos, pgerrcode.GroupingError, "%s are not allowed in %s", what, b.clause))
	}
	if b.inAggregate {
		panic(errorAt(c.pos, pgerrcode.GroupingError, "aggregate function calls cannot be nested"))
	}
	for _, other := range b.aggregates {
		if other.spec.Name == c.spec.Name && other.spec.Distinct == c.spec.Distinct && slices.Equal(other.spec.Order, c.spec.Order) &&
			slices.EqualFunc(other.args, c.args, expr.Equal) && expr.Equal(other.filter, c.filter) {
			return b.readAt(other.result, c.pos)
		}
	}
	b.aggregates = append(b.aggregates, c)
	return b.readAt(c.result, c.pos)
}

func (b *block) groupingCall(call *ast.Call) *expr.Expr {
	c := &aggregateCall{result: b.NewColumn("grouping", vector.Int4.Type()), args: b.exprs(call.Args), pos: call.Pos}
	return b.ownerOf(logical.ColumnsIn(c.args...)).addAggregate(c, "grouping operations")
}
