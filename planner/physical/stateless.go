package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
)

func (b *Builder) scan(op *logical.Scan, lookup *plan.Lookup) Rows {
	stamps := plan.Stamps{Proctime: op.Proctime != 0, Arrival: op.Arrival != 0, ByClock: op.ByClock}
	layout := slices.DeleteFunc(append(slices.Clone(op.Columns), op.Proctime, op.Arrival), func(c logical.Column) bool { return c == 0 })
	if stamps != (plan.Stamps{}) {
		lookup = nil // an index does not know when rows came
	}
	scan := &plan.Scan{Relation: op.Object.ID, File: op.Object.File, Columns: op.Positions, Stamps: stamps, First: op.First, Lookup: lookup}
	if op.Object.IsExternal() {
		scan.Width = len(op.Object.Columns)
	}
	r := b.add(scan, layout)
	if op.Late != 0 {
		time := slices.Index(op.Positions, op.Object.Watermark.Column)
		r = b.add(&plan.MarkLate{Time: time}, append(slices.Clone(layout), op.Late), r.forward())
	}
	if op.ByClock && op.Object.Watermark != nil {
		r = b.add(&plan.ClearLate{}, r.columns, r.forward())
	}
	return r
}

func (b *Builder) extend(r Rows, op *logical.Map, needed logical.Set) Rows {
	layout := needed.List()
	exprs := make([]*expr.Expr, len(layout))
	for i, c := range layout {
		if added := slices.Index(op.Columns, c); added >= 0 {
			exprs[i] = op.Exprs[added]
		} else {
			exprs[i] = b.Read(c)
		}
	}
	return b.project(r, layout, exprs)
}

func (b *Builder) filter(n *logical.Node, op *logical.Filter) (r Rows) {
	if scan, ok := n.Inputs[0].Op.(*logical.Scan); ok && !b.Lasting && scan.Late == 0 {
		r = b.scan(scan, chooseLookup(scan, op.Conditions))
	} else {
		r = b.Lower(n.Inputs[0])
	}
	layout := n.Needed.List()
	return b.add(&plan.Filter{Condition: r.positional(expr.And(op.Conditions...)), Columns: r.placesOf(layout)}, layout, r.forward())
}

func (b *Builder) union(n *logical.Node, op *logical.Union) Rows {
	if len(n.Inputs) == 1 {
		return b.Lower(n.Inputs[0]).renamed(op.Columns, op.Sources[0])
	}
	edges := make([]plan.Edge, len(n.Inputs))
	for i, input := range n.Inputs {
		edges[i] = b.Arrange(b.Lower(input), op.Sources[i]).forward()
	}
	return b.add(&plan.Union{}, op.Columns, edges...)
}

// narrowed returns rows that have just the columns that are needed of n, and those columns.
func (b *Builder) narrowed(n *logical.Node) (Rows, []logical.Column) {
	layout := n.Needed.List()
	return b.Arrange(b.Lower(n), layout), layout
}

func (b *Builder) expand(n *logical.Node, op *logical.Expand) Rows {
	r, layout := b.narrowed(n.Inputs[0])
	args, ordinality := r.placesOf(op.Args), op.Ordinal != 0
	if layout = slices.Concat(layout, op.Values); ordinality {
		layout = append(layout, op.Ordinal)
	}
	if op.Series {
		return b.add(&plan.Series{Start: args[0], Stop: args[1], Step: args[2], Ordinality: ordinality}, layout, r.forward())
	}
	return b.add(&plan.Unnest{Arrays: args, Ordinality: ordinality}, layout, r.forward())
}

// Sink ends the graph with a sink.
func (b *Builder) Sink(r Rows) { b.add(&plan.Sink{}, nil, r.forward()) }

// Return makes rows the graph's result.
func (b *Builder) Return(r Rows) {
	if r.node != len(b.Graph.Nodes)-1 {
		b.known = nil
		b.add(&plan.Union{}, r.columns, r.forward())
	}
}
