// Package suite says what each section of the benchmark measures, and runs them.
package suite

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/streamsql/streamsql/bench/large"
	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/wire"
	"github.com/streamsql/streamsql/bench/workload"
)

// Options choose what is measured, and where.
type Options struct {
	Sections []string
	Queries  []string // or cases of a wire section; none means all
	Engines  []string // in lower case
	Sizes    result.Sizes
	Runs     int
	Duration time.Duration
	Seed     uint64

	// Paths are absolute. Without a binary, one is built.
	Binary, Dir, Peers, Results string
}

type section struct {
	name string
	run  func(*suite, context.Context) error
}

var sections = []section{
	{"check", (*suite).check},
	{"nexmark-csv", (*suite).nexmarkCSV},
	{"one-core", (*suite).oneCore},
	{"nexmark-json", (*suite).nexmarkJSON},
	{"trips", (*suite).trips},
	{"parquet", (*suite).parquet},
	{"growth", (*suite).growth},
	{"state", (*suite).state},
	{"bulk", (*suite).bulk},
	{"http", (*suite).http},
	{"pgbench", (*suite).pgbench},
	{"latency", (*suite).latency},
	{"subscribers", (*suite).subscribers},
	{"console", (*suite).console},
	{"catalog", (*suite).catalog},
	{"spill", (*suite).spill},
	{"restart", (*suite).restart},
}

// Sections returns the sections' names, in the order in which they run.
func Sections() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

// Engines returns the names by which engines are chosen.
func Engines() []string {
	return strings.Fields(strings.ToLower(fmt.Sprintln(result.Streamsql, result.Flink, result.DuckDB, result.PostgreSQL)))
}

// Queries returns the names by which queries, and the cases of the wire sections, are chosen.
func Queries() []string {
	names := slices.Concat(workload.Nexmark.Queries, workload.Trips.Queries, wire.Cases, large.JobNames(), []string{large.OneCopy, large.FirstRead})
	return append(names, slices.DeleteFunc(slices.Clone(workload.Bounded), func(q string) bool { return slices.Contains(names, q) })...)
}

type suite struct {
	Options
	scratch  string
	failures []string
}

// Run measures, saving and logging each result as it comes. It goes on after a failure, and names them all at the end.
func Run(ctx context.Context, options Options) error {
	if len(options.Sections) == 0 {
		return nil
	}
	s := &suite{Options: options}
	var err error
	if s.scratch, err = os.MkdirTemp(s.Dir, "scratch-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	if err := errors.Join(os.Chmod(s.scratch, 0o755), s.build(ctx)); err != nil { // PostgreSQL may run as another user
		return err
	}
	for _, section := range sections {
		if began := time.Now(); slices.Contains(s.Sections, section.name) && ctx.Err() == nil {
			log.Print("== ", section.name)
			s.noteFailure(section.name, section.run(s, ctx))
			log.Printf("== %s took %v", section.name, time.Since(began).Round(time.Second))
		}
	}
	if len(s.failures) > 0 {
		return fmt.Errorf("failed: %s", strings.Join(s.failures, "; "))
	}
	return ctx.Err()
}

func (s *suite) build(ctx context.Context) error {
	if s.Binary != "" {
		return nil
	}
	log.Print("building streamsql")
	s.Binary = filepath.Join(s.scratch, "streamsql")
	_, err := process.Run(process.Command(ctx, "go", "build", "-o", s.Binary, "github.com/streamsql/streamsql/cmd/streamsql"))
	return err
}

func (s *suite) noteFailure(what string, err error) {
	if err != nil {
		s.failures = append(s.failures, what)
		log.Printf("FAILED %s: %v", what, err)
	}
}

// used keeps the engines that the options ask for.
func (s *suite) used(engines ...string) []string {
	return slices.DeleteFunc(slices.Clone(engines), func(engine string) bool {
		return !slices.ContainsFunc(s.Engines, func(name string) bool { return strings.HasPrefix(strings.ToLower(engine), name) })
	})
}

// chosen keeps the queries that the options ask for.
func (s *suite) chosen(queries ...string) []string {
	return slices.DeleteFunc(slices.Clone(queries), func(q string) bool { return len(s.Queries) > 0 && !slices.Contains(s.Queries, q) })
}

// repeat records so many runs of one thing.
func (s *suite) repeat(ctx context.Context, key result.Key, runs int, run func() (result.Figure, error)) {
	s.repeatAll(ctx, []result.Key{key}, runs, func() ([]result.Figure, error) {
		figure, err := run()
		return []result.Figure{figure}, err
	})
}

// repeatAll records runs that give a figure for each of several keys.
func (s *suite) repeatAll(ctx context.Context, keys []result.Key, runs int, run func() ([]result.Figure, error)) {
	byKey := make([][]result.Figure, len(keys))
	var err error
	for i := 0; i < runs && err == nil && ctx.Err() == nil; i++ {
		var figures []result.Figure
		if figures, err = run(); err == nil {
			for k, figure := range figures {
				byKey[k] = append(byKey[k], figure)
			}
		}
	}
	if ctx.Err() != nil || runs == 0 {
		return // an interruption must not replace an earlier measurement
	}
	for k, key := range keys {
		m := result.Measurement{Key: key, Seed: s.Seed, At: time.Now().UTC(), Runs: byKey[k]}
		if err != nil {
			m.Error = err.Error()
		} else {
			log.Printf("%-48s %v", key, m.Runs)
		}
		s.noteFailure(key.String(), errors.Join(err, result.Append(s.Results, m)))
	}
}
