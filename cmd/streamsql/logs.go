package main

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/engine"
)

// logOptions say what goes to standard error, and in which form.
type logOptions struct{ format, level string }

func (o *logOptions) addFlags(cmd *cobra.Command, level string) {
	o.format, o.level = "text", level
	addChoice(cmd, &o.format, "log-format", "the form of the log, which goes to standard error", "text", "json")
	addChoice(cmd, &o.level, "log-level", "the least grave events that are logged", "debug", "info", "warn", "error")
}

func (o *logOptions) apply() error {
	var level slog.Level
	if err := level.UnmarshalText([]byte(o.level)); err != nil {
		return err
	}
	if options := (&slog.HandlerOptions{Level: level}); o.format == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	} else {
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	}
	return nil
}

// logEvents logs the end of recovery, what fails and recovers, and the end of ctx.
func logEvents(ctx context.Context, e *engine.Engine, began time.Time) {
	defer func() { slog.Info("shutting down", "cause", context.Cause(ctx)) }()
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { e.Watch(ctx, slog.Default()) })
	for !e.IsReady() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
	slog.Info("ready: the views have caught up", "seconds", secondsSince(began))
}

func secondsSince(began time.Time) float64 { return float64(time.Since(began).Milliseconds()) / 1000 }
