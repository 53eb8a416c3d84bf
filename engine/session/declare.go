package session

import (
	"context"
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A declared is a cursor that SQL can name.
type declared struct {
	*Cursor
	hold      bool // it outlives its transaction, if that commits
	committed bool
	failed    bool
	position  int64 // how many rows it has passed
	onRow     bool
}

// cursors are a session's, by name.
type cursors map[string]*declared

// CursorColumns returns the columns of the cursor of that name, if there is one.
func (s *Session) CursorColumns(name string) (columns []vector.Column, found bool) {
	if c := s.cursors[name]; c != nil {
		return c.relay.columns, true
	}
	return nil, false
}

func (all cursors) named(name string) (*declared, error) {
	if c := all[name]; c != nil {
		return c, nil
	}
	return nil, sqlerr.New(pgerrcode.InvalidCursorName, "cursor %q does not exist", name)
}

func (all cursors) close(name string) {
	_ = all[name].Close() // it changes nothing, and its rows are no longer wanted
	delete(all, name)
}

func (all cursors) closeAll() {
	for name := range all {
		all.close(name)
	}
}

func (all cursors) endTransaction(committed bool) {
	for name, c := range all {
		if c.committed = c.committed || c.hold && committed; !c.committed {
			all.close(name)
		}
	}
}

// declare runs the query up to its first rows. By then it has taken hold of all that it will read, so it sees no
// later write and needs no pin. An error that rows cause is left for FETCH.
func (x *execution) declare(declare *ast.Declare) error {
	if !declare.Hold && !x.txn.explicit {
		return sqlerr.New(pgerrcode.NoActiveSQLTransaction, "DECLARE CURSOR can only be used in transaction blocks")
	}
	if x.cursors[declare.Cursor] != nil {
		return sqlerr.New(pgerrcode.DuplicateCursor, "cursor %q already exists", declare.Cursor)
	}
	ctx := x.ctx
	c := newCursor(func(own context.Context, client Client) (tag string, err error) {
		defer sqlerr.Recover(&err)
		x.ctx, x.client = own, client
		return x.execute(declare.Source)
	})
	err := c.resume(ctx, rowless{x.client})
	if err == nil && c.err != nil && (!c.relay.described || ctx.Err() != nil) {
		err = c.err
	}
	if err != nil {
		_ = c.Close() // the first error is the one to report
		return err
	}
	x.cursors[declare.Cursor] = &declared{Cursor: c, hold: declare.Hold}
	return nil
}

// A rowless client is shown no result.
type rowless struct{ Client }

func (rowless) Columns([]vector.Column, bool) error { return nil }

func (rowless) Rows(*vector.Batch) error { return nil }

func (x *execution) fetch(fetch *ast.Fetch) (tag string, err error) {
	c, err := x.cursors.named(fetch.Cursor)
	if err != nil {
		return "", err
	}
	if c.failed {
		return "", sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "portal %q cannot be run", fetch.Cursor)
	}
	x.release()
	verb, client := "FETCH", x.client
	if fetch.Move {
		verb, client = "MOVE", rowless{client}
	}
	rows, err := c.move(x.ctx, fetch, client)
	if err = unlessEnough(err); err != nil {
		c.failed, _ = true, c.Close()
	}
	return fmt.Sprintf("%s %d", verb, rows), err
}

var errBackward = sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "cursor can only scan forward")

func (c *declared) move(ctx context.Context, fetch *ast.Fetch, client Client) (rows int, err error) {
	distance := fetch.Count
	switch fetch.Direction {
	case ast.Backward:
		distance = -distance
	case ast.Absolute:
		distance -= c.position
	}
	if distance < 0 || distance == 0 && c.onRow && !fetch.Move {
		return 0, errBackward
	}
	if c.err != nil {
		return 0, c.err
	}
	if err := client.Columns(c.relay.columns, c.relay.continuous); err != nil || distance == 0 {
		return int(vector.BoolWord(c.onRow)), err
	}
	lastOnly := fetch.Direction == ast.Absolute || fetch.Direction == ast.Relative
	for lastOnly && distance > 1 && !c.done {
		if rows, err = c.Fetch(ctx, int(distance-1), rowless{client}); err != nil {
			return 0, err
		}
		distance, c.position = distance-int64(rows), c.position+int64(rows)
	}
	rows, err = c.Fetch(ctx, int(distance), client)
	c.position, c.onRow = c.position+int64(rows), !c.done
	return rows, err
}

func (x *execution) closeCursor(statement *ast.Close) (tag string, err error) {
	if statement.Cursor == "" {
		x.cursors.closeAll()
		return "CLOSE CURSOR ALL", nil
	}
	if _, err = x.cursors.named(statement.Cursor); err == nil {
		x.cursors.close(statement.Cursor)
	}
	return "CLOSE CURSOR", err
}
