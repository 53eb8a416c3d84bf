package logical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// Proctime returns a column of n that says when each row came to its stream, or zero if there is no one such time.
func (s *Space) Proctime(n *Node) Column {
	return s.carry(n, func(scan *Scan) Column { return s.stamp(&scan.Proctime, "proctime", vector.TimestampTZ) })
}

// Arrival returns a column of n that orders the rows of each stream as they came, or zero. Unless among is nil,
// only those scans count. It also returns the scans that it comes from.
func (s *Space) Arrival(n *Node, among []*Scan) (c Column, from []*Scan) {
	c = s.carry(n, func(scan *Scan) Column {
		if among != nil && !slices.Contains(among, scan) {
			return 0
		}
		from = append(from, scan)
		return s.stamp(&scan.Arrival, "arrival", vector.Int8)
	})
	return c, from
}

func (s *Space) stamp(c *Column, name string, kind vector.Kind) Column {
	if *c == 0 {
		*c = s.NewColumn(name, kind.Type())
	}
	return *c
}

// carry brings up to n the column that pick gives for the scan of a stream. It returns zero unless each row of n
// comes from exactly one row that has it.
func (s *Space) carry(n *Node, pick func(*Scan) Column) Column {
	switch op := n.Op.(type) {
	case *Scan:
		if op.Object.Kind == ast.Stream {
			return pick(op)
		}
	case *Union:
		return s.carryOver(&op.Columns, op.Sources, n.Inputs, pick)
	case *Ref:
		sources := [][]Column{op.Sources}
		c := s.carryOver(&op.Columns, sources, []*Node{op.Shared.Node}, pick)
		op.Sources = sources[0]
		return c
	}
	var carried []Column
	for _, input := range n.Inputs {
		if c := s.carry(input, pick); c != 0 && n.Outputs().Has(c) {
			carried = append(carried, c)
		}
	}
	if len(carried) != 1 {
		return 0
	}
	return carried[0]
}

// carryOver is carry for a node that passes on only the sources that it lists.
func (s *Space) carryOver(columns *[]Column, sources [][]Column, inputs []*Node, pick func(*Scan) Column) Column {
	below := make([]Column, len(inputs))
	for i, input := range inputs {
		if below[i] = s.carry(input, pick); below[i] == 0 {
			return 0
		}
	}
	for place, c := range *columns {
		if slices.EqualFunc(sources, below, func(own []Column, source Column) bool { return own[place] == source }) {
			return c
		}
	}
	for i := range sources {
		sources[i] = append(slices.Clip(sources[i]), below[i])
	}
	c := s.Copies(below[:1])[0]
	*columns = append(slices.Clip(*columns), c)
	return c
}

// ProctimeOf returns the scans of which a column of n is the Proctime, unchanged.
func (n *Node) ProctimeOf(c Column) (scans []*Scan) {
	switch op := n.Op.(type) {
	case *Scan:
		if op.Proctime == c {
			return []*Scan{op}
		}
	case *Map:
		if i := slices.Index(op.Columns, c); i >= 0 && op.Exprs[i].Op == expr.OpColumn {
			c = op.Exprs[i].Index
		}
	case *Ref:
		if i := slices.Index(op.Columns, c); i >= 0 {
			return op.Shared.Node.ProctimeOf(op.Sources[i])
		}
	case *Union:
		place := slices.Index(op.Columns, c)
		for i := 0; place >= 0 && i < len(n.Inputs); i++ {
			scans = append(scans, n.Inputs[i].ProctimeOf(op.Sources[i][place])...)
		}
		return scans
	}
	for _, input := range n.Inputs {
		scans = append(scans, input.ProctimeOf(c)...)
	}
	return scans
}
