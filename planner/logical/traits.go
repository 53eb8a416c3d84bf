package logical

import (
	"fmt"
	"maps"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
)

// Traits are what is known of a node's output.
type Traits struct {
	// Changes, unless empty, says why a row could be retracted. In a snapshot none is.
	Changes string
	// Roles has the columns that are tied to the watermark. There are none in a snapshot, or if rows can change.
	// All the window bounds of a row are of windows that end together, unless one is Shared.
	Roles    map[Column]catalog.TimeRole
	Sequence Sequence
	// Lag is how far the watermark trails those of the streams.
	Lag int64
	// Together, unless empty, has columns such that rows which agree in them all come in one step.
	Together Set
}

// A Sequence says what order a node's rows come in.
type Sequence uint8

// The sequences, from the most to the least orderly.
const (
	Arrival   Sequence = iota // always the same one
	Grouped                   // that of a hash table, which is worth sorting for a reader
	Arbitrary                 // that of a join
)

// WindowBound returns the column that is the nearest to the end of a closing window, or zero.
func (t Traits) WindowBound(among Set) (bound Column) {
	for _, c := range slices.Sorted(maps.Keys(t.Roles)) {
		if role := t.Roles[c]; role.Window && among.Has(c) && (bound == 0 || role.ToEnd < t.Roles[bound].ToEnd) {
			bound = c
		}
	}
	return bound
}

// Analyze sets the node's Traits from those of its inputs.
func (n *Node) Analyze(lasting bool) {
	var t Traits
	for _, input := range n.Inputs {
		if t.Changes == "" {
			t.Changes = input.Traits.Changes
		}
		t.Sequence, t.Lag = max(t.Sequence, input.Traits.Sequence), max(t.Lag, input.Traits.Lag)
	}
	changes := t.derive(n, lasting)
	if t.Changes == "" && lasting {
		t.Changes = changes
	}
	if t.Changes != "" || !lasting {
		t.Roles = nil
	}
	n.Traits = t
}

const revised = "its windows are shown while rows can still change them"

// derive works out roles and sequence, and returns why the node itself would retract rows.
func (t *Traits) derive(n *Node, lasting bool) (changes string) {
	if n.WindowBounds != nil {
		t.eachWindow(n)
		return ""
	}
	switch op := n.Op.(type) {
	case *Scan:
		return t.scan(op)
	case *Filter, *Expand:
		t.Roles, t.Together = n.Inputs[0].Traits.Roles, n.Inputs[0].Traits.Together
	case *CountWindow:
		if t.Together = SetOf(op.ID).With(SetOf(op.Partition...)); len(op.Partition) > 0 {
			t.Sequence = Grouped
		}
	case *Map:
		t.Roles, t.Together = maps.Clone(n.Inputs[0].Traits.Roles), n.Inputs[0].Traits.Together
		for i, e := range op.Exprs {
			if e.Op == expr.OpColumn {
				t.setRole(op.Columns[i], t.Roles[e.Index])
			}
		}
	case *During:
		return t.during(op)
	case *Union:
		t.union(op, n.Inputs)
	case *Ref:
		*t = op.Shared.Node.Traits
		t.Roles = nil
		t.union(&Union{op.Columns, [][]Column{op.Sources}}, []*Node{op.Shared.Node})
	case *Window:
		if t.window(op, n.Inputs[0].Traits); op.Slice == nil && op.Revision != (plan.Revision{}) {
			return revised
		}
	case *Aggregate:
		return t.aggregate(op, n.Inputs[0].Traits)
	case *Join:
		return t.join(op, n.Inputs[0].Traits)
	case *TopN:
		if op.TakesFirst(n.Inputs[0].Traits) {
			t.Roles, t.Sequence = n.Inputs[0].Traits.Roles, Arrival
			return ""
		}
		if t.Sequence = Grouped; !lasting && len(op.Partition) == 0 && !op.WithTies {
			t.Sequence = Arrival
		}
		return "a later row can push an earlier one out of a top-N, LIMIT or DISTINCT ON"
	case *Over:
		return t.over(op, n.Inputs[0].Traits)
	case *Match:
		t.match(op, n.Inputs[0].Traits)
	case *Recursion:
		t.Sequence = Arrival
	}
	return ""
}

