package suite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/peer"
	"github.com/streamsql/streamsql/bench/postgres"
	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/wire"
	"github.com/streamsql/streamsql/bench/workload"
	"github.com/streamsql/streamsql/sqllogictest"
)

var servers = []string{result.Streamsql, result.PostgreSQL}

func (s *suite) bulk(ctx context.Context) error {
	cases := []string{wire.CopyIn, wire.CopyOut, wire.Select}
	if len(s.chosen(cases...)) == 0 {
		return nil
	}
	data, err := s.data(ctx, dataset.Bids, dataset.CSV, s.Sizes.Bids)
	if err != nil {
		return err
	}
	s.loadAll(ctx, cases, s.Sizes.Bids, func(t wire.Target) ([]result.Figure, error) {
		return t.Bulk(ctx, data.File("bid", 0), s.Sizes.Bids)
	})
	return nil
}

// http is set beside bulk's COPY.
func (s *suite) http(ctx context.Context) error {
	for _, name := range s.chosen(wire.PostCSV, wire.PostJSON) {
		format, mediaType := dataset.CSV, "text/csv"
		if name == wire.PostJSON {
			format, mediaType = dataset.JSON, "application/jsonl"
		}
		data, err := s.data(ctx, dataset.Bids, format, s.Sizes.Bids)
		if err != nil {
			return err
		}
		s.load(ctx, name, s.Sizes.Bids, []string{result.Streamsql}, func(t wire.Target) (result.Figure, error) {
			return t.Post(ctx, data.File("bid", 0), mediaType, s.Sizes.Bids)
		})
	}
	return nil
}

func (s *suite) catalog(ctx context.Context) error {
	if len(s.chosen(wire.CatalogCases...)) > 0 {
		s.loadAll(ctx, wire.CatalogCases, 0, func(t wire.Target) ([]result.Figure, error) { return t.Catalog(ctx) })
	}
	return nil
}

// loadAll records, on each engine, some cases that are measured together.
func (s *suite) loadAll(ctx context.Context, cases []string, size int, measure func(wire.Target) ([]result.Figure, error)) {
	for _, engine := range s.used(servers...) {
		var keys []result.Key
		for _, name := range cases {
			keys = append(keys, result.Key{Work: result.Wire, Case: name, Size: size, Engine: engine})
		}
		s.repeatAll(ctx, keys, s.Runs, func() ([]result.Figure, error) { return onNewServer(ctx, s, engine, measure) })
	}
}

func (s *suite) pgbench(ctx context.Context) error {
	s.load(ctx, wire.Insert1, 0, servers, func(t wire.Target) (result.Figure, error) { return t.Insert(ctx, 1) })
	s.load(ctx, wire.Insert32, 0, servers, func(t wire.Target) (result.Figure, error) { return t.Insert(ctx, 32) })
	s.load(ctx, wire.Values, 0, servers, func(t wire.Target) (result.Figure, error) { return t.InsertValues(ctx, "simple") })
	s.load(ctx, wire.ValuesPrepared, 0, servers, func(t wire.Target) (result.Figure, error) { return t.InsertValues(ctx, "prepared") })
	s.load(ctx, wire.ReadTable, 0, servers, func(t wire.Target) (result.Figure, error) { return t.ReadByKey(ctx, "accounts") })
	s.load(ctx, wire.ReadView, 0, servers, func(t wire.Target) (result.Figure, error) { return t.ReadByKey(ctx, "balances") })
	return nil
}

func (s *suite) latency(ctx context.Context) error {
	s.load(ctx, wire.Latency, 0, servers, func(t wire.Target) (result.Figure, error) { return t.Latency(ctx) })
	return nil
}

func (s *suite) subscribers(ctx context.Context) error {
	for _, n := range []int{1, s.Sizes.Subscribers} {
		s.load(ctx, wire.Subscribers, n, []string{result.Streamsql}, func(t wire.Target) (result.Figure, error) { return t.FanOut(ctx, n) })
	}
	return nil
}

// load records one case on each engine.
func (s *suite) load(ctx context.Context, name string, size int, engines []string, measure func(wire.Target) (result.Figure, error)) {
	if len(s.chosen(name)) == 0 {
		return
	}
	for _, engine := range s.used(engines...) {
		s.repeat(ctx, result.Key{Work: result.Wire, Case: name, Size: size, Engine: engine}, s.Runs, func() (result.Figure, error) {
			return onNewServer(ctx, s, engine, measure)
		})
	}
}

// onNewServer keeps the server to one measurement, so that none pays for another's work in the background.
func onNewServer[T any](ctx context.Context, s *suite, engine string, measure func(wire.Target) (T, error)) (none T, err error) {
	prefix, installErr := peer.Databases.Install(ctx, s.Peers)
	dir, dirErr := os.MkdirTemp(s.scratch, "server-")
	if err := errors.Join(installErr, dirErr); err != nil {
		return none, err
	}
	defer os.RemoveAll(dir)
	var server interface {
		URL() string
		Kill()
	}
	if engine == result.Streamsql {
		server, err = s.serve(dir)
	} else {
		server, err = postgres.Start(ctx, prefix, dir)
	}
	if err != nil {
		return none, err
	}
	defer server.Kill()
	target := wire.Target{URL: server.URL(), Pgbench: filepath.Join(prefix, "bin", "pgbench"), Duration: s.Duration}
	if ours, ok := server.(*sqllogictest.Process); ok {
		target.Streaming, target.HTTP = true, ours.HTTP
	}
	return measure(target)
}

func (s *suite) serve(dir string, flags ...string) (*sqllogictest.Process, error) {
	return sqllogictest.StartProcess(s.Binary, dir, append(flags, "--http", "127.0.0.1:0", "--files", s.Dir, "--workers", strconv.Itoa(process.Cores))...)
}

// state needs a server, since only SQL tells how many rows are kept.
func (s *suite) state(ctx context.Context) error {
	for _, query := range s.chosen(workload.Bounded...) {
		for _, size := range []int{s.Sizes.Short, s.Sizes.Long} {
			for _, engine := range s.used(result.Streamsql) {
				s.repeat(ctx, result.Key{Work: result.State, Case: query, Size: size, Engine: engine}, 1, func() (result.Figure, error) {
					return s.peakState(ctx, query, size)
				})
			}
		}
	}
	return nil
}

func (s *suite) peakState(ctx context.Context, query string, size int) (result.Figure, error) {
	data, dataErr := s.data(ctx, dataset.Nexmark, dataset.CSV, size)
	dir, dirErr := os.MkdirTemp(s.scratch, "server-")
	if err := errors.Join(dataErr, dirErr, process.ForgetPeak()); err != nil {
		return result.Figure{}, err
	}
	defer os.RemoveAll(dir)
	server, err := s.serve(dir)
	if err != nil {
		return result.Figure{}, err
	}
	rows, err := wire.Target{URL: server.URL()}.PeakState(ctx, workload.Job{Workload: workload.Nexmark, Query: query, Data: data})
	server.Kill()
	return result.Figure{Value: float64(rows), Unit: result.Rows, PeakMiB: mebibytes(server.PeakMemory())}, err
}
