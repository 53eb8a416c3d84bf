// Package feed fills a stored stream or table from its connector.
//
// Each commit has the rows and the position after them, so a crash loses and repeats nothing, and views read
// the relation's log as they would any other.
package feed

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgerrcode"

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
	// Definition returns the relation's latest, or nil if it has been dropped.
	Definition() *catalog.Object
	// Commit makes updates durable in one epoch. They may be of other relations too.
	Commit([]Update) error
}

// An Update is changes to a relation, and its position after them.
type Update struct {
	Object   *catalog.Object
	Changes  relation.Layer
	Position []byte
	// Earliest is the least event time of the rows that have yet to meet the stream's watermark.
	Earliest int64
}

// A Feeder keeps one relation up to date, whatever fails upstream.
type Feeder struct {
	monitor.Monitor[Progress]
	Object *catalog.Object
	Config source.Config
	Space  *spill.Space
	Host   Host

	cohort *cohort // nil unless its feed is a Sibling
}

// Progress is how far a feeder has come.
type Progress struct {
	Lag   int64
	Ended bool // its source has, or it has been stopped

	feed     exec.Feed // nil unless one has started
	position []byte
}

// Join comes before any feeder of the engine runs, or else before this one does. If the relation has read from
// a log that others share, they will not commit without it.
func (f *Feeder) Join(cohorts *Cohorts) {
	chosen, spec, err := f.Config.Connector(f.Object)
	if err != nil || chosen.Feed == nil {
		return // Run reports any error
	}
	feed, err := chosen.Feed(spec)
	if sibling, is := feed.(Sibling); is && err == nil {
		if f.cohort = cohorts.of(sibling.Origin()); f.position() != nil {
			f.cohort.waitFor(f)
		}
	}
}

func (f *Feeder) position() []byte {
	_, position, release := f.Host.Committed()
	release()
	return position
}

// Run returns when the source or ctx has ended.
func (f *Feeder) Run(ctx context.Context) {
	defer f.Update(func(p *Progress) { p.Ended = true })
	for {
		err := f.follow(ctx)
		if o := f.Host.Definition(); o != nil && len(o.Columns) > len(f.Object.Columns) && ctx.Err() == nil {
			f.Object = o
			continue
		}
		if f.cohort != nil && ctx.Err() == nil && !f.isWorthWaitingFor(err) {
			f.cohort.goOnWithout(f)
		}
		if errors.Is(err, errEnded) || f.Fail(ctx, err) != nil {
			return
		}
	}
}

// isWorthWaitingFor is true of a relation that has shown rows, and whose failure should pass.
func (f *Feeder) isWorthWaitingFor(failure error) bool {
	return (exec.IsOutage(failure) || pgerrcode.IsInsufficientResources(sqlerr.From(failure).Code)) && f.position() != nil
}

func (f *Feeder) open() (exec.Feed, error) {
	chosen, spec, err := f.Config.Connector(f.Object)
	if err != nil {
		return nil, err
	}
	if chosen.Feed == nil {
		return newPartitioned(f.Config, f.Object), nil
	}
	if chosen.InProcess {
		return chosen.Feed(spec)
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
	position := f.position()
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
	if f.cohort != nil {
		err = f.cohort.commitNext(ctx, t, feed.(Sibling))
	} else {
		err = t.commitAlone(ctx, feed)
	}
	if err != nil {
		return err
	}
	f.Succeed()
	f.Update(func(p *Progress) { p.position, p.Lag = t.position, t.lag })
	if err := feed.Confirm(ctx, t.position); err != nil || !t.ended {
		return err
	}
	return errEnded
}

// demandSiblings returns when those that the feeder would wait for are reading, or with the error that prevents it.
func (f *Feeder) demandSiblings(ctx context.Context) error {
	if f.cohort == nil {
		return nil
	}
	for _, sibling := range f.cohort.awaited() {
		err := sibling.Demand(ctx, func(p Progress) (bool, error) {
			return p.feed != nil || p.Ended || !slices.Contains(f.cohort.awaited(), sibling), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Flush returns when the relation has all that its source had at the call, or with the error that prevents it.
func (f *Feeder) Flush(ctx context.Context) error {
	if err := f.demandSiblings(ctx); err != nil {
		return err
	}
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
