package source

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/monitor"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// A Cursor is one dataflow's reading of a source. One goroutine uses it, except where a method says otherwise.
type Cursor struct {
	Position
	Node   int
	Object *catalog.Object
	Scan   *plan.Scan
	// Clock is the proctime of the rows that are being read.
	Clock int64
	// FromNow leaves out the records of the first listing.
	FromNow bool

	config  Config
	source  exec.Source
	readers []reader // one for each worker
	watcher watcher

	time int // the place of the event time among the scan's columns, or plan.None
	// inOrder reads the partitions one after another, and not the furthest behind first.
	inOrder bool
	// checksAll decodes every column, so that all readers skip the same records.
	checksAll bool
	silentAt  time.Time // in the last news
	raise     atomic.Pointer[raise]
}

// A raise is a move of the watermark, for when a position has been reached.
type raise struct {
	to      int64
	reached func(Position) bool
}

// News is what a cursor is told of its source before it reads on. A flow journals it as JSON.
type News struct {
	Changed []listed `json:",omitempty"`
	Endless bool     `json:",omitempty"`
	Stride  int64
	// SilentAt is a time at which every partition was idle, or zero.
	SilentAt time.Time `json:",omitzero"`
	Skips    bool      `json:",omitempty"` // on_error = 'skip'
	// Floor, if set, is where FLUSH STREAM has moved the watermark.
	Floor *int64 `json:",omitempty"`
}

// NewCursor returns one at the start of a node's scan.
func NewCursor(node int, o *catalog.Object, scan *plan.Scan) *Cursor {
	if 0 < scan.Width && scan.Width < len(o.Columns) {
		o = o.Draft()
		o.Columns = o.Columns[:scan.Width]
	}
	c := &Cursor{Position: Position{Floor: window.Start}, Node: node, Object: o, Scan: scan, time: plan.None}
	if o.Watermark != nil {
		c.time = slices.Index(scan.Columns, o.Watermark.Column)
	}
	return c
}

// Open prepares to read. wake is called, from any goroutine, when there may be news.
func (c *Cursor) Open(config Config, wake func()) (err error) {
	source, err := config.open(c.Object)
	if err == nil {
		c.config, c.source, c.readers = config, source, make([]reader, config.Workers)
		c.watcher.open(c, wake)
	}
	return err
}

// Close may follow an Open that failed, or none.
func (c *Cursor) Close() {
	if c.readers == nil {
		return
	}
	c.watcher.close()
	for i := range c.readers {
		c.readers[i].close()
	}
	_, c.readers = c.source.Close(), nil // nothing was written
}

// Poll returns the news, which is nil if there is none and nothing is unread. Only its first call waits for the source.
func (c *Cursor) Poll(ctx context.Context) (*News, error) {
	news := &News{Endless: c.Endless, Stride: c.Stride, Skips: c.config.Rejections.skips(c.Object)}
	if !c.final() {
		if err := c.watcher.start(ctx, c.Position); err != nil {
			return nil, err
		}
		seen, health := c.watcher.Get()
		if seen.at.IsZero() || health.Failing {
			return nil, nil // it cannot be reached, and whatever is unread would have to wait too
		}
		c.compare(seen, news)
	}
	if r := c.raise.Load(); r != nil && r.to > c.Floor && r.reached(c.Position) {
		news.Floor = &r.to
	}
	if c.Listed && len(news.Changed) == 0 && news.Floor == nil && news.Endless == c.Endless && news.SilentAt.IsZero() && !c.Unread() {
		return nil, nil
	}
	return news, nil
}

// Raise has the watermark move once a position is reached, unless it is to move further. Any goroutine may call it.
func (c *Cursor) Raise(to int64, reached func(Position) bool) {
	for old := c.raise.Load(); (old == nil || old.to < to) && !c.raise.CompareAndSwap(old, &raise{to, reached}); {
		old = c.raise.Load()
	}
}

