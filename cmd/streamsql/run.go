package main

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/script"
	"github.com/streamsql/streamsql/script/layout"
)

var errScriptOrCommand = errors.New("run takes either a script file or -c SQL")

func runCommand() *cobra.Command {
	config := engine.Config{Files: connector.Files{Any: true, Stdin: file.NewInput(os.Stdin), Meter: new(file.Meter)}}
	format, command := "table", ""
	cmd := &cobra.Command{
		Use:   "run (script.sql | -c SQL)",
		Short: "Run a script with no server, flush and exit",
		Long: `Run a script with no server, flush and exit, with 1 on an error.

Standard output holds only results. The script reaches any file that you can.`,
		Example: `  streamsql run report.sql
  streamsql run -c "SELECT status, count(*) FROM 'logs/*.csv' GROUP BY status"
  streamsql run --format json --data-dir state job.sql`,
		Args: func(cmd *cobra.Command, args []string) error { // before the environment is read, so a script wins over that
			if len(args) > 1 || len(args) == 1 && cmd.Flags().Changed("command") {
				return errScriptOrCommand
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"sql"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && !cmd.Flags().Changed("command") {
				return errScriptOrCommand
			}
			s := script.Script{Name: "-c", SQL: command}
			if len(args) == 1 {
				text, err := os.ReadFile(args[0])
				if err != nil {
					return err
				}
				s = script.Script{Name: args[0], SQL: strings.TrimPrefix(string(text), record.ByteOrderMark)}
			}
			output := script.Config{Layout: layout.ByName[format], Out: os.Stdout, Stdin: config.Files.Stdin, Meter: config.Files.Meter}
			return withEngine(config, func(e *engine.Engine) error {
				return output.With(e, func(c *script.Client) error { return c.RunToEnd(cmd.Context(), s) })
			})
		},
	}
	cmd.Flags().StringVarP(&command, "command", "c", "", "the `SQL` to run, in place of a script file")
	addChoice(cmd, &format, "format", "how results are printed", slices.Sorted(maps.Keys(layout.ByName))...)
	addDirectory(cmd, &config.DataDir, "data-dir", "", "the `directory` in which all state is kept (default: a temporary one)")
	addCommonFlags(cmd, &config, "warn")
	return cmd
}
