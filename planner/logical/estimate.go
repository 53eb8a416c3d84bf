package logical

import (
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
)

// Estimate guesses how many rows the node has. Only how guesses compare matters.
func (n *Node) Estimate() float64 {
	if n.estimate == 0 {
		n.estimate = max(n.guess(), 1)
	}
	return n.estimate
}

// SetEstimate gives a better guess than Estimate would make.
func (n *Node) SetEstimate(rows float64) { n.estimate = max(rows, 1) }

func (n *Node) guess() float64 {
	const (
		rowsPerGroup    = 10
		valuesPerSeries = 1000
		unbounded       = 1e30
	)
	var rows float64
	for _, input := range n.Inputs {
		rows += input.Estimate()
	}
	switch op := n.Op.(type) {
	case *Scan:
		return op.Rows
	case *Values:
		return float64(op.Rows.Len)
	case *Ref:
		return op.Shared.Node.Estimate()
	case *Working:
		return unbounded // so that it is never the side of a join that must end first
	case *Filter:
		return rows * Selectivity(expr.And(op.Conditions...))
	case *Join:
		if op.Kind != plan.Full {
			return n.Inputs[0].Estimate()
		}
	case *Aggregate:
		if len(op.Keys) == 0 {
			return 1
		}
		return rows / rowsPerGroup
	case *TopN:
		if len(op.Partition) == 0 && op.Count != plan.None {
			return min(rows, float64(op.Count))
		}
	case *Expand:
		return rows * valuesPerSeries
	}
	return rows
}

// Selectivity guesses the share of rows that meet a condition.
func Selectivity(e *expr.Expr) float64 {
	const equality, other = 0.02, 0.3
	switch {
	case e.Op == expr.OpAnd:
		share := 1.0
		for _, arg := range e.Args {
			share *= Selectivity(arg)
		}
		return share
	case e.Op == expr.OpOr:
		share := 0.0
		for _, arg := range e.Args {
			share += Selectivity(arg)
		}
		return min(share, 1)
	case e.Name == "=" || e.Name == expr.NameIn:
		return min(equality*float64(len(e.Args)-1), other)
	}
	return other
}
