package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
)

func runCommand() *cobra.Command {
	config := engine.Config{Files: connector.Files{Any: true, Stdin: file.NewInput(os.Stdin), Meter: new(file.Meter)}}
	var format, command string
	cmd := &cobra.Command{
		Use:   "run (script.sql | -c SQL)",
		Short: "Run a script with no server, flush and exit",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("command") == (len(args) == 1) {
				return errors.New("run takes either a script file or -c SQL")
			}
			newLayout, known := layouts[format]
			if !known {
				return fmt.Errorf("unknown format %q: use table, csv or json", format)
			}
			s := script{name: "-c", sql: command}
			if len(args) == 1 {
				text, err := os.ReadFile(args[0])
				if err != nil {
					return err
				}
				s = script{name: args[0], sql: strings.TrimPrefix(string(text), record.ByteOrderMark)}
			}
			return withEngine(config, func(e *engine.Engine) error {
				return withConsole(e, newLayout, os.Stdout, func(c *console) error {
					c.stdin, c.bar = config.Files.Stdin, startProgressBar(config.Files.Meter, os.Stderr)
					defer c.bar.stop()
					return c.runToEnd(cmd.Context(), s)
				})
			})
		},
	}
	cmd.Flags().StringVarP(&command, "command", "c", "", "the SQL to run, in place of a script file")
	cmd.Flags().StringVar(&format, "format", "table", "how results are printed: table, csv or json")
	cmd.Flags().StringVar(&config.DataDir, "data-dir", "", "where all state is kept (default: a temporary directory)")
	addTuningFlags(cmd, &config)
	return cmd
}

// runToEnd runs a script, and then waits for its views and sinks.
func (c *console) runToEnd(ctx context.Context, s script) error {
	if err := c.run(ctx, s); err != nil {
		return err
	}
	if c.session.Status() != session.Idle {
		return &scriptError{s, sqlerr.New(pgerrcode.ActiveSQLTransaction, "the script ended inside a transaction, which was rolled back").
			WithHint("End it with COMMIT.")}
	}
	return c.run(ctx, script{name: s.name, sql: "FLUSH"})
}
