package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/exec/ranking"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// An overCall is a window function. Until it is applied, each of its columns is a place in its deferred's
// operands, counted from 1.
type overCall struct {
	plan.OverCall
	partition []int
	order     []vector.SortKey
}

func (d *deferred) operand(e *expr.Expr) int {
	d.operands = append(d.operands, e)
	return len(d.operands)
}

func (b *block) overCall(call *ast.Call) *expr.Expr {
	d := &deferred{pos: call.Pos, over: &overCall{}}
	switch {
	case b.clause != "":
		d.forbidIn(b.clause)
	case b.inAggregate:
		panic(errorAt(call.Pos, pgerrcode.GroupingError, "aggregate function calls cannot contain window function calls"))
	case b.inOver:
		panic(errorAt(call.Pos, pgerrcode.WindowingError, "window function calls cannot be nested"))
	case call.Distinct || len(call.OrderBy) > 0:
		panic(sqlerr.Unsupported("DISTINCT or ORDER BY in the arguments of a window function").At(call.Pos))
	}
	b.inOver = true
	defer func() { b.inOver = false }()
	for _, e := range call.Over.PartitionBy {
		key := b.typed(b.item(e))
		requireComparable(key, "equality")
		d.over.partition = append(d.over.partition, d.operand(key))
	}
	for _, key := range call.Over.OrderBy {
		e := b.typed(b.item(key.Expr))
		requireComparable(e, "ordering")
		d.over.order = append(d.over.order, vector.SortKey{Column: d.operand(e), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	d.over.Frame = b.frame(d, call.Over)
	b.breakOverTies(d, call)
	if ranking.Exists(call.Name) {
		return b.postpone(d, call.Name, b.rankingCall(d, call))
	}
	if !b.isAggregate(call) {
		b.scalarCall(call)
		panic(errNotWindowFunction(call))
	}
	return b.postpone(d, call.Name, b.aggregateOver(d, call))
}

func errNotWindowFunction(call *ast.Call) *sqlerr.Error {
	return errorAt(call.Pos, pgerrcode.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", call.Name)
}

func (b *block) rankingCall(d *deferred, call *ast.Call) vector.Type {
	if call.Filter != nil {
		panic(sqlerr.Unsupported("FILTER on a window function that is no aggregate").At(call.Pos))
	}
	args := b.exprs(call.Args)
	if len(args) == 3 && (call.Name == "lag" || call.Name == "lead") {
		same := must(b.Unify(call.Name, []*expr.Expr{args[0], args[2]}))
		args[0], args[2] = same[0], same[1]
	}
	params, result, err := ranking.Resolve(call.Name, expr.KindsOf(args))
	if err != nil {
		panic(sqlerr.From(err).At(call.Pos))
	}
	b.castAll(args, params)
	for _, arg := range args {
		d.over.Columns = append(d.over.Columns, d.operand(arg))
	}
	if len(args) > 1 {
		if count, err := expr.Fold(args[1], b.Zone); err == nil && count.Op == expr.OpConstant {
			d.over.Count = &count.Value.Words[0]
		}
	}
	d.over.Name = call.Name
	return resultType(result, args)
}

func (b *block) aggregateOver(d *deferred, call *ast.Call) vector.Type {
	c := b.aggregateOf(call)
	for i := 0; aggregate.DependsOnOrder(call.Name) && i < len(d.over.order); i++ {
		c.orderBy(d.operands[d.over.order[i].Column-1], d.over.order[i])
	}
	for i, e := range c.operands() {
		if i < len(c.args) {
			d.over.Columns = append(d.over.Columns, d.operand(e))
		} else {
			d.over.Filter = d.operand(e)
		}
	}
	d.over.Aggregate = &c.spec
	return b.Type(c.result)
}

// applyOvers adds the block's window functions, with one operator for those that share their window.
func (b *block) applyOvers() {
	var operands []*expr.Expr
	calls := slices.DeleteFunc(slices.Clone(b.deferred), func(d *deferred) bool { return d.over == nil })
	if len(calls) == 0 {
		return
	}
	for _, d := range calls {
		operands = append(operands, d.operands...)
	}
	columns := b.columns(operands...)
	var overs []*logical.Over
	for _, d := range calls {
		d.over.renumber(append([]logical.Column{0}, columns[:len(d.operands)]...))
		columns = columns[len(d.operands):]
		partition, order := logical.SetOf(d.over.partition...).List(), d.over.order
		if len(order) == 0 && d.over.followsPresentation() {
			order = b.order
		}
		i := slices.IndexFunc(overs, func(o *logical.Over) bool {
			return slices.Equal(o.Partition, partition) && slices.Equal(o.Order, order)
		})
		if i < 0 {
			i, overs = len(overs), append(overs, &logical.Over{Partition: partition, Order: order})
		}
		overs[i].Calls, overs[i].Results = append(overs[i].Calls, d.over.OverCall), append(overs[i].Results, d.column)
		d.value = b.Read(d.column)
	}
	for _, last := range []bool{false, true} { // after one that waits for rows, a column is no longer an event time
		for _, over := range overs {
			if needs := frame.NeedsOf(over.Calls); needs.WaitsForRows() == last {
				b.node = logical.New(over, b.node)
			}
		}
	}
}

// followsPresentation reports whether the call has no use for peers, and so can take the order of a sorted subquery.
func (c *overCall) followsPresentation() bool {
	return slices.Contains([]string{"row_number", "lag", "lead", "ntile"}, c.Name) || c.Name == "" && c.Frame.Unit == "rows" && c.Frame.Exclude == ""
}

func (c *overCall) renumber(columns []logical.Column) {
	for _, list := range [][]int{c.Columns, c.partition} {
		for i, place := range list {
			list[i] = columns[place]
		}
	}
	for i := range c.order {
		c.order[i].Column = columns[c.order[i].Column]
	}
	for _, place := range []*int{&c.Filter, &c.Frame.Key, &c.Frame.Start.Value, &c.Frame.End.Value} {
		*place = columns[*place]
	}
}
