package pgwire

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A portal is one execution of a statement, and the session's Client for it.
type portal struct {
	conn      *conn
	ctx       context.Context
	cancel    context.CancelFunc
	statement *session.Statement
	args      []*vector.Vector
	prepared  *prepared // nil in the simple protocol
	formats   formats

	result
	copying *copyReader
	cursor  *session.Cursor // once it has been given a row limit

	done bool
	tag  string
	err  error
}

func (c *conn) newPortal(statement *session.Statement, args []*vector.Vector) *portal {
	p := &portal{conn: c, statement: statement, args: args}
	p.ctx, p.cancel = context.WithCancel(c.ctx)
	return p
}

// run goes on with the statement until it is done or has sent limit more rows. Zero is no limit.
// A continuous result stops short of the limit once it has sent the rows that are ready.
func (p *portal) run(limit int) error {
	if p.sent = 0; p.done {
		return p.rerun()
	}
	p.conn.running.Store(p)
	defer p.conn.running.Store(nil)
	defer p.conn.in.unwatch()
	if p.err = guard(func() error { return p.execute(limit) }); p.err != nil || p.done {
		p.done = true
		p.cancel()
	}
	return p.err
}

// rerun answers an Execute that comes after the end: a result has no more rows, and nothing else runs twice.
func (p *portal) rerun() error {
	if p.err != nil || !p.prepared.ReturnsRows {
		return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "portal cannot be run")
	}
	return nil
}

func (p *portal) execute(limit int) (err error) {
	if p.cursor == nil && limit == 0 {
		p.tag, err = p.conn.session.Execute(p.ctx, p.statement, p.args, p)
		p.done = true
	} else {
		err = p.fetch(limit)
	}
	if err != nil || !p.done {
		return err
	}
	if p.copying != nil {
		return p.copying.finish()
	}
	if p.copyWriter != nil {
		p.conn.out.endCopy(p.copyWriter)
	}
	if name, ok := p.statement.Deallocates(); ok {
		return p.conn.deallocate(name)
	}
	return nil
}

func (p *portal) fetch(limit int) error {
	if p.cursor == nil {
		p.cursor = p.conn.session.Open(p.statement, p.args)
	} else if p.continuous {
		p.conn.in.watch(p.cancel)
	}
	_, err := p.cursor.Fetch(p.ctx, limit, p)
	if p.tag, p.done = p.cursor.Tag(); err != nil {
		_ = p.cursor.Close() // the first error is the one to report
	}
	return err
}

// complete ends the answer to a run that succeeded.
func (p *portal) complete() {
	out := &p.conn.out
	switch {
	case !p.done:
		out.send(&pgproto3.PortalSuspended{})
	case p.piecewise:
		p.endPieces()
	case p.prepared != nil && strings.HasPrefix(p.tag, "SELECT ") && p.prepared.ReturnsRows:
		out.send(selectTag(p.sent)) // the rows of this Execute alone
	default:
		out.send(&pgproto3.CommandComplete{CommandTag: []byte(p.tag)})
	}
}

func selectTag(rows int) *pgproto3.CommandComplete {
	return &pgproto3.CommandComplete{CommandTag: strconv.AppendInt([]byte("SELECT "), int64(rows), 10)}
}

// closePortal lets a paused statement finish, and returns its error if that fails its transaction.
func (c *conn) closePortal(name string) error {
	p := c.portals[name]
	if p == nil {
		return nil
	}
	delete(c.portals, name)
	defer p.cancel()
	if p.cursor == nil {
		return nil
	}
	return p.cursor.Close()
}

func (c *conn) closePortals() (err error) {
	for name := range c.portals {
		err = errors.Join(err, c.closePortal(name))
	}
	return err
}
