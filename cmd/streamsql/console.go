package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const flushSize = 64 << 10

// A console is a session with no server: results go to out, notices to standard error, and COPY
// reads standard input.
type console struct {
	session   *session.Session
	newLayout layoutMaker
	out       io.Writer
	stdin     *file.Input
	bar       *progressBar

	layout layout // of the result in progress, if any
	buffer []byte
}

func withConsole(e *engine.Engine, newLayout layoutMaker, out io.Writer, use func(*console) error) error {
	s, err := e.NewSession(map[string]string{"user": "streamsql", "database": "streamsql"})
	if err != nil {
		return err
	}
	defer s.Close()
	return use(&console{session: s, newLayout: newLayout, out: out})
}

// run commits each statement by itself, as psql does, and stops at the first error.
func (c *console) run(ctx context.Context, s script) error {
	statements, err := c.session.ParseFile(s.sql)
	for i := 0; err == nil && i < len(statements); i++ {
		err = c.execute(ctx, statements[i])
	}
	if err != nil {
		return &scriptError{s, sqlerr.From(err)}
	}
	return nil
}

func (c *console) execute(ctx context.Context, statement *session.Statement) error {
	c.layout, c.buffer = nil, c.buffer[:0]
	if _, err := c.session.Execute(ctx, statement, nil, c); err != nil {
		return err
	}
	if err := c.session.Sync(ctx, c); err != nil || c.layout == nil {
		return err
	}
	c.buffer = c.layout.appendHeld(c.buffer, true)
	return c.flush()
}

func (c *console) flush() error {
	if len(c.buffer) == 0 {
		return nil
	}
	defer c.bar.hide()()
	_, err := c.out.Write(c.buffer)
	c.buffer = c.buffer[:0]
	if err != nil {
		return sqlerr.New(pgerrcode.IOError, "%v", err)
	}
	return nil
}

// Columns implements session.Client.
func (c *console) Columns(columns []vector.Column, _ bool) error {
	c.layout = c.newLayout(columns, c.session.Zone())
	return nil
}

// CopyOut implements session.Client.
func (c *console) CopyOut(w *pgcopy.Writer, _ bool) error {
	c.layout = newCopyLayout(w)
	return nil
}

// Rows implements session.Client.
func (c *console) Rows(b *vector.Batch) error {
	if c.buffer = c.layout.appendRows(c.buffer, b); len(c.buffer) < flushSize {
		return nil
	}
	return c.flush()
}

// Emitted implements session.Client.
func (c *console) Emitted() error {
	c.buffer = c.layout.appendHeld(c.buffer, false)
	return c.flush()
}

// Notice implements session.Client.
func (c *console) Notice(notice *sqlerr.Error) error {
	defer c.bar.hide()()
	fmt.Fprintln(os.Stderr, "NOTICE: "+notice.Message+particulars(notice))
	return nil
}

// CopyIn implements session.Client.
func (c *console) CopyIn(int, bool) (io.Reader, error) { return c.stdin.Take() }
