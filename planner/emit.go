package planner

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/planner/physical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Continuous plans a query whose rows a client is sent as they appear.
func Continuous(q *logical.Query, read *ast.Read, fromNow bool) (*Plan, error) {
	limit := takeLimit(q, read.Query)
	b, rows, err := lower(q)
	if err != nil {
		return nil, err
	}
	if b.Graph.FromNow = fromNow; q.Final {
		if err := requireFinal(q, read.Emit); err != nil {
			return nil, err
		}
	}
	if rows, err = sortEmissions(b, rows, read.Query); err != nil {
		return nil, err
	}
	if q.Op != 0 {
		rows, q.Columns = b.Label(rows, q.Op), slices.Insert(q.Columns, 0, q.Op)
	}
	if limit != nil {
		rows = b.Limit(b.Arrange(rows, q.Columns), limit)
	}
	return finish(b, rows), nil
}

// takeLimit removes a LIMIT with no ORDER BY from the query, and returns it: it counts the rows that are sent.
func takeLimit(q *logical.Query, query *ast.Query) *logical.TopN {
	if len(query.OrderBy) > 0 || query.Limit == nil && query.Offset == nil {
		return nil
	}
	n := q.Root
	if _, typesLiterals := n.Op.(*logical.Map); typesLiterals {
		n = n.Inputs[0]
	}
	limit, ok := n.Op.(*logical.TopN)
	if !ok || limit != q.Limit {
		return nil
	}
	*n = *n.Inputs[0]
	return limit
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
	traits, ordered := b.Root.Traits, len(query.OrderBy) > 0
	switch {
	case traits.Changes != "" && (!ordered || query.Limit != nil):
		return b.Net(rows, b.Order, b.Columns), nil
	case !ordered && traits.Sequence == logical.Arrival:
		return rows, nil
	case !ordered:
		return b.Sort(rows, closingOrder(b.Query), b.Columns), nil
	}
	if first := b.Order[0]; first.Descending || !traits.Roles[first.Column].Window || traits.Sequence == logical.Arrival {
		return rows, sqlerr.Unsupported("ORDER BY in a continuous query, other than by the closing of its windows or with a LIMIT,").
			At(query.OrderBy[0].Expr.Position()).WithHint("Group by a window, and start the order with window_end.")
	}
	return b.Sort(rows, b.Order, b.Columns), nil
}

func requireFinal(q *logical.Query, emit ast.Emit) error {
	if reason := q.Root.Traits.Changes; reason != "" {
		return sqlerr.New(pgerrcode.InvalidObjectDefinition, "EMIT ON WINDOW CLOSE needs rows that never change").At(emit.Pos).
			WithDetail("These could, because %s.", reason).
			WithHint("Group by a window over a stream's event time, or use EMIT CHANGES.")
	}
	return nil
}
