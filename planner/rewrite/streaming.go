package rewrite

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// chooseStreaming settles how a node deals with time, once that is settled for its inputs, and analyzes it.
func (r rewriter) chooseStreaming(n *logical.Node) (err error) {
	if op, ok := n.Op.(*logical.Over); ok { // it may become a top-N
		if err := r.chooseOver(n, op); err != nil {
			return err
		}
	}
	if r.closeByWindow(n) {
		n.Analyze(r.Lasting)
		return nil
	}
	switch op := n.Op.(type) {
	case *logical.Join:
		err = r.chooseJoin(n, op)
	case *logical.Aggregate:
		if !r.sliceWindow(n, op) && r.Lasting {
			r.closeByBound(n, op)
			together := n.Inputs[0].Traits.Together
			op.Stepwise = !together.IsEmpty() && logical.SetOf(op.Keys...).Covers(together)
		}
	case *logical.Window:
		if op.Session != nil && r.Lasting && !op.IsWatermarked(n.Inputs[0].Traits) {
			err = r.sessionsByOver(n, op)
		} else if op.Session != nil {
			op.Revision = plan.Revision{Early: r.Early, Lateness: r.Lateness}
		}
	case *logical.CountWindow:
		if input := n.Inputs[0].Traits; input.Changes != "" || input.Sequence != logical.Arrival {
			return sqlerr.Unsupported("COUNT_WINDOW over rows that can change, or have no order of arrival,").At(op.Pos).
				WithHint("Use it on a stream, or in a snapshot on a table or a subquery with ORDER BY.")
		}
	case *logical.TopN:
		r.takeStepwise(n, op)
	case *logical.Match:
		err = r.checkMatch(op, n.Inputs[0].Traits)
	case *logical.Recursion:
		if r.Lasting {
			return sqlerr.Unsupported("WITH RECURSIVE in a materialized view, sink or continuous query").At(op.Pos)
		}
	}
	n.Analyze(r.Lasting)
	return cmp.Or(err, checkReset(n))
}

// sliceWindow has an aggregate that groups by a window take each row once, by its slice, and not once for each window.
func (r rewriter) sliceWindow(n *logical.Node, op *logical.Aggregate) bool {
	var between []*logical.Node
	var reads logical.Set
	filtered := false
	below := n.Inputs[0]
	for ; ; below = below.Inputs[0] {
		_, isFilter := below.Op.(*logical.Filter)
		if _, isMap := below.Op.(*logical.Map); !isMap && !isFilter {
			break
		}
		between, reads, filtered = append(between, below), reads.With(below.Reads()), filtered || isFilter
	}
	w, ok := below.Op.(*logical.Window)
	if !ok || r.Lasting && !w.IsWatermarked(below.Inputs[0].Traits) {
		return false
	}
	if c := w.Calendar; c != nil && !c.Cumulate && slices.Contains(op.Keys, w.Bounds[0]) && !slices.Contains(op.Keys, w.Bounds[1]) {
		op.Keys = append(op.Keys, w.Bounds[1]) // it follows from the start, and says when the group closes
	}
	if w.Calendar != nil || w.Hop != nil && (r.revises() || w.Hop.Cumulate && !logical.SetOf(op.Keys...).Meets(logical.SetOf(w.Bounds[1:]...))) {
		return false
	}
	for _, call := range op.Calls {
		reads.Add(call.Args...)
		reads.Add(call.Filter)
	}
	bounds, keys := logical.SetOf(w.Bounds[:]...), logical.SetOf(op.Keys...)
	others := keys.Without(bounds).List()
	if !keys.Meets(bounds) || reads.Meets(bounds) ||
		w.Session != nil && (filtered || !slices.Equal(others, logical.SetOf(w.Partition...).List())) {
		return false
	}
	r.slice(w)
	op.Keys, op.Window = others, w
	for _, changed := range slices.Backward(append(between, below)) {
		changed.Analyze(r.Lasting)
	}
	return true
}

func (r rewriter) slice(w *logical.Window) {
	t := r.Type(w.Time)
	if w.Earliest == 0 {
		w.Earliest = w.Time
	}
	if w.Slice = []logical.Column{r.NewColumn("slice", t)}; w.Hop != nil {
		w.Slice = append(w.Slice, r.NewColumn("last_slice", t))
	}
}