// compare fills in how a sighting differs from the position.
func (c *Cursor) compare(seen sighting, news *News) {
	news.Endless, news.Stride = seen.Endless, seen.Stride
	places, silent := c.places(), c.watcher.isSilent(seen, seen.since)
	for i, p := range seen.Partitions {
		was := partition{Offset: p.Start}
		if place, known := places[p.Name]; known {
			was = c.Partitions[place]
		}
		now := listed{p, p.Open && was.Offset >= p.End && c.watcher.isSilent(seen, seen.heard[i])}
		if now != was.listed {
			news.Changed = append(news.Changed, now)
		}
		silent = silent && was.Offset >= p.End && c.watcher.isSilent(seen, seen.heard[i])
	}
	if silent && seen.at.Sub(c.silentAt) >= c.watcher.pulse {
		news.SilentAt = seen.at
	}
}

// Apply takes in news, which may be nil.
func (c *Cursor) Apply(news *News) error {
	if news == nil {
		return nil
	}
	places := c.places()
	for _, p := range news.Changed {
		if i, known := places[p.Name]; known {
			c.Partitions[i].listed = p
		} else if c.FromNow && !c.Listed {
			c.Partitions = append(c.Partitions, partition{listed: p, Offset: p.End, Watermark: window.Start})
		} else {
			c.Partitions = append(c.Partitions, partition{listed: p, Offset: p.Start, Watermark: window.Start})
		}
	}
	if news.Floor != nil {
		c.Floor = max(c.Floor, *news.Floor)
	}
	c.Listed, c.Endless, c.Stride, c.checksAll = true, news.Endless, news.Stride, news.Skips
	c.Growing = c.Growing || !c.final()
	if c.raiseFloor(); news.SilentAt.IsZero() {
		return nil
	}
	zone, err := relation.ZoneOf(c.Object)
	if err == nil {
		c.silentAt, c.Floor = news.SilentAt, max(c.Floor, zone.ToLocal(datetime.FromTime(news.SilentAt))-c.Object.Watermark.Delay)
	}
	return err
}

// Goal returns a test of whether a position covers all that the source has now or, if it will end, all that it will have.
// Any goroutine may call it, with a recent position, once the cursor has been opened.
func (c *Cursor) Goal(ctx context.Context, from Position) (func(Position) bool, error) {
	if from.Listed && !from.Endless {
		return Position.Ended, nil
	}
	goal, err := c.watcher.look(ctx, from)
	if err != nil || !goal.Endless {
		return Position.Ended, err
	}
	return func(p Position) bool { return p.Listed && p.lag(goal.Listing) == 0 }, nil
}

// Lag returns how many offsets a position is behind the source, and how listing that has gone. Any goroutine may call it.
func (c *Cursor) Lag(p Position) (int64, monitor.Health) {
	seen, health := c.watcher.Get()
	if seen.at.IsZero() {
		for _, part := range p.Partitions {
			seen.Partitions = append(seen.Partitions, part.Partition)
		}
	}
	return p.lag(seen.Listing), health
}

// Snapshot reads what the source has now or, if it will end, all that it will have, for as long as it is wanted.
func (c *Cursor) Snapshot(ctx context.Context, config Config, run func([]exec.Morsel) error, wanted func() bool) error {
	defer c.Close()
	if err := c.Open(config, func() {}); err != nil {
		return err
	}
	now := config.Clock.Now()
	for c.inOrder, c.Clock = true, datetime.FromTime(now); ; c.source.Wait(ctx) {
		seen, err := c.watcher.look(ctx, c.Position)
		if err != nil {
			return err
		}
		news := &News{Stride: seen.Stride, Skips: config.Rejections.skips(c.Object)}
		for _, p := range seen.Partitions {
			p.Open = p.Open && !seen.Endless
			news.Changed = append(news.Changed, listed{Partition: p})
		}
		for err = c.Apply(news); err == nil && c.Unread() && wanted(); {
			_, err = ReadRound(ctx, []*Cursor{c}, now, run, nil)
		}
		if err != nil || c.final() || !wanted() {
			return err
		}
	}
}
