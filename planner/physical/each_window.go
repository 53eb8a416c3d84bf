package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
)

// modeOf is the mode of an operator that eachWindow may wrap.
func (b *Builder) modeOf(n *logical.Node) plan.Mode {
	if n.WindowBounds != nil {
		return plan.Once
	}
	return b.mode(n.Inputs...)
}

// eachWindow has op run as windows close, if n waits for them. keys has the columns that lead each input.
func (b *Builder) eachWindow(n *logical.Node, op plan.Op, keys ...[]logical.Column) plan.Op {
	if n.WindowBounds == nil {
		return op
	}
	place := 0
	for !slices.EqualFunc(keys, n.WindowBounds, func(keys []logical.Column, bound logical.Column) bool { return keys[place] == bound }) {
		place++
	}
	return &plan.EachWindow{Run: plan.Node{Op: op}, Bound: place, ToEnd: n.ToEnd()}
}