// closeByBound has an aggregate that groups by a bound of some window close when that window does.
func (r rewriter) closeByBound(n *logical.Node, op *logical.Aggregate) {
	input := n.Inputs[0]
	bound := input.Traits.WindowBound(logical.SetOf(op.Keys...))
	if bound == 0 {
		return
	}
	toEnd, earliest := input.Traits.Roles[bound].ToEnd, bound
	for _, c := range input.Outputs().List() {
		if role := input.Traits.Roles[c]; role.Event && !role.Window {
			earliest = c
		}
	}
	if r.revises() {
		op.Expiry, op.Earliest = &plan.Expiry{Revision: plan.Revision{Early: r.Early, Lateness: r.Lateness}, Key: bound, ToEnd: toEnd}, earliest
		return
	}
	// The last microsecond of that window is a window that ends with it.
	w := &logical.Window{Hop: new(window.NewHop(1, 1, 0)), Time: bound, Shift: toEnd - 1, Earliest: earliest, Inherited: true}
	copy(w.Bounds[:], r.Copies([]logical.Column{bound, bound, bound}))
	r.slice(w)
	op.Window, n.Inputs[0] = w, logical.New(w, input)
	n.Inputs[0].Analyze(r.Lasting)
}

// takeStepwise lets a LIMIT with no order take the first rows of closing windows, and be done.
func (r rewriter) takeStepwise(n *logical.Node, op *logical.TopN) {
	input := n.Inputs[0]
	if !r.Lasting || len(op.Order)+len(op.Partition) > 0 || op.Number != 0 || input.Traits.Changes != "" || op.TakesFirst(input.Traits) {
		return
	}
	if bound := input.Traits.WindowBound(input.Outputs()); bound != 0 {
		op.Stepwise, op.Ties = true, append([]logical.Column{bound}, op.Ties...)
	}
}

// sessionsByOver finds sessions that no watermark closes with window functions, which revise them as rows change.
func (r rewriter) sessionsByOver(n *logical.Node, w *logical.Window) (err error) {
	call := func(name string, args ...*expr.Expr) *expr.Expr {
		e, callErr := r.Call(name, true, args, 0)
		if callErr != nil {
			err, e = callErr, args[0]
		}
		return e
	}
	rows := logical.Where(n.Inputs[0], expr.Not(expr.IsNull(r.Read(w.Time))))
	over := func(partition []logical.Column, order []vector.SortKey, result vector.Type, f plan.OverCall) logical.Column {
		f.Frame = plan.Frame{Unit: "range", Start: plan.FrameBound{Side: -1, Unbounded: true}}
		c := r.NewColumn(f.Name, result)
		rows = logical.New(&logical.Over{Partition: partition, Order: order, Calls: []plan.OverCall{f}, Results: []logical.Column{c}}, rows)
		return c
	}
	t, byTime := r.Type(w.Time), []vector.SortKey{{Column: w.Time}}
	gap := logical.Micros(w.Session.Gap)
	previous := over(w.Partition, byTime, t, plan.OverCall{Name: "lag", Columns: []int{w.Time}})
	rows, starts := r.Compute(rows, call(">", r.Read(w.Time), call("+", r.Read(previous), gap)))
	number := over(w.Partition, byTime, vector.Int8.Type(), plan.OverCall{Aggregate: &aggregate.Spec{Name: "count"}, Filter: starts[0]})
	extreme := func(name string) *expr.Expr {
		spec := &aggregate.Spec{Name: name, Args: []vector.Kind{t.Kind}}
		return r.Read(over(append(slices.Clone(w.Partition), number), nil, t, plan.OverCall{Aggregate: spec, Columns: []int{w.Time}}))
	}
	start, end := extreme("min"), call("+", extreme("max"), gap)
	*n = *logical.New(&logical.Map{Columns: w.Bounds[:], Exprs: []*expr.Expr{start, end, call("-", end, logical.Micros(1))}}, rows)
	rows.Walk(func(n *logical.Node) { n.Analyze(r.Lasting) })
	return err
}
