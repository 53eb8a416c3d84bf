// Package planner turns a bound query into a graph of operators.
//
// Package bind makes the logical plan, rewrite optimizes it and physical lowers it. This package puts the
// result in the form that its reader needs, and explains it.
package planner

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/planner/physical"
	"github.com/streamsql/streamsql/planner/rewrite"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Plan is a graph whose result is a query's columns.
type Plan struct {
	Graph *plan.Graph

	query   *logical.Query
	layouts [][]logical.Column
}

func lower(q *logical.Query) (*physical.Builder, physical.Rows, error) {
	if err := rewrite.Optimize(q); err != nil {
		return nil, physical.Rows{}, err
	}
	b := physical.New(q)
	return b, b.Lower(q.Root), nil
}

func finish(b *physical.Builder, rows physical.Rows) *Plan {
	b.Return(b.Arrange(rows, b.Columns))
	return &Plan{b.Graph, b.Query, b.Layouts}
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

// Continuous plans a query whose rows a client is sent as they become final.
func Continuous(q *logical.Query, read *ast.Read) (*Plan, error) {
	q.Watched, q.Final = true, true
	b, rows, err := lower(q)
	if err == nil {
		err = requireFinal(q, read.Emit)
	}
	if err == nil {
		rows, err = sortEmissions(b, rows, read.Query)
	}
	if err != nil {
		return nil, err
	}
	return finish(b, rows), nil
}

// Lasting plans a materialized view or a sink, and completes its definition.
func Lasting(q *logical.Query, create *ast.CreateQuery, o *catalog.Object) (*Plan, error) {
	q.Final = create.Emit.Mode == ast.EmitOnWindowClose
	b, rows, err := lower(q)
	if err == nil && q.Final {
		err = requireFinal(q, create.Emit)
	}
	if err != nil {
		return nil, err
	}
	traits := q.Root.Traits
	o.Plan, o.Updating, o.Lag, o.InOrder = b.Graph, traits.Changes != "", traits.Lag, traits.Sequence == logical.Arrival
	if create.Kind == ast.Sink {
		if len(create.Query.OrderBy) > 0 && create.Query.Limit == nil {
			return nil, sqlerr.Unsupported("ORDER BY without LIMIT in a sink").At(create.Query.OrderBy[0].Expr.Position())
		}
		b.Sink(b.Arrange(rows, q.Columns))
		return &Plan{b.Graph, q, b.Layouts}, nil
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
	return finish(b, rows), nil
}

// closingOrder returns the order in which the rows of closing windows appear, or nil if they are not such.
func closingOrder(q *logical.Query) []vector.SortKey {
	if bound := q.Root.Traits.WindowBound(q.Root.Needed); bound != 0 {
		return []vector.SortKey{{Column: bound}}
	}
	return nil
}

// sortEmissions gives each emission an order that does not depend on the workers: the query's own, if time keeps that.
func sortEmissions(b *physical.Builder, rows physical.Rows, query *ast.Query) (physical.Rows, error) {
	traits := b.Root.Traits
	if len(query.OrderBy) == 0 {
		if traits.Sequence == logical.Arrival {
			return rows, nil
		}
		return b.Sort(rows, closingOrder(b.Query), b.Columns), nil
	}
	if first := b.Order[0]; first.Descending || !traits.Roles[first.Column].Window || traits.Sequence == logical.Arrival {
		return rows, sqlerr.Unsupported("ORDER BY in a continuous query, other than by the closing of its windows,").
			At(query.OrderBy[0].Expr.Position()).WithHint("Group by a window, and start the order with window_end.")
	}
	return b.Sort(rows, b.Order, b.Columns), nil
}

func requireFinal(q *logical.Query, emit ast.Emit) error {
	if reason := q.Root.Traits.Changes; reason != "" {
		return sqlerr.New(pgerrcode.InvalidObjectDefinition, "EMIT ON WINDOW CLOSE needs rows that never change").At(emit.Pos).
			WithDetail("These could, because %s.", reason).
			WithHint("Group by a window over a stream's event time, or keep the query as a materialized view with no EMIT.")
	}
	return nil
}
