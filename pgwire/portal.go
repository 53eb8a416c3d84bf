package pgwire

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/engine/session"
)

// A portal is the session's Client for one statement of a Query, one Execute or one commit.
type portal struct {
	conn *conn
	cancellation
	prepared *session.Prepared // nil in the simple protocol
	formats  formats

	result
	copying *copyReader
	tag     string // empty if rows are left
}

// A cancellation serves one portal after another, until it is used.
type cancellation struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func (c *conn) newPortal(prepared *session.Prepared, f formats) *portal {
	if c.calls.ctx == nil || c.calls.ctx.Err() != nil {
		c.calls.ctx, c.calls.cancel = context.WithCancel(c.ctx)
	}
	return &portal{conn: c, cancellation: c.calls, prepared: prepared, formats: f}
}

// run makes a call to the session that a cancel request may end.
func (p *portal) run(call func() (tag string, err error)) (err error) {
	p.conn.running.Store(p)
	defer p.conn.running.Store(nil)
	defer p.conn.in.unwatch()
	if p.tag, err = call(); err != nil {
		return err
	}
	if p.copying != nil {
		return p.copying.finish()
	}
	if p.copyWriter != nil {
		p.conn.out.endCopy(p.copyWriter)
	}
	return nil
}

// complete ends the answer to a run that succeeded.
func (p *portal) complete() {
	out := &p.conn.out
	switch {
	case p.tag == "":
		out.send(&pgproto3.PortalSuspended{})
	case p.piecewise:
		p.endPieces()
	default:
		out.send(&pgproto3.CommandComplete{CommandTag: []byte(p.tag)})
	}
}

func selectTag(rows int) *pgproto3.CommandComplete {
	return &pgproto3.CommandComplete{CommandTag: strconv.AppendInt([]byte("SELECT "), int64(rows), 10)}
}
