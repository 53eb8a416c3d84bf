package source

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/streamsql/streamsql/engine/monitor"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// A sighting is every partition that a source has had, as of its last listing.
type sighting struct {
	exec.Listing
	at    time.Time
	heard []time.Time // when each partition last grew
	// since is when the source last came within reach. Neither an outage nor the server's own downtime is silence.
	since time.Time
}

func (s sighting) final() bool {
	return !s.at.IsZero() && !s.Endless && !slices.ContainsFunc(s.Partitions, func(p exec.Partition) bool { return p.Open })
}

// A watcher lists a source whenever that may have changed, so that its flow never waits for it.
type watcher struct {
	monitor.Monitor[sighting]
	cursor *Cursor
	wake   func()
	// idleAfter is the idle_timeout, and pulse how often a watermark that follows the clock moves. Both may be zero.
	idleAfter, pulse time.Duration

	looking chan struct{} // full while someone lists
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (w *watcher) open(c *Cursor, wake func()) {
	w.cursor, w.wake, w.looking = c, wake, make(chan struct{}, 1)
	if rule := c.Object.Watermark; rule != nil {
		w.idleAfter = time.Duration(rule.IdleTimeout) * time.Microsecond
		w.pulse = min(w.idleAfter, time.Second)
	}
}

func (w *watcher) isSilent(s sighting, heard time.Time) bool {
	return w.idleAfter > 0 && min(s.at.Sub(heard), s.at.Sub(s.since)) >= w.idleAfter
}

// start takes a first look, unless it has, and goes on watching.
func (w *watcher) start(ctx context.Context, from Position) error {
	if w.stop != nil {
		return nil
	}
	seen, err := w.look(ctx, from)
	if err != nil && !from.Listed && !exec.IsOutage(err) {
		return err
	}
	ctx, w.stop = context.WithCancel(ctx)
	if from = from.Clone(); !seen.final() {
		w.running.Go(func() { w.watch(ctx, from, err) })
	}
	return nil
}

func (w *watcher) close() {
	if w.stop != nil {
		w.stop()
		w.running.Wait()
	}
}

func (w *watcher) watch(ctx context.Context, from Position, err error) {
	for seen := (sighting{}); !seen.final() && ctx.Err() == nil; seen, err = w.look(ctx, from) {
		if err == nil {
			w.pause(ctx)
		} else if w.Fail(ctx, err) != nil {
			return
		}
	}
}

// pause waits for a change, or until silence may have come to matter.
func (w *watcher) pause(ctx context.Context) {
	if w.pulse > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.pulse)
		defer cancel()
	}
	w.cursor.source.Wait(ctx)
}

// look lists the source afresh, unless it can no longer change. from has the partitions that it had before a restart.
func (w *watcher) look(ctx context.Context, from Position) (seen sighting, err error) {
	defer sqlerr.Recover(&err)
	select {
	case w.looking <- struct{}{}:
		defer func() { <-w.looking }()
	case <-ctx.Done():
		return seen, context.Cause(ctx)
	}
	last, health := w.Get()
	if last.final() {
		return last, nil
	}
	now := w.cursor.config.Clock.Now()
	if last.at.IsZero() || health.Failing {
		last.since = now
	}
	for i := 0; last.at.IsZero() && i < len(from.Partitions); i++ {
		last.Partitions, last.heard = append(last.Partitions, from.Partitions[i].Partition), append(last.heard, now)
	}
	if source, ok := w.cursor.source.(exec.Recalling); ok && last.at.IsZero() {
		source.Recall(last.Partitions)
	}
	listing, err := w.cursor.list(ctx)
	if err == nil {
		seen, err = last.after(listing, now)
	}
	if err != nil {
		return sighting{}, err
	}
	w.Succeed()
	w.Update(func(s *sighting) { *s = seen })
	w.wake()
	return seen, nil
}

// after returns the sighting that a later listing makes.
func (s sighting) after(l exec.Listing, now time.Time) (sighting, error) {
	next := sighting{Listing: l, at: now, heard: slices.Clone(s.heard), since: s.since}
	next.Partitions = slices.Clone(s.Partitions)
	places := make(map[string]int, len(s.Partitions))
	for i, p := range s.Partitions {
		places[p.Name], next.Partitions[i].Open = i, false
	}
	for _, p := range l.Partitions {
		i, known := places[p.Name]
		if !known {
			next.Partitions, next.heard = append(next.Partitions, p), append(next.heard, now)
			continue
		}
		was := s.Partitions[i]
		if p.End < was.End {
			return next, exec.Gone("partition %q has lost records", p.Name).WithDetail("It ended at %d, and now ends at %d.", was.End, p.End)
		}
		if next.Partitions[i].End, next.Partitions[i].Open = p.End, p.Open; p.End > was.End {
			next.heard[i] = now
		}
	}
	return next, nil
}
