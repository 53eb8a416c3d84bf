package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"
)

// BenchmarkCaptureOfPgbench follows pgbench's three keyed tables while it runs at full speed. Capture keeps up if
// a FLUSH during the run, and the one after it, are short. Both servers sync as they do by default.
func BenchmarkCaptureOfPgbench(b *testing.B) {
	upstream := startPostgres(b, logicalWAL)
	pgbench := func(args ...string) *exec.Cmd {
		return exec.CommandContext(b.Context(), "pgbench", append(args, upstream.URL())...)
	}
	must(b, pgbench("--initialize", "--scale=10").Run())
	there, conn := connect(b, upstream), connect(b, startServer(b, b.TempDir()))
	began := time.Now()
	for _, table := range []string{"accounts", "tellers", "branches"} {
		query(b, conn, fmt.Sprintf(`CREATE TABLE pgbench_%[1]s (%[2]cid int PRIMARY KEY, %[2]cbalance int, filler text)
			WITH (connector = 'postgres-cdc', url = '%[3]s', table = 'pgbench_%[1]s')`, table, table[0], upstream.URL()))
	}
	snapshot := time.Since(began)

	var flushes []time.Duration
	flush := func() {
		began := time.Now()
		query(b, conn, "FLUSH")
		flushes = append(flushes, time.Since(began))
	}
	const seconds = 20
	for b.Loop() {
		ended := make(chan error)
		go func() {
			ended <- pgbench("--no-vacuum", "--client=8", "--jobs=2", "--protocol=prepared", fmt.Sprint("--time=", seconds)).Run()
		}()
		for running := true; running; flush() {
			select {
			case err := <-ended:
				must(b, err)
				running = false
			case <-time.After(time.Second):
			}
		}
	}
	const sums = "SELECT sum(abalance), (SELECT sum(tbalance) FROM pgbench_tellers), (SELECT sum(bbalance) FROM pgbench_branches) FROM pgbench_accounts"
	if got, want := query(b, conn, sums), query(b, there, sums); !slices.Equal(got, want) {
		b.Fatalf("the balances are %s, and upstream %s", got, want)
	}
	transactions, err := strconv.ParseFloat(query(b, there, "SELECT count(*) FROM pgbench_history")[0], 64)
	must(b, err)
	b.ReportMetric(1e6/snapshot.Seconds(), "snapshot-rows/s")
	b.ReportMetric(transactions/float64(b.N*seconds), "pgbench-tps")
	b.ReportMetric(float64(flushes[len(flushes)-1].Milliseconds()), "last-flush-ms")
	b.ReportMetric(float64(slices.Max(flushes).Milliseconds()), "worst-flush-ms")
}
