package planner

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
)

// agingOf returns how the rows of a view grow old, if they change only until their windows have closed for good.
// None expires while a late row could still correct it.
func agingOf(q *logical.Query, retention int64) *catalog.Aging {
	if retention == 0 || q.Triggers != (plan.Triggers{}) { // the watermark goes on while rows are held
		return nil
	}
	for i, c := range q.Columns {
		if toEnd, ok := revisedBound(q.Root, c); ok {
			return &catalog.Aging{Column: i, ToEnd: toEnd + max(0, q.Lateness-retention)}
		}
	}
	return nil
}

// revisedBound reports whether a column of n is a bound of the window that revises its row, and how much later that ends.
func revisedBound(n *logical.Node, c logical.Column) (toEnd int64, ok bool) {
	switch op := n.Op.(type) {
	case *logical.Filter:
		return revisedBound(n.Inputs[0], c)
	case *logical.Map:
		if i := slices.Index(op.Columns, c); i >= 0 && op.Exprs[i].Op == expr.OpColumn {
			c = op.Exprs[i].Index
		}
		return revisedBound(n.Inputs[0], c)
	case *logical.Window:
		return sessionBound(op, n.Inputs[0].Traits, c)
	case *logical.Aggregate:
		if op.Window != nil {
			return sessionBound(op.Window, n.Inputs[0].Traits, c)
		}
		role := n.Inputs[0].Traits.Roles[c]
		return role.ToEnd, op.Expiry != nil && slices.Contains(op.Keys, c) && role.Window && !role.Shared
	}
	return 0, false
}

func sessionBound(w *logical.Window, input logical.Traits, c logical.Column) (toEnd int64, ok bool) {
	toEnd = int64(slices.Index(w.Bounds[1:], c)) // window_end, or window_time just before it
	return toEnd, toEnd >= 0 && w.Session != nil && w.IsWatermarked(input)
}
