// Command streamsql is the streaming SQL engine: a server, a script runner and a demo.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/script"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	if err := rootCommand().ExecuteContext(ctx); err != nil {
		if failed, ok := errors.AsType[*script.Error](err); ok {
			fmt.Fprintln(os.Stderr, failed)
		} else if _, asJSON := slog.Default().Handler().(*slog.JSONHandler); asJSON {
			slog.Error("exiting", "cause", err)
		} else {
			fmt.Fprintln(os.Stderr, "streamsql:", err)
		}
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "streamsql",
		Short: "A streaming SQL engine that speaks PostgreSQL",
		Long: `A streaming SQL engine that speaks PostgreSQL.

Each flag of a command has an environment variable, which its --help names. The flag wins.`,
		Example: `  streamsql demo                          watch windows close on a built-in stream
  streamsql serve --http 127.0.0.1:7480   then: psql -h 127.0.0.1 -p 7432
  streamsql run -c "SELECT count(*) FROM 'access.csv'"`,
		Version: fullVersion(), SilenceUsage: true, SilenceErrors: true,
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for its flags", err, cmd.CommandPath())
	})
	root.AddCommand(withEnvironment(serveCommand()), withEnvironment(runCommand()), withEnvironment(demoCommand()))
	return root
}

// addCommonFlags adds those that every command has, after its own. logLevel is its default.
func addCommonFlags(cmd *cobra.Command, config *engine.Config, logLevel string) {
	cmd.Flags().SortFlags = false
	cmd.Flags().IntVar(&config.Workers, "workers", 0, "run each query on `N` workers (default: one for each core)")
	cmd.Flags().DurationVar(&config.CheckpointInterval, "checkpoint-interval", engine.DefaultCheckpointInterval, "how often views save their state")
	var budget string
	cmd.Flags().StringVar(&budget, "memory", "", "the `size` past which state and queries spill to disk, such as 512MB (default: 60% of what there is)")
	suggest(cmd, "checkpoint-interval", "1s", "10s", "1m")
	suggest(cmd, "memory", "512MB", "2GiB", "8GiB")
	var logs logOptions
	logs.addFlags(cmd, logLevel)
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if err := logs.apply(); err != nil {
			return err
		}
		if config.Workers < 0 {
			return errors.New("--workers must not be negative")
		}
		if config.CheckpointInterval <= 0 {
			return errors.New("--checkpoint-interval must be more than zero")
		}
		if config.Memory, err = parseBudget(budget); err == nil {
			config.Memory.Enforce()
		}
		return err
	}
}

func parseBudget(size string) (memory.Budget, error) {
	if size == "" {
		return memory.Default(), nil
	}
	bytes, err := humanize.ParseBytes(size)
	if budget := memory.Budget(bytes); err == nil && budget >= memory.Least {
		return budget, nil
	}
	return 0, fmt.Errorf("--memory must be a size of at least %s, such as 512MB or 2GiB, not %q", humanize.Bytes(uint64(memory.Least)), size)
}

// withEngine closes the engine, and so checkpoints, whether or not use fails.
func withEngine(config engine.Config, use func(*engine.Engine) error) error {
	e, err := engine.Open(config)
	if err != nil {
		return err
	}
	return errors.Join(use(e), e.Close())
}
