package session

import (
	"context"
	"iter"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/vector"
)

// A Cursor runs a statement a few rows at a time, for a portal with a row limit or for FETCH.
//
// The statement is a coroutine. It pauses in each call to Rows or Emitted, until more is wanted.
type Cursor struct {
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
	Client                          // of the Fetch in progress
	yield  func(*vector.Batch) bool // nil is the end of an emission

	columns               []vector.Column
	described, continuous bool
	copying               bool
}

// Open returns a cursor that will Execute a statement. It must be closed.
func (s *Session) Open(st *Statement, args []*vector.Vector) *Cursor {
	return newCursor(func(ctx context.Context, client Client) (string, error) { return s.Execute(ctx, st, args, client) })
}

func newCursor(execute func(context.Context, Client) (tag string, err error)) *Cursor {
	ctx, cancel := context.WithCancelCause(context.Background())
	c := &Cursor{cancel: cancel}
	c.next, c.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		c.relay.yield = yield
		c.tag, c.err = execute(ctx, &c.relay)
	})
	return c
}

// Fetch sends up to limit more rows, and returns how many. Of a continuous result it waits for one, and sends
// those that are ready. With a limit of zero, and for COPY, it goes on to the end. An error ends the statement.
func (c *Cursor) Fetch(ctx context.Context, limit int, client Client) (rows int, err error) {
	for err == nil && !c.done && (limit == 0 || rows < limit) {
		if c.held != nil {
			part := c.take(limit - rows)
			rows, err = rows+part.Len, client.Rows(part)
			continue
		}
		if err = c.resume(ctx, client); c.relay.copying {
			limit = 0
		}
		switch emitted := err == nil && !c.done && c.held == nil; {
		case emitted && limit == 0:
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
func (c *Cursor) resume(ctx context.Context, client Client) error {
	unlink := context.AfterFunc(ctx, func() { c.cancel(context.Cause(ctx)) })
	c.relay.Client = client
	held, paused := c.next()
	c.held, c.sent, c.done = held, 0, !paused
	if !unlink() && paused {
		return context.Cause(ctx)
	}
	return nil
}

// take returns so many of the held rows at most or, if that is not positive, all that are left.
func (c *Cursor) take(most int) *vector.Batch {
	part, from, to := c.held, c.sent, c.held.Len
	if most > 0 && most < to-from {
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

// Tag returns the statement's command tag, once it is done.
func (c *Cursor) Tag() (tag string, done bool) { return c.tag, c.done }

// Close lets a paused statement finish without sending more, and returns its error if that fails.
func (c *Cursor) Close() error {
	defer c.cancel(nil)
	if c.done {
		return nil
	}
	c.stop()
	c.held, c.done = nil, true
	return c.err
}

func (r *relay) Columns(columns []vector.Column, continuous bool) error {
	r.columns, r.described, r.continuous = columns, true, continuous
	return r.Client.Columns(columns, continuous)
}

func (r *relay) CopyOut(w *pgcopy.Writer, continuous bool) error {
	r.copying = true
	return r.Client.CopyOut(w, continuous)
}

func (r *relay) Rows(b *vector.Batch) error {
	if !r.yield(b) {
		return ErrEnough
	}
	return nil
}

func (r *relay) Emitted() error { return r.Rows(nil) }
