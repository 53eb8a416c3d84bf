package streamsql

import (
	"context"
	"errors"
	"iter"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// Query runs one statement each time that it is ranged over, and yields its rows, which are the caller's to keep.
// An error is the last thing that it yields. Arguments are as for [DB.Exec].
//
// With an EMIT clause the query is continuous: it yields rows as they appear, until its inputs or ctx end, or the
// loop does. Leaving the loop fails nothing, and a slow loop holds up no writer.
func Query[T any](ctx context.Context, r Runner, sql string, args ...any) iter.Seq2[T, error] {
	return rowsOf(ctx, r, sql, args, mapping.NewDecoder[T])
}

// Collect returns all the rows of a query that ends, or its error.
func Collect[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

func failing[T any](err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(*new(T), err) }
}

type newDecoder[T any] func([]vector.Column, *datetime.Zone) (mapping.Decoder[T], error)

// rowsOf runs the statement in a goroutine of its own. So the engine never recovers a panic of the loop's, and the
// loop may close the DB.
func rowsOf[T any](ctx context.Context, r Runner, sql string, args []any, newDecoder newDecoder[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		batches, enough := make(chan []T), make(chan struct{})
		var err error
		go func() {
			defer close(batches)
			err = r.run(ctx, func(ctx context.Context, s *Session) error {
				c := &rowClient[T]{client: s.client(), session: s, newDecoder: newDecoder, batches: batches, enough: enough}
				return c.run(ctx, sql, args)
			})
		}()
		defer func() {
			close(enough)
			for range batches { // until the statement has ended
			}
		}()
		for batch := range batches {
			for _, row := range batch {
				if !yield(row, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(*new(T), err)
		}
	}
}

// A rowClient decodes a statement's rows, and hands them to the loop.
type rowClient[T any] struct {
	client
	session    *Session
	newDecoder newDecoder[T]
	batches    chan<- []T
	enough     <-chan struct{} // closed when the loop has ended

	ctx    context.Context
	cancel context.CancelCauseFunc
	decode mapping.Decoder[T]
	// held are rows that wait for more, for the end of their emission, or for the commit that may yet fail.
	held []T
}

func (c *rowClient[T]) run(ctx context.Context, sql string, args []any) error {
	statements, values, err := c.session.prepare(sql, args)
	if err != nil {
		return err
	}
	if len(statements) > 1 {
		return errSeveral
	}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	defer c.cancel(nil)
	tag, err := c.session.execute(c.ctx, statements, values, c)
	if err == nil {
		err = c.session.commit(ctx, tag)
	}
	if err == nil {
		err = c.send()
	}
	if err == nil {
		err = c.send() // of nothing, which keeps the session busy until the loop has seen the last row
	}
	if errors.Is(err, session.ErrEnough) {
		return nil
	}
	return err
}

func (c *rowClient[T]) Columns(columns []vector.Column, continuous bool) (err error) {
	if continuous { // it may be waiting for input, and so never send again
		go func() {
			select {
			case <-c.enough:
				c.cancel(session.ErrEnough)
			case <-c.ctx.Done():
			}
		}()
	}
	c.decode, err = c.newDecoder(columns, c.session.inner.Zone())
	return err
}

func (c *rowClient[T]) Rows(b *vector.Batch) error {
	rows, err := c.decode(b)
	if err == nil && len(c.held) >= vector.BatchRows {
		err = c.send()
	}
	if c.held == nil {
		c.held = rows
	} else {
		c.held = append(c.held, rows...)
	}
	return err
}

func (c *rowClient[T]) Emitted() error { return c.send() }

func (c *rowClient[T]) send() error {
	rows := c.held
	c.held = nil
	select {
	case <-c.enough: // checked by itself, since the loop goes on receiving
		return session.ErrEnough
	default:
	}
	select {
	case c.batches <- rows:
		return nil
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
}
