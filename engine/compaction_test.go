package engine

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestSlowQueryKeepsItsHistory has checkpoints pass while a query is between two signals of its history.
func TestSlowQueryKeepsItsHistory(t *testing.T) {
	for seed := range uint64(4) {
		r := newRig(t, seed)
		r.run("CREATE TABLE t (n int); CREATE STREAM tick ()")
		pinned := r.engine.runtime.Pin()
		for _, sql := range []string{"INSERT INTO t SELECT generate_series(1, 9000)", "DELETE FROM t WHERE n > 1000"} {
			r.run(sql)
			r.run("INSERT INTO tick DEFAULT VALUES")
		}
		ctx, stop := context.WithTimeout(t.Context(), 10*time.Second)
		var lines []string
		r.transcribe(ctx, "SELECT count(*) FROM t EMIT ON tick", func(line string) {
			if lines = append(lines, line); len(lines) > 1 {
				stop()
				return
			}
			r.engine.runtime.Unpin(pinned)
			r.run("INSERT INTO t VALUES (0)")
			time.Sleep(50 * time.Millisecond)
		})
		if stop(); !slices.Equal(lines, []string{"+ 9000", "- 9000", "+ 1000"}) {
			t.Errorf("seed %d: got %q", seed, lines)
		}
	}
}

func TestStalledQueryGivesWayToCompaction(t *testing.T) {
	r := newRig(t, 0)
	r.restartSavingEvery(time.Millisecond)
	r.run("CREATE TABLE t (n int) WITH (change_retention = '1 minute'); INSERT INTO t SELECT generate_series(1, 3000)")
	var last string
	r.transcribe(t.Context(), "SELECT max(n) FROM t EMIT CHANGES", func(line string) {
		if last == "" {
			r.run("UPDATE t SET n = n + 1; UPDATE t SET n = n + 1")
			r.eventually("the updates are in a checkpoint", func() bool { // and no write follows, to bring another
				saved := r.engine.runtime.Store.Saved(0)
				return saved != nil && saved.Epoch == r.engine.runtime.Epoch()
			})
			r.clock.Advance(2 * time.Minute)
			r.eventually("the table is compacted", func() bool { return !r.stored("t").Rows.IsWasteful() })
		}
		last = line
	})
	if !strings.Contains(last, "55000") {
		t.Errorf("the query ended with %q", last)
	}
}
