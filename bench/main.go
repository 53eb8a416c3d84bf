// Command bench measures streamsql beside Flink, DuckDB and PostgreSQL, and prints the results as Markdown.
// docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/streamsql/streamsql/bench/report"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/suite"
)

func main() {
	log.SetFlags(log.Ltime)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	options, chartPath, err := parseFlags()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(options.Dir, 0o755); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return errors.Join(suite.Run(ctx, options), publish(options, chartPath))
}

// publish reports all that is saved, from this run and earlier ones.
func publish(options suite.Options, chartPath string) error {
	results, err := result.Load(options.Results, options.Seed)
	if err != nil {
		return err
	}
	r := report.Report{Results: results, Sizes: options.Sizes}
	fmt.Print(r.Markdown())
	svg, err := r.Chart()
	if svg == "" || err != nil {
		return err
	}
	log.Print("the chart is in ", chartPath)
	return os.WriteFile(chartPath, []byte(svg), 0o644)
}
