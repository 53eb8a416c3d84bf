package suite

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/streamsql/streamsql/bench/batch"
	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/flink"
	"github.com/streamsql/streamsql/bench/peer"
	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/workload"
)

// A race times engines in turn on each of some queries.
type race struct {
	workload workload.Workload
	queries  []string
	format   dataset.Format
	size     int
}

type timer interface {
	Time(context.Context, workload.Job) (process.Cost, error)
}

func (s *suite) nexmark(format dataset.Format) race {
	return race{workload.Nexmark, workload.Nexmark.Queries, format, s.Sizes.Events}
}

func (s *suite) nexmarkCSV(ctx context.Context) error {
	return s.race(ctx, s.nexmark(dataset.CSV), result.Streamsql, result.Flink, result.DuckDB)
}

func (s *suite) nexmarkJSON(ctx context.Context) error {
	return s.race(ctx, s.nexmark(dataset.JSON), result.Streamsql, result.Flink)
}

// oneCore times two cores again, because a machine's speed drifts by more than the difference over some minutes.
func (s *suite) oneCore(ctx context.Context) error {
	return s.race(ctx, s.nexmark(dataset.CSV), result.TwoCores, result.OneCore)
}

func (s *suite) trips(ctx context.Context) (err error) {
	for _, format := range dataset.Formats {
		err = errors.Join(err, s.race(ctx, race{workload.Trips, workload.Trips.Queries, format, s.Sizes.Trips}, result.Streamsql, result.DuckDB))
	}
	return err
}

func (s *suite) growth(ctx context.Context) (err error) {
	for _, size := range []int{s.Sizes.Short, s.Sizes.Long} {
		err = errors.Join(err, s.race(ctx, race{workload.Nexmark, workload.Steady, dataset.CSV, size}, result.Streamsql))
	}
	return err
}

func (s *suite) race(ctx context.Context, r race, engines ...string) error {
	queries := s.chosen(r.queries...)
	if engines = s.used(engines...); len(queries) == 0 || len(engines) == 0 {
		return nil
	}
	data, err := s.data(ctx, r.workload.Kind, r.format, r.size)
	if err != nil {
		return err
	}
	timers := make([]timer, len(engines))
	for i, engine := range engines {
		if timers[i], err = s.timer(ctx, engine); err != nil {
			return err
		}
		if cluster, ok := timers[i].(*flink.Cluster); ok {
			defer cluster.Stop()
			// This lets the JVM compile the reader.
			if _, err := cluster.Time(ctx, workload.Job{Workload: r.workload, Query: r.queries[0], Data: data}); err != nil {
				return err
			}
		}
	}
	for _, query := range queries {
		for i, engine := range engines {
			if engine == result.DuckDB && !workload.Repeatable(query) {
				continue
			}
			key := result.Key{Work: result.Timing(r.workload.Name, r.format), Case: query, Size: r.size, Engine: engine}
			s.repeat(ctx, key, s.Runs, func() (result.Figure, error) {
				cost, err := timers[i].Time(ctx, workload.Job{Workload: r.workload, Query: query, Data: data})
				return result.Figure{Value: cost.Wall.Seconds(), Unit: result.Seconds, CPUSeconds: cost.CPU.Seconds(), PeakMiB: mebibytes(cost.PeakBytes)}, err
			})
		}
	}
	return nil
}

func mebibytes(n int64) float64 { return float64(n) / (1 << 20) }

func (s *suite) data(ctx context.Context, kind dataset.Kind, format dataset.Format, size int) (dataset.Set, error) {
	if format == dataset.Parquet {
		return s.tripsAsParquet(ctx, size)
	}
	return kind.Make(filepath.Join(s.Dir, "data"), format, size, s.Seed)
}

func (s *suite) timer(ctx context.Context, engine string) (timer, error) {
	switch engine {
	case result.Flink:
		prefix, err := peer.Flink.Install(ctx, s.Peers)
		if err != nil {
			return nil, err
		}
		return flink.Start(ctx, prefix, s.scratch)
	case result.DuckDB:
		return s.duckDB(ctx)
	}
	return batch.Streamsql{Binary: s.Binary, Scratch: s.scratch, OneCore: engine == result.OneCore}, nil
}

func (s *suite) duckDB(ctx context.Context) (batch.DuckDB, error) {
	prefix, err := peer.Databases.Install(ctx, s.Peers)
	return batch.DuckDB{Binary: filepath.Join(prefix, "bin", "duckdb"), Scratch: s.scratch}, err
}
