package frame

import (
	"math"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A Reach bounds which rows of a partition bear on each other's results.
type Reach struct {
	// Whole says that any may, and that the other fields mean nothing.
	Whole bool

	// Two rows may if they are within Rows rows, or within Groups groups of peers counting their own,
	// or if a Distance spans them.
	Rows, Groups int64
	Distances    []Distance

	// Running says that a row also bears on all later ones. For that, a Summary can stand in for
	// any but the first Head rows. If Summarized, it must come from Extend.
	Running, Summarized bool
	Head                int64

	op *plan.Over
}

// NewReach returns the reach of the calls over no rows: offsets that are arguments count once they are observed.
func NewReach(op *plan.Over, input []vector.Kind) *Reach {
	r := &Reach{op: op}
	for i := range op.Calls {
		call := &op.Calls[i]
		switch scope := scopeOf(call); scope {
		case itsFrame:
			r.addFrame(&call.Frame, input)
			r.Summarized = r.Summarized || call.Aggregate != nil && isRunning(&call.Frame)
		case thePartition:
			r.Whole = true
		case earlierPeers, earlierGroups:
			r.Groups, r.Summarized = max(r.Groups, 1), r.Summarized || scope == earlierGroups
			r.Running = true
		case earlierRows:
			r.Running = true
		case anOffset:
		}
	}
	return r
}

func scopeOf(call *plan.OverCall) scope {
	if call.Aggregate != nil {
		return itsFrame
	}
	return functions[call.Name].scope
}

func (r *Reach) addFrame(f *plan.Frame, input []vector.Kind) {
	r.Whole = r.Whole || f.End.Unbounded || f.Start.Unbounded && !isRunning(f)
	r.Running = r.Running || f.Start.Unbounded
	for _, b := range []plan.FrameBound{f.Start, f.End} {
		switch offset := min(b.Offset, math.MaxInt32); {
		case b.Unbounded:
		case f.Unit == "rows":
			r.Rows = max(r.Rows, offset)
		case f.Unit == "groups" || b.Side == 0:
			r.Groups = max(r.Groups, offset+1)
		default:
			r.Distances = append(r.Distances, newDistance(r.op, f, b, input))
		}
	}
}

// Observe widens the reach for the offsets in some rows.
func (r *Reach) Observe(rows *vector.Batch) {
	for i := range r.op.Calls {
		switch call := &r.op.Calls[i]; {
		case scopeOf(call) == anOffset:
			r.Rows = max(r.Rows, greatestCount(rows, call))
		case scopeOf(call) == itsFrame && call.Aggregate == nil && call.Frame.Start.Unbounded:
			r.Head = max(r.Head, greatestCount(rows, call))
		}
	}
}

func greatestCount(rows *vector.Batch, call *plan.OverCall) (greatest int64) {
	for row := range int32(rows.Len) {
		n, _ := countAt(rows, call, row)
		greatest = max(greatest, n, -n)
	}
	return greatest
}
