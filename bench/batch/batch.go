// Package batch runs a job as one process, of streamsql or of DuckDB.
package batch

import (
	"context"
	"io"
	"os"

	"github.com/streamsql/streamsql/bench/process"
)

// outputDir is where a job that writes files puts them, within its process's directory.
const outputDir = "out"

// runIn runs a command in a new directory under scratch, and removes that afterwards.
func runIn(ctx context.Context, scratch string, stdout io.Writer, words ...string) (process.Cost, error) {
	dir, err := os.MkdirTemp(scratch, "job-")
	if err != nil {
		return process.Cost{}, err
	}
	defer os.RemoveAll(dir)
	cmd := process.Command(ctx, words...)
	cmd.Dir, cmd.Stdout = dir, stdout
	return process.Run(cmd)
}