// TakesFirst reports whether the node keeps rows in the order in which they come.
func (op *TopN) TakesFirst(input Traits) bool {
	return op.Stepwise || len(op.Order)+len(op.Partition) == 0 && op.Number == 0 && input.Changes == "" && input.Sequence == Arrival
}

func (t *Traits) setRole(c Column, role catalog.TimeRole) {
	if role == (catalog.TimeRole{}) {
		return
	}
	if t.Roles == nil {
		t.Roles = map[Column]catalog.TimeRole{}
	}
	t.Roles[c] = role
}

func (t *Traits) scan(op *Scan) (changes string) {
	o := op.Object
	for i, c := range op.Columns {
		t.setRole(c, o.Columns[op.Positions[i]].Role)
	}
	if op.ByClock {
		t.Roles = map[Column]catalog.TimeRole{op.Proctime: {Event: true}}
	}
	if t.Lag = o.Lag; o.Kind == ast.MaterializedView && !o.InOrder {
		t.Sequence = Grouped
	}
	if o.MayRetract() {
		return fmt.Sprintf("the rows of %s %q can change", o.Noun(), o.Name)
	}
	return ""
}

func (t *Traits) during(op *During) (changes string) {
	if t.Sequence = max(t.Sequence, Grouped); slices.ContainsFunc(op.Bounds, func(b plan.Bound) bool { return b.Until }) {
		return "a comparison with now() takes rows away as the clock moves"
	}
	return ""
}

func (t *Traits) union(op *Union, inputs []*Node) {
	for i, c := range op.Columns {
		role := inputs[0].Traits.Roles[op.Sources[0][i]]
		for j, input := range inputs {
			if input.Traits.Roles[op.Sources[j][i]] != role {
				role = catalog.TimeRole{}
			}
		}
		t.setRole(c, role)
	}
}

// IsWatermarked reports whether the window closes, given the traits of its input.
func (w *Window) IsWatermarked(input Traits) bool {
	role := input.Roles[w.Time]
	return role.Event || role.Window && w.Slice != nil
}

func (t *Traits) window(op *Window, input Traits) {
	if op.Session == nil || op.Slice != nil {
		for c, role := range input.Roles {
			if role.Window && op.Slice == nil && op.IsWatermarked(input) { // the new bounds take over
				role = catalog.TimeRole{Event: role.Event}
			}
			t.setRole(c, role)
		}
	} else {
		t.Sequence = Grouped
	}
	if op.IsWatermarked(input) {
		t.bound(op)
	}
}

func (t *Traits) bound(w *Window) {
	if w.Hop != nil {
		t.setRole(w.Bounds[0], catalog.TimeRole{Window: true, ToEnd: w.Hop.Size, Shared: w.Hop.Cumulate})
	} else if w.Session != nil && w.Slice == nil {
		t.Lag++
	}
	t.setRole(w.Bounds[1], catalog.TimeRole{Event: true, Window: true})
	t.setRole(w.Bounds[2], catalog.TimeRole{Event: true, Window: true, ToEnd: 1})
}

func (t *Traits) aggregate(op *Aggregate, input Traits) (changes string) {
	if t.Sequence = Grouped; len(op.Keys) == 0 && op.Window == nil {
		t.Sequence = Arrival
	}
	if op.Expiry != nil || op.Window != nil && op.Window.Revision != (plan.Revision{}) {
		return revised
	}
	if op.Resets {
		return "RESET empties its groups"
	}
	if op.Window == nil && (len(op.Calls) == 0 || op.Stepwise) {
		return ""
	}
	if op.Window == nil {
		return "it groups rows by no window over a watermark, so a later row can change a group"
	}
	if t.bound(op.Window); op.Window.Session != nil {
		t.Lag++
	}
	for _, key := range op.Keys {
		if role := input.Roles[key]; role.Window && op.Window.Inherited {
			t.setRole(key, role)
		}
	}
	return ""
}
