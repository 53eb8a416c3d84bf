package physical

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// KeyOf returns those of its columns by which a view's rows are grouped or partitioned last, if it shows them all, or nil.
func KeyOf(g *plan.Graph, columns int) *catalog.Index {
	shown := vector.Positions(columns) // which column of the node each of the view's is, or None
	for n := g.Root(); len(n.From) == 1; n = &g.Nodes[n.From[0].Node] {
		switch op := n.Op.(type) {
		case *plan.Aggregate:
			return leading(shown, op.Keys, true)
		case *plan.TopN:
			return leading(shown, op.Partition, op.Count == 1 && !op.WithTies)
		case *plan.Over:
			return leading(shown, op.Partition, false)
		case *plan.Project:
			trace(shown, func(column int) int {
				if e := op.Exprs[column]; e.Op == expr.OpColumn {
					return e.Index
				}
				return plan.None
			})
		case *plan.Filter:
			trace(shown, func(column int) int { return op.Columns[column] })
		case *plan.Hold, *plan.Sort:
		default:
			return nil
		}
	}
	return nil
}

func trace(shown []int, source func(column int) int) {
	for i, column := range shown {
		if column != plan.None {
			shown[i] = source(column)
		}
	}
}

func leading(shown []int, keys int, unique bool) *catalog.Index {
	key := &catalog.Index{Unique: unique}
	for column := range keys {
		key.Columns = append(key.Columns, slices.Index(shown, column))
	}
	if keys == 0 || slices.Contains(key.Columns, -1) {
		return nil
	}
	return key
}

// RequireKey makes it an error of the query's rows, for as long as two of them agree in the result's columns at some
// positions. Unless that cannot happen, it adds a branch that counts them and gives no rows.
func (b *Builder) RequireKey(r Rows, positions []int) {
	var key logical.Set
	for _, position := range positions {
		key.Add(b.Columns[position])
	}
	if b.Root.IsUniqueBy(key) {
		return
	}
	count := b.NewColumn("count", vector.Int8.Type())
	op := &logical.Aggregate{Keys: key.List(), Calls: []logical.Call{{Result: count, Spec: aggregate.Spec{Name: "count"}}}}
	counts := b.group(logical.New(op, b.Root), op, r)
	b.add(&plan.Filter{Condition: counts.positional(expr.KeyRepeats(b.Read(count)))}, nil, counts.forward())
}
