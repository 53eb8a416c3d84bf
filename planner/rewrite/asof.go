package rewrite

import (
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// asofByOver makes an ASOF join of operators that revise their rows. The rows of both sides are put in one order, in which
// a window function finds each left row's nearest right time. A plain join then fetches the right row with that time.
func (r rewriter) asofByOver(n *logical.Node, op *logical.Join) error {
	left, right, t := n.Inputs[0], n.Inputs[1], r.Type(op.Times[1])
	own := left.Outputs().List()
	var leftKeys, rightKeys []*expr.Expr
	for _, e := range op.Conditions {
		if l, r, equated := logical.EquatedSides(e, left.Outputs(), right.Outputs()); equated {
			leftKeys, rightKeys = append(leftKeys, l), append(rightKeys, r)
		}
	}
	right, keys := r.Compute(right, rightKeys...)
	right = logical.New(&logical.TopN{Partition: append(slices.Clone(keys), op.Times[1]), Count: 1}, right)
	marks := logical.Share(right)

	// Both sides become: the keys, the time, the time again if it is a right row, whether it is a left row, a left row's columns.
	leftRow := append(leftKeys, r.Read(op.Times[0]), expr.Null(t), expr.Bool(true))
	sources := append(slices.Clone(keys), op.Times[1], op.Times[1])
	copies := r.Copies(sources)
	var rightRow []*expr.Expr
	for _, c := range copies {
		rightRow = append(rightRow, r.Read(c))
	}
	rightRow = append(rightRow, expr.Bool(false))
	for _, c := range own {
		leftRow, rightRow = append(leftRow, r.Read(c)), append(rightRow, expr.Null(r.Type(c)))
	}
	left, leftSources := r.Compute(left, leftRow...)
	padded, rightSources := r.Compute(marks(copies, sources), rightRow...)
	added := r.Copies(leftSources[:len(keys)+3])
	rows := logical.New(&logical.Union{Columns: slices.Concat(added, own), Sources: [][]logical.Column{leftSources, rightSources}}, left, padded)

	time, rightTime, isLeft, nearest := added[len(keys)], added[len(keys)+1], added[len(keys)+2], r.NewColumn("nearest", t)
	extreme := map[bool]string{false: "max", true: "min"}[op.LooksForward()]
	rows = logical.New(&logical.Over{
		Partition: added[:len(keys)], Results: []logical.Column{nearest},
		// A left row with no time comes first, and so sees no right row.
		Order: []vector.SortKey{{Column: time, Descending: op.LooksForward(), NullsFirst: true}, {Column: isLeft, Descending: op.IsStrict()}},
		Calls: []plan.OverCall{{
			Aggregate: &aggregate.Spec{Name: extreme, Args: []vector.Kind{t.Kind}}, Columns: []int{rightTime},
			Frame: plan.Frame{Unit: "rows", Start: plan.FrameBound{Side: -1, Unbounded: true}},
		}},
	}, rows)
	found, err := r.Call("=", true, []*expr.Expr{r.Read(nearest), r.Read(op.Times[1])}, op.Pos)
	*n = *logical.New(&logical.Join{Kind: op.Kind, Conditions: append(op.Conditions, found)}, logical.Where(rows, r.Read(isLeft)), right)
	n.Walk(func(n *logical.Node) { n.Analyze(r.Lasting) })
	if r.Lasting {
		n.Inputs[0].Traits.Changes = "an ASOF JOIN that is not between two event times revises a row when a nearer match comes"
	}
	return err
}
