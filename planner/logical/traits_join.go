package logical

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/plan"
)

func (t *Traits) join(op *Join, left Traits) (changes string) {
	t.Sequence = Arbitrary
	event := catalog.TimeRole{Event: true}
	switch {
	case op.Lookup:
		t.Changes, t.Roles, t.Lag = left.Changes, left.Roles, left.Lag
	case op.Within != nil:
		t.Lag += op.Within.Lag()
		if t.setRole(op.Times[0], event); op.Kind != plan.Semi && op.Kind != plan.Anti {
			t.setRole(op.Times[1], event)
		}
	case op.Asof != "" && op.LooksForward(): // a row may wait any time for its match, and appears with it
		t.setRole(op.Times[1], event)
	case op.Asof != "":
		t.setRole(op.Times[0], event)
	case op.Kind != plan.Inner && op.Kind != plan.Semi:
		return "a later row can take back what an outer or anti join, or a subquery, has given"
	}
	return ""
}

// LooksForward reports whether an ASOF join takes a right row that is later than the left.
func (op *Join) LooksForward() bool { return op.Asof[0] == '<' }

// IsStrict reports whether an ASOF join rules out equal times.
func (op *Join) IsStrict() bool { return op.Asof == "<" || op.Asof == ">" }

// ToEnd is how long after the value of its WindowBounds the node gives a row.
func (n *Node) ToEnd() (toEnd int64) {
	for i, bound := range n.WindowBounds {
		toEnd = max(toEnd, n.Inputs[i].Traits.Roles[bound].ToEnd)
	}
	return toEnd
}

// eachWindow keeps the roles of the bounds of the windows at whose close the rows appear, unless they may be padded.
func (t *Traits) eachWindow(n *Node) {
	t.Sequence = Grouped
	whole := n.Inputs
	if join, ok := n.Op.(*Join); ok {
		if t.Sequence = Arbitrary; join.Kind == plan.Full {
			return
		} else if join.Kind != plan.Inner {
			whole = whole[:1]
		}
	}
	for i, input := range whole {
		bound := input.Traits.Roles[n.WindowBounds[i]]
		for c, role := range input.Traits.Roles {
			if role.Window && bound.ToEnd == n.ToEnd() && (role.Shared || !bound.Shared) {
				t.setRole(c, role)
			}
		}
	}
}
