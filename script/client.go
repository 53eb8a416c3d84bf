package script

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/script/layout"
	"github.com/streamsql/streamsql/script/progress"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const flushSize = 64 << 10

// A Client takes what the statements of a script produce.
type Client struct {
	config  Config
	session *session.Session
	bar     *progress.Bar

	layout layout.Layout // of the result in progress, if any
	buffer []byte
}

func (c *Client) execute(ctx context.Context, statement *session.Statement) error {
	c.layout, c.buffer = nil, c.buffer[:0]
	if _, err := c.session.Execute(ctx, statement, nil, c); err != nil {
		return err
	}
	if err := c.session.Sync(ctx, c); err != nil || c.layout == nil {
		return err
	}
	c.buffer = c.layout.AppendHeld(c.buffer, true)
	return c.flush()
}

func (c *Client) flush() error {
	if len(c.buffer) == 0 {
		return nil
	}
	defer c.bar.Hide()()
	_, err := c.config.Out.Write(c.buffer)
	c.buffer = c.buffer[:0]
	if err != nil {
		return sqlerr.New(pgerrcode.IOError, "%v", err)
	}
	return nil
}

// Columns implements session.Client.
func (c *Client) Columns(columns []vector.Column, _ bool) error {
	c.layout = c.config.Layout(columns, c.session.Zone())
	return nil
}

// CopyOut implements session.Client.
func (c *Client) CopyOut(w *pgcopy.Writer, _ bool) error {
	c.layout = layout.Copy(w)
	return nil
}

// Rows implements session.Client.
func (c *Client) Rows(b *vector.Batch) error {
	if c.buffer = c.layout.AppendRows(c.buffer, b); len(c.buffer) < flushSize {
		return nil
	}
	return c.flush()
}

// Emitted implements session.Client.
func (c *Client) Emitted() error {
	c.buffer = c.layout.AppendHeld(c.buffer, false)
	return c.flush()
}

// Notice implements session.Client.
func (c *Client) Notice(notice *sqlerr.Error) error {
	defer c.bar.Hide()()
	fmt.Fprintln(os.Stderr, "NOTICE: "+notice.Message+particulars(notice))
	return nil
}

// CopyIn implements session.Client.
func (c *Client) CopyIn(int, bool) (io.Reader, error) { return c.config.Stdin.Take() }
