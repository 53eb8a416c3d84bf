// Package script runs SQL with no server, for a terminal or a pipe.
//
// It is a client of one session, as pgwire is: it prints results and notices, draws progress, and points at the
// place of an error. It knows no SQL itself.
package script

import (
	"context"
	"io"
	"os"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/script/layout"
	"github.com/streamsql/streamsql/script/progress"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Script is SQL text, and the name under which its errors are reported.
type Script struct{ Name, SQL string }

// A Config says where results go, and in which form. Notices go to standard error.
type Config struct {
	Layout layout.Maker
	Out    io.Writer
	// Stdin is what COPY reads, and Meter what a progress bar shows. Either may be nil.
	Stdin *file.Input
	Meter *file.Meter
}

// With calls use with a client of a new session.
func (config Config) With(e *engine.Engine, use func(*Client) error) error {
	s, err := e.NewSession(map[string]string{"user": "streamsql", "database": "streamsql"})
	if err != nil {
		return err
	}
	defer s.Close()
	c := &Client{config: config, session: s}
	if config.Meter != nil {
		c.bar = progress.Start(config.Meter, os.Stderr)
		defer c.bar.Stop()
	}
	return use(c)
}

// Run commits each statement by itself, as psql does, and stops at the first failure, which is an *Error.
func (c *Client) Run(ctx context.Context, s Script) error {
	statements, err := c.session.ParseFile(s.SQL)
	for i := 0; err == nil && i < len(statements); i++ {
		err = c.execute(ctx, statements[i])
	}
	if err != nil {
		return &Error{s, sqlerr.From(err)}
	}
	return nil
}

// RunToEnd runs a script, and then waits for its views and sinks.
func (c *Client) RunToEnd(ctx context.Context, s Script) error {
	if err := c.Run(ctx, s); err != nil {
		return err
	}
	if c.session.Status() != session.Idle {
		return &Error{s, sqlerr.New(pgerrcode.ActiveSQLTransaction, "the script ended inside a transaction, which was rolled back").
			WithHint("End it with COMMIT.")}
	}
	return c.Run(ctx, Script{Name: s.Name, SQL: "FLUSH"})
}
