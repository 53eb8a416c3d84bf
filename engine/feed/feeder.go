// Package feed fills a stored stream or table from its connector.
//
// Each commit has the rows and the position after them, so a crash loses and repeats nothing, and views read
// the relation's log as they would any other.
package feed

import (
	"context"
	"errors"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/monitor"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage/spill"
)

// A Host is the engine, as one relation's feeder sees it.
type Host interface {
	// Committed returns the relation's rows and position. The rows are readable until release.
	Committed() (rows relation.Layer, position []byte, release func())
	// Commit makes changes durable with the position after them.
	Commit(changes relation.Layer, position []byte) error
}

// A Feeder keeps one relation up to date, whatever fails upstream.
type Feeder struct {
	monitor.Monitor[Progress]
	Object *catalog.Object
	Config source.Config
	Space  *spill.Space
	Host   Host
}

// Progress is how far a feeder has come.
type Progress struct {
	Lag   int64
	Ended bool // its source has, or it has been stopped

	feed     exec.Feed // nil unless one has started
	position []byte
}

// Run returns when the source or ctx has ended.
func (f *Feeder) Run(ctx context.Context) {
	defer f.Update(func(p *Progress) { p.Ended = true })
	for {
		if err := f.follow(ctx); errors.Is(err, errEnded) || f.Fail(ctx, err) != nil {
			return
		}
	}
}

func (f *Feeder) open() (exec.Feed, error) {
	chosen, spec, err := f.Config.Connector(f.Object)
	if err != nil {
		return nil, err
	}
	if chosen.Feed == nil {
		return newPartitioned(f.Config, f.Object), nil
	}
	if err := f.takeLease(); err != nil {
		return nil, err
	}
	return chosen.Feed(spec)
}

// follow reads one feed until it fails.
func (f *Feeder) follow(ctx context.Context) (err error) {
	defer sqlerr.Recover(&err)
	feed, err := f.open()
	if err != nil {
		return err
	}
	defer func() { _ = feed.Close() }() // the first error is the one to report
	_, position, release := f.Host.Committed()
	release()
	if err := feed.Start(ctx, position); err != nil {
		return err
	}
	if _, health := f.Get(); exec.IsOutage(health.LastError) {
		f.Succeed()
	}
	f.Update(func(p *Progress) { p.feed, p.position = feed, position })
	defer f.Update(func(p *Progress) { p.feed = nil })
	for {
		if err := f.commitNext(ctx, feed); err != nil {
			return err
		}
	}
}

// commitNext takes changes up to the next position.
func (f *Feeder) commitNext(ctx context.Context, feed exec.Feed) (err error) {
	t := f.begin()
	var change exec.Change
	for change.Position == nil {
		if change, err = feed.Next(ctx); err != nil {
			return err
		}
		if err := t.apply(change); err != nil {
			return err
		}
	}
	if timed, ok := feed.(*partitioned); ok && f.Object.Watermark != nil {
		t.staged.Watermark = timed.cursor.Watermark()
	}
	position := append([]byte{}, change.Position...)
	if err := f.Host.Commit(t.finish(), position); err != nil {
		return err
	}
	f.Succeed()
	f.Update(func(p *Progress) { p.position, p.Lag = position, change.Lag })
	return feed.Confirm(ctx, position)
}

// Flush returns when the relation has all that its source had at the call, or with the error that prevents it.
func (f *Feeder) Flush(ctx context.Context) error {
	var reached func([]byte) bool
	return f.Demand(ctx, func(p Progress) (_ bool, err error) {
		if reached == nil && p.feed != nil {
			if reached, err = p.feed.Goal(ctx); err != nil {
				if now, _ := f.Get(); now.feed != p.feed { // it was closed meanwhile
					reached, err = nil, nil
				}
			}
		}
		return err == nil && (p.Ended || reached != nil && reached(p.position)), err
	})
}
