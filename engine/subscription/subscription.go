package subscription

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgerrcode"
	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A Request says where a subscription starts, and what it sends.
type Request struct {
	// Now is an epoch that is whole in the relation's log, and at which the relation has no error.
	Now storage.Epoch
	// After is the last epoch that the client has, no later than Now.
	After storage.Epoch
	// Snapshot sends the contents as of Now first. After must then be Now.
	Snapshot bool
	Progress bool
}

// A Client is sent rows that have the Columns of a subscription.
type Client interface {
	// Rows borrows b, which is not empty.
	Rows(b *vector.Batch) error
	// SharedRows is Rows for those that other clients are sent too.
	SharedRows(*Shared) error
	// Emitted says that there is no more for now.
	Emitted() error
}

// A Subscription is used by one goroutine at a time.
type Subscription struct {
	Request
	hub      *Hub
	feed     *feed
	contents []relation.Chunk

	out      output
	position storage.Epoch // every change up to it has been sent
	reported storage.Epoch // by the last progress row
}

// Open starts a subscription. The relation must not be compacted past request.Now until it returns.
func (h *Hub) Open(stored flow.Stored, request Request) (s *Subscription, err error) {
	s = &Subscription{Request: request, hub: h, position: request.After}
	if request.Snapshot {
		if s.contents, err = (relation.Layer{Relation: stored.Rows, Epoch: request.Now}).Contents(); err != nil {
			return nil, err
		}
	}
	s.feed = h.join(stored)
	return s, nil
}

// Close must follow Open.
func (s *Subscription) Close() { s.hub.leave(s.feed) }

// Run returns when it is cancelled, the relation fails or is dropped, or a view's inputs have ended.
// notify is told if the view's windows are stuck, or a source is held up.
func (s *Subscription) Run(ctx context.Context, client Client, clock clockwork.Clock, notify func(*sqlerr.Error) error) error {
	s.out = newOutput(ctx, client, s.feed.Rows.Kinds)
	watchdog := flow.NewWatchdog(s.feed.Stored, clock)
	defer watchdog.Stop()
	err := s.run(ctx, watchdog, notify)
	if errors.Is(err, storage.ErrForgotten) {
		return ErrForgotten(s.feed.Object, s.position, s.feed.Rows.Log.Earliest())
	}
	return err
}

func (s *Subscription) run(ctx context.Context, watchdog *flow.Watchdog, notify func(*sqlerr.Error) error) error {
	if err := s.start(); err != nil {
		return err
	}
	for {
		latest := s.feed.latest.Load()
		if ctx.Err() != nil { // after the load, so that nothing later than a REVOKE is sent
			return context.Cause(ctx)
		}
		if latest.whole > s.position {
			if err := s.follow(latest); err != nil {
				return err
			}
		}
		if latest.ended {
			return latest.err
		}
		select {
		case <-latest.stale:
		case <-watchdog.Alarm():
			if err := watchdog.Check(notify); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// start brings the client to Now.
func (s *Subscription) start() error {
	err := eachLabelled(s.Now, added, s.contents, s.out.send)
	if s.contents = nil; err == nil {
		err = s.advance(&news{whole: s.Now})
	}
	if err == nil {
		err = s.report()
	}
	if err != nil {
		return err
	}
	return s.out.emit()
}

// follow sends what some news has brought. The rows before an error are shown before it.
func (s *Subscription) follow(latest *news) error {
	reported := s.reported
	err := cmp.Or(s.advance(latest), latest.failure)
	if err == nil && s.reported == reported {
		err = s.report()
	}
	if s.out.unshown {
		err = cmp.Or(err, s.out.emit())
	}
	return err
}

// advance sends each epoch that has rows, up to a whole one.
func (s *Subscription) advance(to *news) error {
	for {
		epoch, err := s.feed.Rows.Log.NextChange(s.position)
		if err != nil {
			return err
		}
		if epoch > to.whole {
			s.position = to.whole
			return nil
		}
		d := s.feed.deltaOf(epoch)
		if d.failure != nil && epoch < s.Now || s.feed.isObscure(epoch) {
			d = s.pastFailure(epoch, to)
		}
		if err := s.send(d); err != nil {
			return err
		}
	}
}

// pastFailure nets the epochs in which a view had an error, or may have had, with the first in which it had recovered.
// So a client that comes back or falls behind is shown no contents that a SELECT would not have been.
func (s *Subscription) pastFailure(epoch storage.Epoch, to *news) *delta {
	for epoch < to.whole && (epoch < s.Now && s.feed.failureAt(epoch) != nil || s.feed.isObscure(epoch)) {
		next, err := s.feed.Rows.Log.NextChange(epoch)
		if err != nil {
			return &delta{err: err}
		}
		epoch = min(next, to.whole)
	}
	if epoch == to.whole && to.failure != nil {
		return &delta{failure: to.failure}
	}
	return s.feed.net(&delta{epoch: epoch}, s.position)
}

func (s *Subscription) send(d *delta) error {
	err := cmp.Or(d.failure, d.err)
	for i := 0; err == nil && i < len(d.shared); i++ {
		err = s.out.sendShared(d.shared[i])
	}
	if err == nil {
		err = d.eachBatch(s.out.send)
	}
	if err != nil {
		return err
	}
	s.position = d.epoch
	return s.report()
}

// report sends a progress row for the position, if those are wanted and it has had none.
func (s *Subscription) report() error {
	if !s.Progress || s.reported == s.position {
		return nil
	}
	s.reported = s.position
	return s.out.sendProgress(s.position)
}

// ErrForgotten refuses a position that is before the earliest that a relation can honour.
func ErrForgotten(o *catalog.Object, position, earliest storage.Epoch) error {
	return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "%s %q does not have all its changes after epoch %d", o.Noun(), o.Name, position).
		WithDetail("It has those after epoch %d. The others are past its change_retention, or from before it was created or replaced.", earliest).
		WithHint("Subscribe without AFTER, to start again from its contents.")
}
