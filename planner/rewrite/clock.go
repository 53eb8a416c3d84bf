package rewrite

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// chooseClocks lets the clock be the watermark of each scan whose proctime has windows or patterns over it, or that has no other.
func (r rewriter) chooseClocks() {
	if !r.Lasting {
		return
	}
	r.Root.Walk(func(n *logical.Node) {
		var time logical.Column
		switch op := n.Op.(type) {
		case *logical.Scan:
			op.ByClock = op.Proctime != 0 && op.Object.Watermark == nil
		case *logical.Window:
			time = op.Time
		case *logical.Match:
			if len(op.Order) > 0 {
				time = op.Order[0].Column
			}
		}
		if time == 0 {
			return
		}
		for _, scan := range n.Inputs[0].ProctimeOf(time) {
			scan.ByClock = true
		}
	})
}

// markResets finds the aggregate that RESET starts again: one in each branch of a union.
func (r rewriter) markResets() error {
	if r.Reset == (plan.Trigger{}) {
		return nil
	}
	outermost, ambiguous := outermostAggregates(r.Root)
	if ambiguous {
		return errReset("Both sides of a join have an aggregate, so neither is the outermost.")
	}
	if len(outermost) == 0 {
		return errReset("It has no aggregate to start again, or only one that a WITH query or view shares among several readers.")
	}
	for _, op := range outermost {
		op.Resets = true
	}
	return nil
}

func outermostAggregates(n *logical.Node) (outermost []*logical.Aggregate, ambiguous bool) {
	if op, ok := n.Op.(*logical.Aggregate); ok {
		return []*logical.Aggregate{op}, false
	}
	_, isUnion := n.Op.(*logical.Union)
	for _, input := range n.Inputs {
		own, unclear := outermostAggregates(input)
		ambiguous = ambiguous || unclear || !isUnion && len(own) > 0 && len(outermost) > 0
		outermost = slices.Concat(outermost, own)
	}
	return outermost, ambiguous
}

// checkReset refuses to reset an aggregate for which that has no meaning.
func checkReset(n *logical.Node) error {
	op, ok := n.Op.(*logical.Aggregate)
	switch {
	case !ok || !op.Resets:
		return nil
	case op.Window != nil || op.Expiry != nil || op.Stepwise:
		return errReset("Its outermost aggregate groups by a window, and each window starts from nothing already.")
	case n.Inputs[0].Traits.Changes != "":
		return errReset("A row that was counted before a reset could be taken back after it, because " + n.Inputs[0].Traits.Changes + ".")
	}
	return nil
}

func errReset(reason string) error {
	return sqlerr.New(pgerrcode.FeatureNotSupported, "RESET cannot be honoured for this query").WithDetail("%s", reason)
}
