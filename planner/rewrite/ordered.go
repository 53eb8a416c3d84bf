package rewrite

import (
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// noteBest notes how many of each partition's first rows the filter may want, if it bounds a row_number() or rank().
func noteBest(op *logical.Over, filter conditions) {
	if len(op.Calls) != 1 || op.Calls[0].Name != "row_number" && op.Calls[0].Name != "rank" {
		return
	}
	for _, e := range filter {
		column, operator, value := logical.Comparison(e)
		if column != op.Results[0] || operator != "<" && operator != "<=" && operator != "=" {
			continue
		}
		if value.MissValue(); value.Op != expr.OpConstant || value.Value.IsNull(0) {
			continue
		}
		best := max(value.Value.Words[0], 0)
		if operator == "<" {
			best = max(best-1, 0)
		}
		op.Best = &best
		return
	}
}

// chooseOver lets the watermark free an event-time OVER, and has a top-N do its work if that keeps less.
func (r rewriter) chooseOver(n *logical.Node, op *logical.Over) error {
	input := n.Inputs[0]
	op.Timed = input.Traits.InTimeOrder(op.Order) && input.Traits.WindowBound(logical.SetOf(op.Partition...)) == 0
	op.Final = op.Timed && r.Final && !frame.NeedsOf(op.Calls).Endless
	if op.Best == nil || op.Final { // which keeps only a count for each partition
		return nil
	}
	top := &logical.TopN{Partition: op.Partition, Order: op.Order, Count: *op.Best, Timed: op.Timed}
	switch {
	case op.Calls[0].Name == "row_number":
		top.Number, n.Op = op.Results[0], top
	case len(op.Order) > 0 && input.Traits.Changes == "":
		top.WithTies, op.Timed, op.Best, n.Inputs[0] = true, false, nil, logical.New(top, input)
		return r.chooseStreaming(n.Inputs[0])
	}
	return nil
}

func (r rewriter) checkMatch(op *logical.Match, input logical.Traits) error {
	if !r.Lasting || input.InTimeOrder(op.Order) {
		return nil
	}
	err := sqlerr.Unsupported("MATCH_RECOGNIZE that is not ordered by an event time, in a materialized view, sink or continuous query,").
		At(op.Pos).WithHint("Order it by the column of a stream's WATERMARK.")
	if input.Changes != "" {
		return err.WithDetail("Its input has none, because %s.", input.Changes)
	}
	return err
}

// leavesOutLateRows reports whether the node takes rows in the order of their event time.
func leavesOutLateRows(n *logical.Node) bool {
	switch op := n.Op.(type) {
	case *logical.Over:
		return op.Timed
	case *logical.TopN:
		return op.Timed
	case *logical.Match:
		return true
	}
	return false
}
