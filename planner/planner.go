// Package planner turns a bound query into a graph of operators.
//
// Package bind makes the logical plan, rewrite optimizes it and physical lowers it. This package puts the
// result in the form that its reader needs, and explains it.
package planner

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/planner/physical"
	"github.com/streamsql/streamsql/planner/rewrite"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Plan is a graph whose result is a query's columns.
type Plan struct {
	Graph *plan.Graph

	query   *logical.Query
	builder *physical.Builder
}

func lower(q *logical.Query) (*physical.Builder, physical.Rows, error) {
	if err := rewrite.Optimize(q); err != nil {
		return nil, physical.Rows{}, err
	}
	b := physical.New(q)
	return b, b.Hold(b.Lower(q.Root)), nil
}

func finish(b *physical.Builder, rows physical.Rows) *Plan {
	b.Return(b.Arrange(rows, b.Columns))
	return &Plan{b.Graph, b.Query, b}
}

// Snapshot plans a query over the rows that are there now. Groups with no order are sorted, for the reader's sake.
func Snapshot(q *logical.Query) (*Plan, error) {
	b, rows, err := lower(q)
	if err != nil {
		return nil, err
	}
	if len(q.Order) > 0 || q.Root.Traits.Sequence == logical.Grouped {
		rows = b.Sort(rows, q.Order, q.Columns)
	}
	return finish(b, rows), nil
}

// Lasting plans a materialized view or a sink, and completes its definition.
func Lasting(q *logical.Query, create *ast.CreateQuery, o *catalog.Object) (*Plan, error) {
	q.StateTTL = o.StateTTL
	b, rows, err := lower(q)
	if err == nil && q.Final {
		err = requireFinal(q, create.Emit)
	}
	if err != nil {
		return nil, err
	}
	b.Graph.FromNow = o.FromNow
	traits := q.Root.Traits
	o.Plan, o.Updating, o.Lag, o.InOrder = b.Graph, traits.Changes != "", traits.Lag, traits.Sequence == logical.Arrival
	o.InOrder = o.InOrder && q.Triggers == plan.Triggers{} // a restore may reorder rows that are held
	if create.Kind == ast.Sink {
		if len(create.Query.OrderBy) > 0 && create.Query.Limit == nil {
			return nil, sqlerr.Unsupported("ORDER BY without LIMIT in a sink").At(create.Query.OrderBy[0].Expr.Position())
		}
		if o.Updating && o.SinkKey != nil {
			b.RequireKey(rows, o.SinkKey)
		}
		if o.Remote { // gathered, as a view's rows are, so that they keep their order
			return finish(b, rows), checkService(o)
		}
		b.Sink(b.Arrange(rows, q.Columns))
		return &Plan{b.Graph, q, b}, checkService(o)
	}
	for i, c := range q.Columns {
		o.Columns[i].Role = traits.Roles[c]
	}
	for _, key := range q.Order {
		if key.Column = slices.Index(q.Columns, key.Column); key.Column < 0 {
			break
		}
		o.Order = append(o.Order, key)
	}
	if order := closingOrder(q); order != nil && !o.InOrder {
		rows, o.InOrder = b.Sort(rows, order, q.Columns), true
	}
	p := finish(b, rows)
	if o.Endless = b.Growing()[len(b.Graph.Nodes)-1]; o.Updating {
		o.Key, o.Aging = physical.KeyOf(b.Graph, len(o.Columns)), agingOf(q, o.Retention)
	}
	return p, checkService(o)
}
