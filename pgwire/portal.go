package pgwire

import (
	"context"
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A portal is one execution of a statement, and the session's Client for it.
//
// Given a row limit, it runs the statement as a coroutine, which pauses inside Rows at the limit.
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

	resume  func() (struct{}, bool)
	suspend func(struct{}) bool
	stop    func()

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
func (p *portal) run(limit int) error {
	p.limit, p.sent = limit, 0
	if p.done {
		return p.rerun()
	}
	p.conn.running.Store(p)
	defer p.conn.running.Store(nil)
	defer p.conn.in.unwatch()
	if p.resume == nil && limit == 0 {
		p.execute()
		return p.err
	}
	if p.resume == nil {
		p.resume, p.stop = iter.Pull(func(yield func(struct{}) bool) {
			p.suspend = yield
			p.execute()
		})
	} else if p.continuous {
		p.conn.in.watch(p.cancel)
	}
	p.resume()
	return p.err
}

// rerun answers an Execute that comes after the end: a result has no more rows, and nothing else runs twice.
func (p *portal) rerun() error {
	if p.err != nil || !p.prepared.ReturnsRows {
		return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "portal cannot be run")
	}
	return nil
}

func (p *portal) execute() {
	defer p.cancel()
	p.err = guard(func() (err error) {
		if p.tag, err = p.conn.session.Execute(p.ctx, p.statement, p.args, p); err != nil {
			return err
		}
		if p.copying != nil {
			return p.copying.finish()
		}
		if name, ok := p.statement.Deallocates(); ok {
			return p.conn.deallocate(name)
		}
		return nil
	})
	p.done = true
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
	if p.stop == nil || p.done {
		return nil
	}
	p.stop()
	return p.err
}

func (c *conn) closePortals() (err error) {
	for name := range c.portals {
		err = errors.Join(err, c.closePortal(name))
	}
	return err
}
