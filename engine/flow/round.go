package flow

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A round is one step's reading of sources. It depends only on their positions, so a replay makes the same ones.
const (
	morselBytes  = 256 << 10 // stays in a core's cache while it is decoded and processed
	roundMorsels = 32
)

// A lane is a partition's part in a round.
type lane struct {
	source    *source
	partition *partition
	tracker   window.Tracker
	limit     int64
	turn      turn
}

// expected guesses the partition's watermark once what has been planned is read.
func (l *lane) expected() float64 {
	p := l.partition
	switch {
	case l.limit >= p.End:
		return math.Inf(1)
	case l.source.time == plan.None || l.source.inOrder:
		return math.Inf(-1)
	case p.Watermark != window.Start:
		pace := (float64(p.Watermark) - float64(p.Origin)) / float64(p.Offset)
		return float64(p.Watermark) + pace*float64(l.limit-p.Offset)
	case l.limit == 0 || p.Offset > 0:
		return math.Inf(-1)
	}
	return math.Inf(1) // its first morsel will tell
}

func furthestBehind(a, b *lane) int { return cmp.Compare(a.expected(), b.expected()) }

// readSources runs a round, furthest behind first so that little is open at once, and returns how many bytes it read.
func (d *driver) readSources(ctx context.Context, sources []*source, now time.Time) (bytes int64, err error) {
	lanes, morsels, err := chooseLanes(sources, now)
	if err != nil || len(lanes) == 0 {
		return 0, err
	}
	for range morsels {
		l := slices.MinFunc(lanes, furthestBehind)
		if math.IsInf(l.expected(), 1) {
			break
		}
		d.step.Morsels = append(d.step.Morsels, l.nextMorsel())
	}
	d.step.Parallel = len(d.step.Morsels) > 1
	err = d.run(ctx, false)
	for _, l := range lanes {
		if err == nil {
			p, offset := l.partition, <-l.turn.offset
			bytes += offset - p.Offset
			p.Offset, p.Watermark = offset, <-l.turn.watermark
		}
	}
	return bytes, err
}

// chooseLanes returns the partitions that the round may read, and how many morsels: few at first, for a LIMIT's sake.
func chooseLanes(sources []*source, now time.Time) (lanes []*lane, morsels int, err error) {
	var begun int64
	for _, s := range sources {
		var tracker window.Tracker
		if s.time != plan.None {
			if tracker, err = relation.NewTracker(s.object, window.Start, now); err != nil {
				return nil, 0, err
			}
		}
		for _, p := range s.partitions {
			if begun += (p.Offset + morselBytes - 1) / morselBytes; !p.ended() {
				lanes = append(lanes, &lane{source: s, partition: p, tracker: tracker, limit: p.Offset})
			}
		}
	}
	slices.SortStableFunc(lanes, furthestBehind)
	morsels = int(min(2+begun, roundMorsels))
	lanes = lanes[:min(len(lanes), morsels)]
	for _, l := range lanes {
		l.turn = newTurn()
		l.turn.offset <- l.partition.Offset
		l.turn.watermark <- l.partition.Watermark
	}
	return lanes, morsels, nil
}

func (l *lane) nextMorsel() exec.Morsel {
	previous, next, limit := l.turn, newTurn(), min(l.limit+morselBytes, l.partition.End)
	l.turn, l.limit = next, limit
	return exec.Morsel{Input: l.source.node, Read: func(worker int) (*vector.Batch, error) {
		return l.source.read(worker, l.partition, limit, l.tracker, previous, next)
	}}
}
