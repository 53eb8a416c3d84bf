package session

import (
	"context"
	"iter"

	"github.com/streamsql/streamsql/vector"
)

// A cursor runs a statement a few rows at a time, for a portal with a row limit or for FETCH.
//
// The statement is a coroutine. It pauses in each call to Rows or Emitted, until more is wanted.
type cursor struct {
	relay  relay
	next   func() (*vector.Batch, bool)
	stop   func()
	cancel context.CancelCauseFunc

	held *vector.Batch // borrowed from the paused statement
	sent int           // of its rows

	done bool
	tag  string
	err  error
}

// A relay is the client of a cursor's statement.
type relay struct {
	Client                          // of the fetch in progress
	yield  func(*vector.Batch) bool // nil is the end of an emission

	columns               []vector.Column
	described, continuous bool
}

func newCursor(execute func(context.Context, Client) (tag string, err error)) *cursor {
	ctx, cancel := context.WithCancelCause(context.Background())
	c := &cursor{cancel: cancel}
	c.next, c.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		c.relay.yield = yield
		c.tag, c.err = execute(ctx, &c.relay)
	})
	return c
}

// fetch sends up to limit more rows, and returns how many. Of a continuous result it waits for one, and sends
// those that are ready, unless the limit is toTheEnd.
func (c *cursor) fetch(ctx context.Context, limit int, client Client) (rows int, err error) {
	for err == nil && !c.done && rows < limit {
		if c.held != nil {
			part := c.take(limit - rows)
			rows, err = rows+part.Len, client.Rows(part)
			continue
		}
		err = c.resume(ctx, client)
		switch emitted := err == nil && !c.done && c.held == nil; {
		case emitted && limit == toTheEnd:
			err = client.Emitted()
		case emitted && rows > 0:
			return rows, nil
		}
	}
	if err != nil {
		return rows, err
	}
	return rows, c.err
}

// resume runs the statement until it has rows, ends an emission or is done. If ctx ends meanwhile, so does it.
func (c *cursor) resume(ctx context.Context, client Client) error {
	unlink := context.AfterFunc(ctx, func() { c.cancel(context.Cause(ctx)) })
	c.relay.Client = client
	held, paused := c.next()
	c.held, c.sent, c.done = held, 0, !paused
	if !unlink() && paused {
		return context.Cause(ctx)
	}
	return nil
}

// take returns so many of the held rows at most.
func (c *cursor) take(most int) *vector.Batch {
	part, from, to := c.held, c.sent, c.held.Len
	if most < to-from {
		to = from + most
	}
	if to-from < c.held.Len {
		part = new(vector.Batch)
		part.Gather(c.held, vector.Identity(to)[from:])
	}
	if c.sent = to; to == c.held.Len {
		c.held = nil
	}
	return part
}

// close lets a paused statement finish without sending more. It has made its changes by the time that it pauses.
func (c *cursor) close() {
	if c.stop != nil {
		c.stop()
		c.cancel(nil)
	}
	c.held, c.done = nil, true
}

func (r *relay) Columns(columns []vector.Column, continuous bool) error {
	r.columns, r.described, r.continuous = columns, true, continuous
	return r.Client.Columns(columns, continuous)
}

func (r *relay) Rows(b *vector.Batch) error {
	if !r.yield(b) {
		return ErrEnough
	}
	return nil
}

func (r *relay) Emitted() error { return r.Rows(nil) }
