package batch

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/workload"
)

// DuckDB runs a job as a batch query, in memory.
type DuckDB struct{ Binary, Scratch string }

// Time hashes the job's rows, which makes DuckDB compute every column and print none.
func (d DuckDB) Time(ctx context.Context, job workload.Job) (process.Cost, error) {
	wrapper := "SELECT bit_xor(hash(result)) FROM (%s) result"
	if columns := job.PartitionBy(); columns != "" {
		wrapper = fmt.Sprintf("COPY (%%s) TO '%s' (FORMAT csv, PARTITION_BY (%s))", outputDir, columns)
	}
	return d.run(ctx, job, wrapper, nil)
}

// Answer writes the job's rows as CSV with a header.
func (d DuckDB) Answer(ctx context.Context, job workload.Job, w io.Writer) error {
	_, err := d.run(ctx, job, "COPY (%s) TO '/dev/stdout' (FORMAT csv, HEADER)", w)
	return err
}

// Export writes one of the job's inputs to a file, in order, in the format that its extension names.
func (d DuckDB) Export(ctx context.Context, job workload.Job, table, path string) error {
	schema, _ := job.SQL("duckdb")
	script := fmt.Sprintf("%s; COPY %s TO '%s'", schema, table, workload.Escape(path))
	_, err := runIn(ctx, d.Scratch, nil, d.Binary, "-init", os.DevNull, "-batch", "-bail", "-c", script)
	return err
}

func (d DuckDB) run(ctx context.Context, job workload.Job, wrapper string, stdout io.Writer) (process.Cost, error) {
	schema, query := job.SQL("duckdb")
	script := fmt.Sprintf("SET threads = %d; SET preserve_insertion_order = false; %s; %s",
		process.Cores, schema, fmt.Sprintf(wrapper, query))
	return runIn(ctx, d.Scratch, stdout, d.Binary, "-init", os.DevNull, "-batch", "-bail", "-c", script)
}
