package flow

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/window"
)

// Raise moves the flow's own watermarks of a stream that stores no rows, once it has read what that has now.
// It returns the least of them, or window.End if it has none. The move stands even if ctx ends while it waits.
func (f *Flow) Raise(ctx context.Context, stream catalog.ID, to int64) (least int64, err error) {
	least = window.End
	for i, c := range f.sources {
		if c.Object.ID != stream {
			continue
		}
		err := f.drain(ctx, i, func(reached goal) goal {
			c.Raise(to, reached)
			f.nudge()
			return func(p source.Position) bool { return reached(p) && p.Watermark() >= to }
		})
		if err != nil {
			return 0, err
		}
		if status := f.Status(); !status.Ended {
			least = min(least, status.Sources[i].Watermark())
		}
	}
	return least, nil
}

// follows reports whether the flow reads a stream that stores no rows, itself or through views.
func (f *Flow) follows(stream catalog.ID) bool {
	own := func(f *Flow) bool {
		return slices.ContainsFunc(f.sources, func(c *source.Cursor) bool { return c.Object.ID == stream })
	}
	return own(f) || slices.ContainsFunc(f.behind, own)
}

// lagsBehind returns how far the watermark of each node that a stream paces is behind that stream's.
func (f *Flow) lagsBehind(stream catalog.ID) map[int]int64 {
	lags := map[int]int64{}
	for _, p := range f.pacers {
		if p.stream.Object != nil && p.stream.Object.ID == stream {
			lags[p.node] = p.lag
		}
	}
	for _, c := range f.sources {
		if c.Object.ID == stream && !c.Scan.ByClock {
			lags[c.Node] = 0
		}
	}
	for _, in := range f.inputs {
		if in.Flow != nil && in.scan != nil && !in.scan.ByClock && in.Flow.follows(stream) {
			lags[in.node] = in.Object.Lag
		}
	}
	return lags
}
