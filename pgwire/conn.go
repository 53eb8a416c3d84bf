package pgwire

import (
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
)

const farewellTime = time.Second // for a last message to a client that may not be reading

func maxMessageSize() int { return min(256<<20, ceiling.Bytes()) }

type conn struct {
	ctx     context.Context // ends when the server stops, or the session is terminated
	stop    context.CancelCauseFunc
	server  *server
	socket  net.Conn
	in      input
	codec   *pgproto3.Backend // reads only: it would drop its write buffer at every flush
	out     output
	version uint32 // of the protocol
	key     pgproto3.BackendKeyData
	session *session.Session

	statement, commit reply // the latest of each
	calls             *cancellation
	running           atomic.Pointer[cancellation] // what a cancel request ends
	working           atomic.Bool                  // it owes the client an answer that will end by itself
	source            string                       // the SQL that an error's position points into
	skipping          bool                         // an extended-protocol message failed, and Sync has yet to come
	broken            error                        // why no more can be read
}

func newConn(ctx context.Context, s *server, socket net.Conn) *conn {
	c := &conn{
		server: s,
		socket: socket,
		in:     input{socket: socket},
		out:    output{socket: socket},
	}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	c.codec = pgproto3.NewBackend(&c.in, nil)
	c.codec.SetMaxBodyLen(maxMessageSize())
	return c
}

func (c *conn) serve() {
	defer c.stop(nil)
	defer c.close()
	defer context.AfterFunc(c.ctx, c.interrupt)()
	err := guard(c.start)
	for err == nil {
		err = c.next()
	}
	if c.ctx.Err() != nil {
		err = session.ErrTerminated
		if cause, isTold := errors.AsType[*sqlerr.Error](context.Cause(c.ctx)); isTold {
			err = cause
		}
	}
	if !errors.Is(err, io.EOF) {
		c.out.send(errorResponse("FATAL", sqlerr.From(err), ""))
		_ = c.out.flush()
	}
}

// RemoteAddr implements activity.Connection.
func (c *conn) RemoteAddr() net.Addr { return c.socket.RemoteAddr() }

// Cancel implements activity.Connection.
func (c *conn) Cancel() {
	if running := c.running.Load(); running != nil {
		running.cancel()
	}
}

// Terminate implements activity.Connection.
func (c *conn) Terminate(cause error) { c.stop(cause) }

// interrupt makes the connection's goroutine stop waiting for the client.
func (c *conn) interrupt() {
	_ = c.socket.SetReadDeadline(time.Now())
	_ = c.socket.SetWriteDeadline(time.Now().Add(farewellTime))
}

func (c *conn) close() {
	defer c.socket.Close()
	if c.session == nil {
		return
	}
	c.server.unregister(c)
	_ = guard(func() error { // a panic is logged, and nobody is left to tell
		c.session.Close()
		return nil
	})
}

// next answers one message. It returns an error only if the connection must end.
func (c *conn) next() error {
	message, err := c.receive()
	if err != nil {
		return err
	}
	c.working.Store(true)
	c.session.Wake()
	_, isQuery := message.(*pgproto3.Query)
	_, isCall := message.(*pgproto3.FunctionCall)
	_, isSync := message.(*pgproto3.Sync)
	if c.skipping && !isSync {
		return nil
	}
	c.source = ""
	err = guard(func() error { return c.handle(message) })
	if ended := errors.Join(c.broken, c.ctx.Err(), c.out.err); ended != nil {
		return ended
	}
	if err != nil {
		c.session.Abort()
		c.server.engine.NoteError(sqlerr.From(err))
		c.out.send(errorResponse("ERROR", sqlerr.From(err), c.source))
	}
	if isQuery || isCall || isSync {
		c.skipping = false
		return guard(c.readyForQuery)
	}
	if err != nil {
		c.skipping = true
		return c.out.flush()
	}
	return c.out.flushIfFull()
}

// receive returns a message that lasts until the next call. Terminate is io.EOF.
func (c *conn) receive() (pgproto3.FrontendMessage, error) {
	if c.broken != nil {
		return nil, c.broken
	}
	message, err := c.codec.Receive()
	if err != nil {
		c.broken = c.receiveError(err)
	} else if _, leaving := message.(*pgproto3.Terminate); leaving {
		c.broken = io.EOF
	}
	return message, c.broken
}

func (c *conn) receiveError(err error) error {
	if c.in.err != nil {
		return io.EOF
	}
	if tooLong, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return sqlerr.New(pgerrcode.ProgramLimitExceeded, "a message of %d bytes is over the limit of %d MiB", tooLong.ActualBodyLen, maxMessageSize()>>20).
			WithHint("Send the rows with COPY, or in several statements. Up to 256 MiB, the limit is an eighth of --memory.")
	}
	return sqlerr.New(pgerrcode.ProtocolViolation, "%v", err)
}

func (c *conn) handle(message pgproto3.FrontendMessage) error {
	switch m := message.(type) {
	case *pgproto3.Query:
		return c.query(m.String)
	case *pgproto3.Parse:
		return c.parse(m)
	case *pgproto3.Bind:
		return c.bind(m)
	case *pgproto3.Describe:
		return c.describe(m)
	case *pgproto3.Execute:
		return c.execute(m)
	case *pgproto3.Close:
		return c.closeNamed(m)
	case *pgproto3.Sync:
		return c.sync()
	case *pgproto3.Flush:
		return c.out.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		return nil // the rest of a COPY that failed
	case *pgproto3.FunctionCall:
		return sqlerr.Unsupported("the fast-path function call")
	}
	c.broken = sqlerr.New(pgerrcode.ProtocolViolation, "invalid frontend message type %d", 'p')
	return c.broken
}

// query runs a simple Query, whose statements share one implicit transaction.
func (c *conn) query(sql string) error {
	c.source = sql
	c.session.Deallocate("")
	statements, err := c.session.Parse(sql)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return c.sync()
	}
	if c.session.Status() != session.Failed {
		c.session.ClosePortal("")
	}
	for i, statement := range statements {
		r := c.statement.start(c, nil, c.session.Formats(statement))
		if err := r.run(func() (string, error) { return c.session.Execute(r.ctx, statement, nil, r) }); err != nil {
			return err
		}
		if i == len(statements)-1 { // a failed commit takes the place of the last tag
			if err := c.sync(); err != nil {
				return err
			}
		}
		r.complete()
	}
	return nil
}

// sync ends the implicit transaction, if there is one.
func (c *conn) sync() error {
	// A commit sends notices and may be cancelled, as a statement may.
	r := c.commit.start(c, nil, nil)
	return r.run(func() (string, error) { return "", c.session.Sync(r.ctx, r) })
}

func (c *conn) readyForQuery() error {
	for name, value := range c.session.Reports() {
		c.out.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.session.Status())})
	c.session.Rest()
	err := c.out.flush()
	if c.working.Store(false); c.server.draining.Load() {
		return session.ErrTerminated
	}
	return err
}

// guard turns a panic into XX000, so that a bug costs one statement and not the server.
func guard(f func() error) (err error) {
	defer sqlerr.Recover(&err)
	return f()
}
