package rewrite

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// revises reports whether windows are shown while rows can still change them.
func (r rewriter) revises() bool { return r.Early || r.Lateness > 0 }

// checkLateness refuses ALLOWED LATENESS unless late rows can correct every window, and everything after one.
func (r rewriter) checkLateness() error {
	var reason string
	windows := 0
	r.Root.Walk(func(n *logical.Node) {
		if w, ok := n.Op.(*logical.Window); ok && w.IsWatermarked(n.Inputs[0].Traits) && passesRowsOn(n.Inputs[0]) {
			windows++
		} else if ok {
			reason = "A window here is not directly over the event time of a stream."
		}
		if join, ok := n.Op.(*logical.Join); ok && (join.Within != nil || join.Asof != "") {
			reason = "A join by time leaves late rows out."
		}
		if leavesOutLateRows(n) {
			reason = "A pattern or an event-time OVER leaves late rows out."
		}
		for _, input := range n.Inputs {
			groups, isAggregate := n.Op.(*logical.Aggregate)
			if input.Traits.WindowBound(input.Outputs()) != 0 && !isStateless(n) && (!isAggregate || groups.Expiry == nil) {
				reason = "A window's rows are used here other than by grouping them by that window."
			}
		}
	})
	if windows == 0 && reason == "" {
		reason = "It has no TUMBLE, HOP, CUMULATE or SESSION."
	}
	if reason != "" {
		return sqlerr.New(pgerrcode.FeatureNotSupported, "ALLOWED LATENESS cannot be honoured for this query").WithDetail("%s", reason)
	}
	return nil
}

func isStateless(n *logical.Node) bool {
	switch n.Op.(type) {
	case *logical.Scan, *logical.Map, *logical.Filter, *logical.Expand, *logical.Union, *logical.Ref:
		return true
	}
	return false
}

// passesRowsOn reports whether a late row of a stream comes out of n.
func passesRowsOn(n *logical.Node) (passes bool) {
	passes = true
	n.Walk(func(n *logical.Node) { passes = passes && isStateless(n) })
	return passes
}
