package batch

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/workload"
)

// Streamsql runs a job with "streamsql run", a data directory and checkpoints.
type Streamsql struct {
	Binary, Scratch string
	OneCore         bool // one worker, pinned
}

// Time runs the job into a sink. The cost is the whole process's, start-up and last checkpoint included.
func (s Streamsql) Time(ctx context.Context, job workload.Job) (process.Cost, error) {
	sink := "connector = 'blackhole'"
	if columns := job.PartitionBy(); columns != "" {
		sink = fmt.Sprintf("connector = 'file', path = '%s', format = 'csv', partition_by = '%s'", outputDir, columns)
	}
	return s.run(ctx, job, "CREATE SINK result WITH ("+sink+") AS\n%s", nil)
}

// Answer writes the final rows of the job, kept as a materialized view, as CSV with a header.
func (s Streamsql) Answer(ctx context.Context, job workload.Job, w io.Writer) error {
	_, err := s.run(ctx, job, "CREATE MATERIALIZED VIEW answer AS\n%s;\nFLUSH;\nSELECT * FROM answer", w)
	return err
}

func (s Streamsql) run(ctx context.Context, job workload.Job, wrapper string, stdout io.Writer) (process.Cost, error) {
	words, workers := []string{s.Binary}, process.Cores
	if s.OneCore {
		words, workers = []string{"taskset", "-c", "0", s.Binary}, 1
	}
	schema, query := job.SQL("streamsql")
	script := inputsOf(query, schema) + "FLUSH;\n" + fmt.Sprintf(wrapper, query) // FLUSH loads the tables first
	return runIn(ctx, s.Scratch, stdout, append(words, "run", "--data-dir", "state", "--workers", strconv.Itoa(workers),
		"--checkpoint-interval", "10s", "--format", "csv", "-c", script)...)
}

var created = regexp.MustCompile(`CREATE \w+ (\w+)`)

// inputsOf keeps the statements that declare what a query reads: a table is loaded even if nothing reads it.
func inputsOf(query, schema string) string {
	var kept strings.Builder
	for statement := range strings.SplitSeq(schema, ";\n") {
		name := created.FindStringSubmatch(statement)[1]
		if regexp.MustCompile(`(FROM|JOIN) (\w+\()?` + name + `\b`).MatchString(query) {
			kept.WriteString(statement + ";\n")
		}
	}
	return kept.String()
}
