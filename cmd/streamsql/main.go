// Command streamsql is the streaming SQL engine: a server, a script runner and a demo.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/memory"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := &cobra.Command{
		Use:               "streamsql",
		Short:             "A streaming SQL engine that speaks PostgreSQL",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.AddCommand(serveCommand(), runCommand(), demoCommand())
	if err := root.ExecuteContext(ctx); err != nil {
		if failed, ok := errors.AsType[*scriptError](err); ok {
			fmt.Fprintln(os.Stderr, failed)
		} else {
			fmt.Fprintln(os.Stderr, "streamsql:", err)
		}
		os.Exit(1)
	}
}

func addTuningFlags(cmd *cobra.Command, config *engine.Config) {
	cmd.Flags().IntVar(&config.Workers, "workers", 0, "how many workers run each query (default: one for each core)")
	cmd.Flags().DurationVar(&config.CheckpointInterval, "checkpoint-interval", engine.DefaultCheckpointInterval, "how often views save their state")
	var budget string
	cmd.Flags().StringVar(&budget, "memory", "", "the budget for state, caches and queries, such as 512MB; past it they spill to disk (default: 60% of what there is)")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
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
