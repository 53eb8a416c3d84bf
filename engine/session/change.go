package session

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/vector"
)

// A rowChange is one attempt at an INSERT, UPDATE or DELETE.
type rowChange struct {
	*writer
	plan    *bind.Change
	changed int
	// result is what RETURNING gave. It is kept back until no other attempt can follow.
	result []*vector.Batch
}

// changeRows runs an INSERT, UPDATE or DELETE, and returns how many rows it changed.
func (x *execution) changeRows(statement ast.Statement) (int, error) {
	c, err := x.untilUndisturbed(func() (*rowChange, error) { return x.attempt(statement) })
	if err != nil {
		return 0, err
	}
	if _, err := c.finish(); err != nil || c.plan.Returning == nil {
		return c.changed, err
	}
	err = x.client.Columns(c.plan.Returning.Query.Shape(), false)
	for i := 0; err == nil && i < len(c.result); i++ {
		err = x.client.Rows(c.result[i])
	}
	return c.changed, unlessEnough(err)
}

// attempt stages a statement's changes, and computes what it returns, from the rows as they were before it.
func (x *execution) attempt(statement ast.Statement) (c *rowChange, err error) {
	c = new(rowChange)
	if c.plan, err = x.bindChange(statement); err != nil {
		return nil, err
	}
	if c.writer, err = x.newWriter(c.plan.Target); err != nil {
		return nil, err
	}
	if c.plan.Conflict != nil {
		err = c.upsert()
	} else {
		err = x.produce(c.plan.Rows, c.apply)
	}
	if err != nil || c.plan.Returning == nil {
		return c, err
	}
	return c, x.produce(c.plan.Returning.Query, func(b *vector.Batch) error {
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

func (x *execution) truncateIfPermitted(truncate *ast.Truncate) error {
	for _, name := range truncate.Tables {
		o, err := x.binder.Catalog.Relation(name)
		if err == nil {
			err = x.permit(o, catalog.Truncate)
		}
		if err == nil && truncate.RestartIdentity {
			err = x.requireOwner(o)
		}
		if err != nil {
			return err
		}
	}
	return x.truncate(truncate)
}

// truncate retracts every row, as views need it to.
func (x *execution) truncate(truncate *ast.Truncate) error {
	defer x.onlyNaming()()
	for _, name := range truncate.Tables {
		if _, err := x.changeRows(&ast.Delete{Write: ast.Write{Table: name}}); err != nil {
			return err
		}
		if !truncate.RestartIdentity {
			continue
		}
		o, err := x.binder.Catalog.Relation(name)
		if err != nil {
			return err
		}
		restarted := o.Draft()
		restarted.Numbering = x.runtime.NewID()
		if err := x.alter(catalog.Change{Old: o, New: restarted}); err != nil {
			return err
		}
	}
	return nil
}
