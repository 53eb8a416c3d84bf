package wire

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/streamsql/streamsql/bench/workload"
)

// PeakState runs a job on streamsql, and returns the most rows that its operators were seen to keep.
// The count changes at the end of each epoch.
func (t Target) PeakState(ctx context.Context, job workload.Job) (peak int64, err error) {
	conn, err := pgx.Connect(ctx, t.URL)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	schema, query := job.SQL("streamsql")
	done := make(chan error, 1)
	go func() {
		done <- t.execute(ctx, schema, "CREATE SINK result WITH (connector = 'blackhole') AS\n"+query, "FLUSH")
	}()
	for ticks := time.Tick(10 * time.Millisecond); ; {
		select {
		case err := <-done:
			return peak, err
		case <-ticks:
		}
		var rows int64
		if err := conn.QueryRow(ctx, "SELECT coalesce(max(state_rows), 0) FROM streamsql.views").Scan(&rows); err != nil {
			return 0, err
		}
		peak = max(peak, rows)
	}
}
