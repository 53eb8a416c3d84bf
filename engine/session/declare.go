package session

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// toTheEnd is a count that, unlike ALL, does not stop at the rows of a continuous result that are ready.
const toTheEnd = math.MaxInt64 - 1

func (x *execution) declare(declare *ast.Declare) (err error) {
	if !declare.Hold && !x.inBlock() {
		return errOutsideBlock("DECLARE CURSOR")
	}
	if err := x.portals.checkFree(declare.Cursor); err != nil {
		return err
	}
	p := &Portal{Prepared: &Prepared{SQL: x.statement.text, Statement: x.statement}, hold: declare.Hold, binary: declare.Binary}
	if p.ReturnsRows = true; p.binary {
		p.Formats = binaryFormats
	}
	if declare.Scroll {
		p.scroll, p.Columns, err = x.gather(declare.Source)
	} else if p.cursor, err = x.startCursor(declare.Source); err == nil {
		p.Columns = p.cursor.relay.columns
	}
	if err == nil {
		x.open(declare.Cursor, p)
	}
	return err
}

// startCursor runs a query up to its first rows. By then it has taken hold of all that it will read, so it sees no
// later write and needs no pin. An error that rows cause is left for FETCH.
func (x *execution) startCursor(source ast.Statement) (*cursor, error) {
	ctx := x.ctx
	c := newCursor(func(own context.Context, client Client) (tag string, err error) {
		defer sqlerr.Recover(&err)
		x.ctx, x.client = own, client
		return x.execute(source)
	})
	err := c.resume(ctx, rowless{x.client})
	if err == nil && c.err != nil && (!c.relay.described || ctx.Err() != nil) {
		err = c.err
	}
	if err != nil {
		c.close()
	}
	return c, err
}

// A rowless client is shown no result.
type rowless struct{ Client }

func (rowless) Columns([]vector.Column, bool) error { return nil }

func (rowless) Rows(*vector.Batch) error { return nil }

func (x *execution) fetch(fetch *ast.Fetch) (tag string, err error) {
	p, err := x.portals.named("cursor", fetch.Cursor)
	if err != nil {
		return "", err
	}
	x.release()
	verb, client := "FETCH", x.client
	if fetch.Move {
		verb, client = "MOVE", rowless{client}
	}
	rows, err := p.move(x.ctx, *fetch, client)
	return fmt.Sprintf("%s %d", verb, rows), err
}

// move starts a result, sends the rows that a FETCH passes or lands on, and returns how many. An error ends the portal.
func (p *Portal) move(ctx context.Context, fetch ast.Fetch, client Client) (rows int, err error) {
	if p.failed || p.running || !p.ReturnsRows {
		return 0, sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "portal %q cannot be run", p.name)
	}
	p.running = true
	if p.scroll != nil {
		rows, err = p.moveAround(ctx, fetch, client)
	} else {
		rows, err = p.moveForward(ctx, fetch, client)
	}
	p.running = false
	if err = unlessEnough(err); err != nil {
		p.failed = true
		p.stop()
	}
	return rows, err
}

var errBackward = sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

func (p *Portal) moveForward(ctx context.Context, fetch ast.Fetch, client Client) (rows int, err error) {
	distance := fetch.Count
	switch fetch.Direction {
	case ast.Backward:
		distance = -distance
	case ast.Absolute:
		distance -= p.position
	}
	if distance < 0 || distance == 0 && p.onRow && !fetch.Move {
		return 0, errBackward
	}
	if err := p.startResult(ctx, client); err != nil || distance == 0 {
		return int(vector.BoolWord(p.onRow)), err
	}
	c := p.cursor
	lastOnly := fetch.Direction == ast.Absolute || fetch.Direction == ast.Relative
	for lastOnly && distance > 1 && !c.done {
		if rows, err = c.fetch(ctx, int(distance-1), rowless{client}); err != nil {
			return 0, err
		}
		distance, p.position = distance-int64(rows), p.position+int64(rows)
	}
	rows, err = c.fetch(ctx, int(distance), client)
	p.position, p.onRow = p.position+int64(rows), !c.done
	return rows, err
}

// startResult tells the client the columns. For that, a portal that has only been bound starts its statement.
func (p *Portal) startResult(ctx context.Context, client Client) error {
	if p.cursor == nil {
		p.cursor = newCursor(func(ctx context.Context, client Client) (string, error) {
			return p.session.run(ctx, p.Statement, p.args, client)
		})
		if err := p.cursor.resume(ctx, client); err != nil {
			return err
		}
		return p.cursor.err
	}
	if p.cursor.err != nil {
		return p.cursor.err
	}
	return client.Columns(p.Columns, p.cursor.relay.continuous)
}

func (x *execution) closeCursor(statement *ast.Close) (tag string, err error) {
	if statement.Cursor == "" {
		x.closePortals(func(p *Portal) bool { return !p.running })
		return "CLOSE CURSOR ALL", nil
	}
	p, err := x.portals.named("cursor", statement.Cursor)
	if err != nil {
		return "", err
	}
	if p.running {
		return "", sqlerr.New(pgerrcode.InvalidCursorState, "cannot drop active portal %q", statement.Cursor)
	}
	x.ClosePortal(statement.Cursor)
	return "CLOSE CURSOR", nil
}
