package session

import (
	"fmt"
	"strconv"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/access"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/engine/write"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

func (x *execution) change(tree ast.Statement) (tag string, err error) {
	switch tree := tree.(type) {
	case *ast.Insert:
		rows, err := x.changeRows(tree)
		return "INSERT 0 " + strconv.Itoa(rows), err
	case *ast.Update:
		rows, err := x.changeRows(tree)
		return fmt.Sprintf("UPDATE %d", rows), err
	case *ast.Delete:
		rows, err := x.changeRows(tree)
		return fmt.Sprintf("DELETE %d", rows), err
	case *ast.CopyFrom:
		rows, err := x.copyFrom(tree)
		return fmt.Sprintf("COPY %d", rows), err
	case *ast.Access:
		return tree.Tag, access.Change(x.editor(), tree)
	}
	return x.editor().Run(tree)
}

func (x *execution) editor() *define.Editor {
	return &define.Editor{Statement: x, Guard: &x.guard, Runtime: x.runtime, Binder: x.binder, Temporary: x.temporary}
}

// changeRows runs an INSERT, UPDATE or DELETE, and returns how many rows it changed.
func (x *execution) changeRows(tree ast.Statement) (int, error) {
	result, err := write.Change(x, tree)
	if err != nil || result.Returning == nil {
		return result.Changed, err
	}
	err = x.client.Columns(result.Returning.Shape(), false)
	for i := 0; err == nil && i < len(result.Rows); i++ {
		err = x.client.Rows(result.Rows[i])
	}
	return result.Changed, unlessEnough(err)
}

// Produce passes on the rows of a query. Those of a plain VALUES list need no dataflow.
func (x *execution) Produce(q *logical.Query, output func(*vector.Batch) error) error {
	if rows := q.Constants(); rows != nil {
		return output(rows)
	}
	graph, err := x.graphOf(q)
	if err != nil {
		return err
	}
	return x.snapshot(graph, output)
}

// MayRepeat is false in a block, and under REPEATABLE READ.
func (x *execution) MayRepeat() bool { return !x.txn.explicit && x.txn.snapshot == nil }

func (x *execution) Claim(table catalog.ID, rows claim.Rows) (*claim.Claim, error) {
	return x.take(x.ctx, x.txn, table, rows)
}

func (x *execution) draw(o *catalog.Object, column, n int) (*vector.Vector, error) {
	return x.txn.Draw(o, column, n)
}
