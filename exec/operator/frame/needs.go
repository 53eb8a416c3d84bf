package frame

import (
	"math"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/window"
)

// Needs says which rows decide a row's results, in a partition that is ordered first by a time, ascending.
type Needs struct {
	// Endless says that any later row may, and that the other fields mean nothing.
	Endless bool

	Back, Ahead Extent
	// Ends are columns with the latest time that a frame reaches.
	Ends []int

	// Running says that all earlier rows do too. Totals can stand in for any but the first Head.
	Running bool
	Head    int
}

// An Extent is the farthest of a number of rows, a number of groups beyond the row's own peers, and a length of time.
type Extent struct {
	Rows, Groups int
	Time         int64
}

// NeedsOf returns what the calls need between them.
func NeedsOf(calls []plan.OverCall) (n Needs) {
	for i := range calls {
		switch call := &calls[i]; scopeOf(call) {
		case itsFrame:
			n.addFrame(call)
		case anOffset:
			n.addOffset(call)
		case thePartition:
			n.Endless = true
		case earlierRows, earlierPeers, earlierGroups:
			n.Running = true
		}
	}
	return n
}

// WaitsForRows reports whether a row may wait for later ones of its partition, however far time moves.
func (n *Needs) WaitsForRows() bool { return n.Ahead.Rows+n.Ahead.Groups > 0 }

// KeepsRows reports whether a partition may be needed for good, in more than its Totals.
func (n *Needs) KeepsRows() bool { return n.WaitsForRows() || n.Back.Rows+n.Back.Groups+n.Head > 0 }

func (n *Needs) addOffset(call *plan.OverCall) {
	offset, known := constantCount(call)
	if call.Name == "lag" {
		offset = -offset
	}
	n.Back.Rows, n.Ahead.Rows, n.Endless = max(n.Back.Rows, -offset), max(n.Ahead.Rows, offset), n.Endless || !known
}

func constantCount(call *plan.OverCall) (count int, known bool) {
	switch {
	case len(call.Columns) < 2:
		return 1, true
	case call.Count == nil:
		return 0, false
	}
	return int(*call.Count), true
}

func (n *Needs) addFrame(call *plan.OverCall) {
	f := &call.Frame
	n.Endless = n.Endless || f.End.Unbounded
	n.addBound(f, f.Start)
	n.addBound(f, f.End)
	if !f.Start.Unbounded {
		return
	}
	n.Running = true
	if count, known := constantCount(call); !isRunning(f) || call.Aggregate == nil && !known {
		n.Back.Rows = math.MaxInt32
	} else if call.Aggregate == nil {
		n.Head = max(n.Head, count)
	}
}

func (n *Needs) addBound(f *plan.Frame, b plan.FrameBound) {
	extent := &n.Back
	if b.Side > 0 {
		extent = &n.Ahead
	}
	switch offset := int(min(b.Offset, math.MaxInt32)); {
	case b.Unbounded || b.Side == 0:
	case f.Unit == "rows":
		extent.Rows = max(extent.Rows, offset)
	case f.Unit == "groups":
		extent.Groups = max(extent.Groups, offset)
	default:
		extent.Time, n.Endless = max(extent.Time, b.Longest), n.Endless || b.Longest >= window.MaxLength
		if b.Side > 0 {
			n.Ends = append(n.Ends, b.Value)
		}
	}
}
