// Package rewrite turns a bound query into one that is cheaper to run and has the same answer.
package rewrite

import (
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/planner/logical"
)

type rewriter struct{ *logical.Query }

// Optimize applies every rule, in place. Afterwards each node has its Traits and Needed.
func Optimize(q *logical.Query) error {
	r := rewriter{q}
	r.inlineSingleRefs()
	for _, shared := range q.Root.CountRefs() {
		shared.Node = r.push(shared.Node, nil)
	}
	q.Root = r.push(q.Root, nil)
	r.groupDistinctCounts()
	r.chooseClocks()
	err := r.markResets()
	q.Root.Walk(func(n *logical.Node) {
		if err == nil {
			err = r.chooseStreaming(n)
		}
	})
	if err == nil && r.Lateness > 0 {
		err = r.checkLateness()
	}
	if err != nil {
		return err
	}
	r.prune()
	return r.foldConstants()
}

// inlineSingleRefs dissolves sharing that has one reader, so that its filters can be pushed in.
func (r rewriter) inlineSingleRefs() {
	r.Root.CountRefs()
	r.Root.Walk(func(n *logical.Node) {
		if ref, ok := n.Op.(*logical.Ref); ok && ref.Shared.Refs == 1 {
			*n = *logical.Rename(ref.Shared.Node, ref.Columns, ref.Sources)
		}
	})
}

// foldConstants computes constants last, so that one which nothing reads raises no error.
func (r rewriter) foldConstants() (err error) {
	var folder expr.Folder
	r.Root.Walk(func(n *logical.Node) {
		exprs := n.Exprs()
		for i := 0; i < len(exprs) && err == nil; i++ {
			exprs[i], err = folder.Fold(exprs[i], r.Zone)
		}
	})
	return err
}
