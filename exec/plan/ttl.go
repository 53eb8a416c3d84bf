package plan

import "slices"

// Deadline adds a timestamptz column: the clock, plus TTL microseconds.
type Deadline struct {
	isOp
	TTL int64
}

// Additions passes the rows that are added, and drops retractions.
type Additions struct{ isOp }

// Forgets reports whether the graph drops state as the clock reaches its Deadlines. It does so in a step of its own,
// before an epoch's rows, so that those never meet what has been forgotten.
func (g *Graph) Forgets() bool {
	return slices.ContainsFunc(g.Nodes, func(n Node) bool {
		_, is := n.Op.(*Deadline)
		return is
	})
}
