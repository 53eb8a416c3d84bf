package source

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/window"
)

// roundMorsels is the most that a round, which is one step of a dataflow, reads.
const roundMorsels = 32

// A lane is a partition's part in a round.
type lane struct {
	cursor *Cursor
	*partition
	number    int // its place among the cursor's
	tracker   window.Tracker
	limit     int64 // of what has been planned
	remaining int64 // morsels, until its cursor ends
}

// expected guesses the partition's watermark once what has been planned is read.
func (l *lane) expected() float64 {
	switch {
	case l.limit >= l.End:
		return math.Inf(1)
	case l.cursor.time == plan.None || l.cursor.inOrder:
		return math.Inf(-1)
	case l.Watermark != window.Start:
		pace := (float64(l.Watermark) - float64(l.Origin)) / float64(l.Offset-l.Start)
		return float64(l.Watermark) + pace*float64(l.limit-l.Offset)
	case l.limit == l.Start || l.Offset > l.Start:
		return math.Inf(-1)
	}
	return math.Inf(1) // its first morsel will tell
}

// furthestBehind takes the smaller input first where time says nothing. Once that has ended, a join need not store the other.
func furthestBehind(a, b *lane) int {
	return cmp.Or(cmp.Compare(a.expected(), b.expected()), cmp.Compare(a.remaining, b.remaining))
}

// ReadRound reads some of what is unread, furthest behind first so that little is open at once, and returns how many
// morsels that was. run must call each morsel's Read, and begin them in order.
//
// An outage or a malformed record leaves the cursors, and all that run has had, just before it. The round goes on
// from there when stall returns nil. With no stall it returns the error.
func ReadRound(ctx context.Context, cursors []*Cursor, now time.Time, run func([]exec.Morsel) error, stall func(error) error) (int, error) {
	planned, err := planRound(cursors, now)
	for rest := planned; err == nil && len(rest) > 0; {
		attempt := newAttempt(ctx, rest)
		if err = run(attempt.morsels); err != nil {
			break
		}
		if rest, err = rest[attempt.done:], attempt.err; attempt.mayRetry && stall != nil {
			err = stall(err)
		}
	}
	for _, c := range cursors {
		c.raiseFloor()
		err = cmp.Or(err, c.config.Rejections.save())
	}
	return len(planned), err
}

func planRound(cursors []*Cursor, now time.Time) (planned []morsel, err error) {
	lanes, count, err := chooseLanes(cursors, now)
	for len(lanes) > 0 && len(planned) < count {
		l := slices.MinFunc(lanes, furthestBehind)
		if math.IsInf(l.expected(), 1) {
			break
		}
		near := l.limit
		l.limit = min(near+l.cursor.Stride, l.End)
		planned = append(planned, morsel{l, near, l.limit})
	}
	return planned, err
}

// chooseLanes returns the partitions that the round may read, and how many morsels: few at first, for a LIMIT's sake.
func chooseLanes(cursors []*Cursor, now time.Time) (lanes []*lane, morsels int, err error) {
	var begun int64
	for _, c := range cursors {
		var tracker window.Tracker
		if c.time != plan.None {
			if tracker, err = relation.NewTracker(c.Object, c.Floor, now); err != nil {
				return nil, 0, err
			}
		}
		remaining := c.remaining()
		for i := range c.Partitions {
			p := &c.Partitions[i]
			if begun += (p.Offset - p.Start + c.Stride - 1) / c.Stride; p.unread() {
				lanes = append(lanes, &lane{cursor: c, partition: p, number: i, tracker: tracker, limit: p.Offset, remaining: remaining})
			}
		}
	}
	slices.SortStableFunc(lanes, furthestBehind)
	morsels = int(min(2+begun, roundMorsels))
	return lanes[:min(len(lanes), morsels)], morsels, nil
}
