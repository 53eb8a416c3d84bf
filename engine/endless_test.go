package engine

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// What a view has shown of an endless source includes when it read each row, which only the journal can tell a replay.
func TestEndlessSourcesAcrossPowerCuts(t *testing.T) {
	for seed := range uint64(4) {
		r := newRig(t, seed)
		for name, more := range map[string]string{"direct": "", "stored": ", retention = '1 day'"} {
			r.run(fmt.Sprintf(`CREATE STREAM %[1]s (n bigint, ts timestamp, WATERMARK FOR ts AS ts) WITH (connector = 'counter', rate = 1000%[2]s);
				CREATE MATERIALIZED VIEW of_%[1]s AS SELECT window_start, count(*), max(taken)
				FROM TUMBLE((SELECT ts, proctime() AS taken FROM %[1]s), ts, INTERVAL '1 second') GROUP BY window_start`, name, more))
		}
		const views = "TABLE of_direct UNION ALL TABLE of_stored"
		var shown []string
		for seconds, round := 0, 0; round < 8; round++ {
			passed := 1 + r.rand.IntN(5)
			r.clock.Advance(time.Duration(passed) * time.Second)
			if seconds += passed; r.rand.IntN(3) > 0 {
				want := []string{fmt.Sprint(2*seconds, 2000*seconds)}
				if got := r.run("FLUSH; SELECT count(*), sum(count) FROM (" + views + ") AS closed"); !slices.Equal(got, want) {
					t.Fatalf("seed %d: windows and rows are %v, not %v", seed, got, want)
				}
			}
			now := r.run(views)
			if slices.ContainsFunc(shown, func(row string) bool { return !slices.Contains(now, row) }) {
				t.Fatalf("seed %d: %v was shown, and then %v", seed, shown, now)
			}
			shown = now
			r.restart()
		}
	}
}
