package write

import (
	"slices"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// A rowChange is one attempt at an INSERT, UPDATE or DELETE.
type rowChange struct {
	*Writer
	plan    *bind.Change
	changed int
	// result is what RETURNING gave. It is kept back until no other attempt can follow.
	result []*vector.Batch
}

// A Result is what has come of a Change.
type Result struct {
	Changed int
	// Returning is the query of that clause, if there is one, and Rows are what it gave.
	Returning *logical.Query
	Rows      []*vector.Batch
}

// Change runs an INSERT, UPDATE or DELETE.
func Change(s Statement, tree ast.Statement) (Result, error) {
	c, err := untilUndisturbed(s, tree)
	if err != nil {
		return Result{}, err
	}
	if _, err := c.Finish(); err != nil || c.plan.Returning == nil {
		return Result{Changed: c.changed}, err
	}
	return Result{c.changed, c.plan.Returning.Query, c.result}, nil
}

// attempt stages a statement's changes, and computes what it returns, from the rows as they were before it.
func attempt(s Statement, tree ast.Statement) (c *rowChange, err error) {
	c = new(rowChange)
	if c.plan, err = s.BindChange(tree); err != nil {
		return nil, err
	}
	if c.Writer, err = NewWriter(s, c.plan.Target); err != nil {
		return nil, err
	}
	if c.plan.Conflict != nil {
		err = c.upsert()
	} else {
		err = s.Produce(c.plan.Rows, c.apply)
	}
	if err != nil || c.plan.Returning == nil {
		return c, err
	}
	return c, s.Produce(c.plan.Returning.Query, func(b *vector.Batch) error {
		if b.Len > 0 {
			c.result = append(c.result, b.Clone())
		}
		return nil
	})
}

// apply stages rows of the plan.
func (c *rowChange) apply(b *vector.Batch) (err error) {
	var rows *vector.Batch
	if c.plan.Retracts {
		rows, b = cut(b, len(c.object.Columns))
		err = c.retract(rows)
	}
	if c.plan.Adds && err == nil {
		rows, b = cut(b, len(c.plan.Given))
		if rows, err = c.complete(rows); err == nil {
			err = c.add(rows)
		}
	}
	if err == nil {
		c.count(join(rows, b))
	}
	return err
}

// count notes changed rows, in the form that RETURNING reads.
func (c *rowChange) count(b *vector.Batch) {
	if c.changed += b.Len; c.plan.Returning != nil {
		c.plan.Returning.Input.AppendAll(b)
	}
}

// cut returns the first n columns of b, and the others.
func cut(b *vector.Batch, n int) (left, right *vector.Batch) {
	return &vector.Batch{Columns: b.Columns[:n], Len: b.Len}, &vector.Batch{Columns: b.Columns[n:], Len: b.Len}
}

// join is the inverse of cut.
func join(left, right *vector.Batch) *vector.Batch {
	return &vector.Batch{Columns: slices.Concat(left.Columns, right.Columns), Len: left.Len}
}
