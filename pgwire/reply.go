package pgwire

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/engine/session"
)

// A reply is the session's Client for one statement of a Query, one Execute or one commit.
type reply struct {
	conn *conn
	*cancellation
	prepared *session.Prepared // nil in the simple protocol
	formats  formats

	result
	copying *copyReader
	tag     string // empty if rows are left
}

// A cancellation serves one reply after another, until it is used.
type cancellation struct {
	ctx    context.Context
	cancel context.CancelFunc
}

// start makes r a new reply, and keeps its memory.
func (r *reply) start(c *conn, prepared *session.Prepared, f formats) *reply {
	if c.calls == nil || c.calls.ctx.Err() != nil {
		c.calls = new(cancellation)
		c.calls.ctx, c.calls.cancel = context.WithCancel(c.ctx)
	}
	*r = reply{conn: c, cancellation: c.calls, prepared: prepared, formats: f, result: result{formatters: r.formatters[:0]}}
	return r
}

// run makes a call to the session that a cancel request may end.
func (r *reply) run(call func() (tag string, err error)) (err error) {
	r.conn.running.Store(r.cancellation)
	defer r.conn.running.Store(nil)
	defer r.conn.in.unwatch()
	if r.tag, err = call(); err != nil {
		return err
	}
	if r.copying != nil {
		return r.copying.finish()
	}
	if r.copyWriter != nil {
		r.conn.out.endCopy(r.copyWriter)
	}
	return nil
}

// complete ends the answer to a run that succeeded.
func (r *reply) complete() {
	out := &r.conn.out
	switch {
	case r.tag == "":
		out.send(&pgproto3.PortalSuspended{})
	case r.piecewise:
		r.endPieces()
	default:
		out.send(&pgproto3.CommandComplete{CommandTag: []byte(r.tag)})
	}
}

func selectTag(rows int) *pgproto3.CommandComplete {
	return &pgproto3.CommandComplete{CommandTag: strconv.AppendInt([]byte("SELECT "), int64(rows), 10)}
}
