// Command sqllogictest runs test scripts against a server that speaks PostgreSQL's protocol.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/sqllogictest"
)

type config struct {
	url, binary string
	workers     int
	restart     bool
	engine      string
	excuses     string
	show        int
	viewMode    bool
	views       sqllogictest.ViewMode
	options     sqllogictest.Options
}

func main() {
	var c config
	cmd := &cobra.Command{
		Use:          "sqllogictest (--url URL | --binary PATH) [flags] FILE_OR_FOLDER...",
		Short:        "Run sqllogictest scripts, each on a clean database",
		Args:         cobra.MinimumNArgs(1),
		SilenceUsage: true,
		RunE:         func(_ *cobra.Command, roots []string) error { return c.runAll(roots) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.url, "url", "", "a running server; what each script makes is dropped afterwards")
	flags.StringVar(&c.binary, "binary", "", "a streamsql program, started afresh for each script")
	flags.IntVar(&c.workers, "workers", 0, "with --binary: its number of workers")
	flags.BoolVar(&c.restart, "restart", false, "with --binary: kill and restart it after each statement")
	flags.StringVar(&c.engine, "engine", "postgresql", "the name for skipif and onlyif")
	flags.StringArrayVar(&c.options.Setup, "setup", nil, "SQL for each new connection (repeatable)")
	flags.StringVar(&c.excuses, "excused", "", "a TSV file of the records that must fail: script, line, SQLSTATE")
	flags.DurationVar(&c.options.Timeout, "timeout", time.Minute, "the longest that a statement may take")
	flags.IntVar(&c.show, "show", 5, "the most failures to print for each script")
	flags.BoolVar(&c.viewMode, "views", false, "check each query as a materialized view whose rows arrive afterwards")
	flags.Float64Var(&c.views.Fraction, "fraction", 1, "with --views: the share of the queries to check")
	flags.Uint64Var(&c.views.Seed, "seed", 1, "with --views: the seed for choosing queries and changes")
	flags.BoolVar(&c.views.Plain, "plain-views", false, "with --views: use plain views, as PostgreSQL needs")
	cmd.MarkFlagsOneRequired("url", "binary")
	for _, needsBinary := range []string{"binary", "workers", "restart"} {
		cmd.MarkFlagsMutuallyExclusive("url", needsBinary)
	}
	if cmd.Execute() != nil {
		os.Exit(1)
	}
}

func (c *config) runAll(roots []string) (err error) {
	if c.excuses != "" {
		if c.options.Excuses, err = sqllogictest.LoadExcuses(c.excuses); err != nil {
			return err
		}
	}
	if c.viewMode {
		c.options.Views = &c.views
	}
	var paths []string
	for _, root := range roots {
		found, err := sqllogictest.Find(root)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return fmt.Errorf("%s holds no .slt or .test file", root)
		}
		paths = append(paths, found...)
	}
	return c.report(paths)
}

func (c *config) report(paths []string) error {
	var total sqllogictest.Summary
	var stopped error
	for _, path := range paths {
		summary, err := c.run(path)
		for _, failure := range summary.Failures[:min(max(c.show, 0), len(summary.Failures))] {
			fmt.Printf("%s\n\n", failure)
		}
		printSummary(path, summary, err)
		total.Passed += summary.Passed
		total.Excused += summary.Excused
		total.Failures = append(total.Failures, summary.Failures...)
		total.Elapsed += summary.Elapsed
		if err != nil {
			stopped = errors.New("not every script ran to its end")
		}
	}
	printSummary("total", total, stopped)
	if len(total.Failures) > 0 {
		return fmt.Errorf("%d records failed", len(total.Failures))
	}
	return stopped
}

func printSummary(name string, s sqllogictest.Summary, err error) {
	verdict := "ok"
	if err != nil || len(s.Failures) > 0 {
		verdict = "FAIL"
	}
	fmt.Printf("%-4s %7d passed %5d failed %4d excused %8.2fs  %s\n", verdict, s.Passed, len(s.Failures), s.Excused, s.Elapsed.Seconds(), name)
	if err != nil {
		fmt.Printf("     %v\n", err)
	}
}

func (c *config) run(path string) (none sqllogictest.Summary, _ error) {
	script, err := sqllogictest.Load(path, c.engine)
	if err != nil {
		return none, err
	}
	options := c.options
	if c.url != "" {
		options.CleanUp = true
		return sqllogictest.Run(script, sqllogictest.Remote(c.url), options)
	}
	dataDir, err := os.MkdirTemp("", "sqllogictest-")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(dataDir)
	server, err := sqllogictest.StartProcess(c.binary, dataDir, "--workers", strconv.Itoa(c.workers))
	if err != nil {
		return none, err
	}
	defer server.Kill()
	if c.restart {
		options.Restart = server.Restart
	}
	return sqllogictest.Run(script, server, options)
}
