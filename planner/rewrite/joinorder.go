package rewrite

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
)

// A joinGraph is the inputs of adjacent inner joins, and the conditions between them.
type joinGraph struct {
	parts []*joinPart // by the leaf that each holds; the leaves of one part share it
	edges []*joinEdge
}

// A joinPart is the leaves that have been joined so far.
type joinPart struct {
	node    *logical.Node
	columns logical.Set
}

type joinEdge struct {
	condition   *expr.Expr
	leaves      []int
	selectivity float64
}

// orderJoins rebuilds a tree of inner joins. It always makes the join with the smallest result among those that have
// a condition, so a cross product comes only when nothing else is left.
func (r rewriter) orderJoins(n *logical.Node, filter conditions) *logical.Node {
	leaves, inside := r.flatten(n)
	g := joinGraph{parts: make([]*joinPart, len(leaves))}
	for i, leaf := range leaves {
		g.parts[i] = &joinPart{leaf, leaf.Outputs()}
	}
	own := make([]conditions, len(leaves))
	var above conditions
	for _, e := range slices.Concat(inside, filter) {
		switch edge := g.edgeFor(e); {
		case e.Volatile():
			above = append(above, e)
		case len(edge.leaves) > 1:
			g.edges = append(g.edges, edge)
		default:
			leaf := append(edge.leaves, 0)[0]
			own[leaf] = append(own[leaf], e)
		}
	}
	for i, part := range g.parts {
		part.node = r.push(part.node, own[i])
	}
	for range len(leaves) - 1 {
		a, b := r.timelyPair(&g)
		if a == nil {
			a, b = g.cheapestPair()
		}
		g.join(a, b)
	}
	return logical.Where(g.parts[0].node, above...)
}

func (r rewriter) flatten(n *logical.Node) (leaves []*logical.Node, filter conditions) {
	switch op := n.Op.(type) {
	case *logical.Filter:
		leaves, filter = r.flatten(n.Inputs[0])
		return leaves, append(filter, r.simplify(op.Conditions)...)
	case *logical.Join:
		if op.Kind == plan.Inner && !op.IsOneWay() {
			leaves, filter = r.flatten(n.Inputs[0])
			moreLeaves, more := r.flatten(n.Inputs[1])
			return append(leaves, moreLeaves...), slices.Concat(filter, more, r.simplify(op.Conditions))
		}
	}
	return []*logical.Node{n}, nil
}

func (g *joinGraph) edgeFor(e *expr.Expr) *joinEdge {
	edge, reads := &joinEdge{condition: e, selectivity: logical.Selectivity(e)}, logical.ColumnsIn(e)
	for i, part := range g.parts {
		if part.columns.Meets(reads) {
			edge.leaves = append(edge.leaves, i)
		}
	}
	if len(edge.leaves) == 2 {
		a, b := g.parts[edge.leaves[0]], g.parts[edge.leaves[1]]
		if _, _, equated := logical.EquatedSides(e, a.columns, b.columns); equated {
			// Most equalities refer to a key of the smaller relation.
			edge.selectivity = 1 / min(a.node.Estimate(), b.node.Estimate())
		}
	}
	return edge
}

// spans returns the two parts that an edge connects, if it connects just two.
func (g *joinGraph) spans(edge *joinEdge) (a, b *joinPart) {
	a = g.parts[edge.leaves[0]]
	for _, leaf := range edge.leaves {
		if part := g.parts[leaf]; part != a && b == nil {
			b = part
		} else if part != a && part != b {
			return nil, nil
		}
	}
	return a, b
}

func (g *joinGraph) cheapestPair() (a, b *joinPart) {
	var least float64
	for _, edge := range g.edges {
		if x, y := g.spans(edge); y != nil {
			if rows := x.node.Estimate() * y.node.Estimate() * edge.selectivity; a == nil || rows < least {
				a, b, least = x, y, rows
			}
		}
	}
	if a != nil {
		return a, b
	}
	candidates := g.parts
	if len(g.edges) > 0 { // it needs three parts or more, so start on those
		candidates = nil
		for _, leaf := range g.edges[0].leaves {
			candidates = append(candidates, g.parts[leaf])
		}
	}
	smaller := func(x, y *joinPart) int { return cmp.Compare(x.node.Estimate(), y.node.Estimate()) }
	a = slices.MinFunc(candidates, smaller)
	return a, slices.MinFunc(slices.DeleteFunc(slices.Clone(candidates), func(p *joinPart) bool { return p == a }), smaller)
}

// join merges two parts, with the smaller on the right.
func (g *joinGraph) join(a, b *joinPart) {
	if a.node.Estimate() < b.node.Estimate() {
		a, b = b, a
	}
	op, selectivity := &logical.Join{Kind: plan.Inner}, 1.0
	g.edges = slices.DeleteFunc(g.edges, func(edge *joinEdge) bool {
		x, y := g.spans(edge)
		if x == a && y == b || x == b && y == a {
			op.Conditions, selectivity = append(op.Conditions, edge.condition), min(selectivity, edge.selectivity)
			return true
		}
		return false
	})
	joined := &joinPart{logical.New(op, a.node, b.node), a.columns.With(b.columns)}
	joined.node.SetEstimate(a.node.Estimate() * b.node.Estimate() * selectivity)
	for i, part := range g.parts {
		if part == a || part == b {
			g.parts[i] = joined
		}
	}
}
