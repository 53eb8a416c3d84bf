package suite

import (
	"context"
	"os"
	"path/filepath"

	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/workload"
)

func (s *suite) parquet(ctx context.Context) error {
	return s.race(ctx, race{workload.Trips, workload.Trips.Queries, dataset.Parquet, s.Sizes.Trips}, result.Streamsql, result.DuckDB)
}

// tripsAsParquet has DuckDB write the files from the CSV, as it does by default, unless they are there already.
func (s *suite) tripsAsParquet(ctx context.Context, size int) (dataset.Set, error) {
	csv, err := s.data(ctx, dataset.Trips, dataset.CSV, size)
	set := dataset.Set{Dir: csv.Dir, Format: dataset.Parquet}
	whole := filepath.Join(set.Dir, string(set.Format))
	if _, missing := os.Stat(whole); err != nil || missing == nil {
		return set, err
	}
	duck, err := s.duckDB(ctx)
	for _, table := range []string{"couriers", "trips"} {
		dir := filepath.Join(whole+".partial", table)
		if err == nil {
			err = os.MkdirAll(dir, 0o755)
		}
		if err == nil {
			err = duck.Export(ctx, workload.Job{Workload: workload.Trips, Query: "schema", Data: csv}, table, filepath.Join(dir, "0.parquet"))
		}
	}
	if err != nil {
		return set, err
	}
	return set, os.Rename(whole+".partial", whole)
}
