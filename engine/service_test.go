package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func (r *rig) expect(sql, want string) {
	r.tb.Helper()
	if got := r.transcript(sql); !strings.HasPrefix(got, want) || want == "" && got != "" {
		r.tb.Fatalf("%s gave\n%s\nand not\n%s", sql, got, want)
	}
}

// TestReplaceLeavesNoGap has readers compare a view, its dependent and its stream while it is written and replaced.
func TestReplaceLeavesNoGap(t *testing.T) {
	r := newRig(t, 1)
	r.run(`CREATE STREAM s (n int); CREATE MATERIALIZED VIEW v AS SELECT 0 AS version, count(*) FROM s;
		CREATE MATERIALIZED VIEW w AS SELECT * FROM v`)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for _, sql := range []string{
		"INSERT INTO s VALUES (1)",
		"SELECT 'differ' WHERE NOT EXISTS (SELECT FROM v NATURAL JOIN w WHERE count = (SELECT count(*) FROM s))",
		"BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 WHERE false; SELECT 'differ' FROM v, w WHERE v.version <> w.version; COMMIT",
	} {
		running.Go(func() {
			for ctx.Err() == nil {
				r.transcribe(ctx, sql, func(line string) { t.Errorf("%s gave %s", sql, line) })
			}
		})
	}
	for version := range 40 {
		r.run(fmt.Sprintf("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT %d AS version, count(*) FROM s", version))
	}
	stop()
	running.Wait()
	r.restart()
	r.expect("SELECT version FROM w", "39\n")
}

func TestUnfinishedReplaceLeavesNothing(t *testing.T) {
	for seed := range uint64(4) {
		r := newRig(t, seed)
		r.run("CREATE STREAM s (n int); INSERT INTO s VALUES (1); CREATE MATERIALIZED VIEW v AS SELECT n FROM s")
		r.run("BEGIN; CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT -n FROM s")
		r.expect("INSERT INTO s VALUES (2); SELECT sum(n) FROM v; SELECT count(*) FROM streamsql.views", "3\n1\n")
		crashed := r.disk.Crash(vfs.CrashCloneCfg{})
		r.run("ROLLBACK")
		rolledBack := r.engine.runtime.State().Catalog.StandIns()
		r.stop()
		r.disk = crashed
		r.start()
		if left := append(rolledBack, r.engine.runtime.State().Catalog.StandIns()...); len(left) > 0 {
			t.Fatalf("seed %d: %v is left", seed, left)
		}
		r.expect("SELECT sum(n) FROM v", "3\n")
	}
}

func TestReplaceEndsPositions(t *testing.T) {
	for seed := range uint64(4) {
		s := &script{rig: newRig(t, seed), stop: func() {}}
		s.run("CREATE STREAM s (n int); INSERT INTO s VALUES (1); CREATE MATERIALIZED VIEW v AS SELECT n FROM s")
		s.follow("SUBSCRIBE v")
		s.receive(1, false)
		s.run("BEGIN; CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT -n FROM s")
		last := s.engine.runtime.Epoch() // the stand-in is running by then
		s.run("COMMIT")
		if got := s.receive(1, false); got != "ERROR 55000 materialized view \"v\" was replaced\n" {
			t.Errorf("the subscriber got %s", got)
		}
		s.stop()
		s.restart()
		s.expect(fmt.Sprintf("SUBSCRIBE v AFTER %d", last), "ERROR 55000")
	}
}

// TestRetention compares a stream and a view that have retention with twins that have none, across checkpoints and crashes.
func TestRetention(t *testing.T) {
	const windows = "SELECT window_end, count(*) FROM TUMBLE(%s, ts, INTERVAL '10 seconds') GROUP BY 1"
	for seed := range uint64(4) {
		r := newRig(t, seed)
		r.run(`CREATE STREAM s (n int, ts timestamp, WATERMARK FOR ts AS ts) WITH (retention = '100 seconds');
			CREATE STREAM twin (n int, ts timestamp, WATERMARK FOR ts AS ts);
			CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM s`)
		r.run("CREATE MATERIALIZED VIEW v WITH (retention = '50 seconds') AS " + fmt.Sprintf(windows, "s"))
		r.run("CREATE MATERIALIZED VIEW twin_v AS " + fmt.Sprintf(windows, "twin"))
		same := func(a, b string) {
			if got, want := r.run(a), r.run(b); !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s gave %v, and not %v", seed, a, got, want)
			}
		}
		for step := range 80 {
			rows := fmt.Sprintf("SELECT n, TIMESTAMP '2024-01-01' + (%d - n) * INTERVAL '1 second' FROM generate_series(0, %d) n",
				step*30+r.rand.IntN(30), r.rand.IntN(150))
			r.run("BEGIN; INSERT INTO s " + rows + "; INSERT INTO twin " + rows + "; COMMIT")
			if r.rand.IntN(10) == 0 {
				r.restart()
			}
			same("SELECT n, _late FROM s", "SELECT n, _late FROM twin WHERE ts >= (SELECT max(ts) FROM twin) - INTERVAL '100 seconds'")
			same("SELECT * FROM v", "SELECT * FROM twin_v WHERE window_end > (SELECT max(ts) FROM twin) - INTERVAL '50 seconds'")
			same("SELECT * FROM total", "SELECT count(*) FROM twin")
		}
		r.run("FLUSH STREAM s TO TIMESTAMP '2025-01-01'")
		r.stop()
		r.start()
		for _, name := range []string{"s", "v"} {
			state := r.engine.runtime.State()
			if rows, _ := state.Stored(state.Catalog.Named("", name).ID).Rows.Log.Size(); rows > 500 {
				t.Errorf("seed %d: %s still stores %d rows", seed, name, rows)
			}
		}
	}
}

func TestRetentionOfRevisedWindows(t *testing.T) {
	const windows = ` AS SELECT window_end, n, count(*) FROM TUMBLE(s, ts, INTERVAL '10 seconds') GROUP BY 1, 2 `
	for seed, emit := range []string{"EMIT CHANGES", "EMIT ON WINDOW CLOSE ALLOWED LATENESS INTERVAL '40 seconds'"} {
		r := newRig(t, uint64(seed))
		r.run("CREATE STREAM s (n int, ts timestamp, WATERMARK FOR ts AS ts)")
		r.run("CREATE MATERIALIZED VIEW v WITH (retention = '50 seconds')" + windows + emit + "; CREATE MATERIALIZED VIEW twin" + windows + emit)
		r.run("CREATE MATERIALIZED VIEW total AS SELECT sum(count) FROM v")
		for step := range 60 {
			r.run(fmt.Sprintf("INSERT INTO s SELECT n %% 5, TIMESTAMP '2024-01-01' + (%d - n) * INTERVAL '1 second' FROM generate_series(%d, 0, -1) n",
				step*30+r.rand.IntN(30), r.rand.IntN(150)))
			if r.rand.IntN(6) == 0 {
				r.restart()
			}
			r.expect("SELECT * FROM v ORDER BY 1, 2",
				r.transcript("SELECT * FROM twin WHERE window_end > (SELECT max(ts) FROM s) - INTERVAL '50 seconds' ORDER BY 1, 2"))
			r.expect("SELECT count(*) FROM v", r.transcript("SELECT count(*) FROM twin WHERE window_end > (SELECT max(ts) FROM s) - INTERVAL '50 seconds'"))
			r.expect("TABLE total", r.transcript("SELECT sum(count) FROM twin"))
		}
		for _, to := range []string{"2025", "2026"} { // the first checkpoint may wait for that of total
			r.run("FLUSH STREAM s TO TIMESTAMP '" + to + "-01-01'")
			r.stop()
			r.start()
		}
		r.expect("CREATE OR REPLACE MATERIALIZED VIEW total AS SELECT sum(count) FROM v", "ERROR 55000")
		state := r.engine.runtime.State()
		if rows, _ := state.Stored(state.Catalog.Named("", "v").ID).Rows.Log.Size(); rows > 100 {
			t.Errorf("%s: %d rows are still stored", emit, rows)
		}
	}
}

func TestStateTTLOfAStreamJoinedToATable(t *testing.T) {
	r := newRig(t, 0)
	r.run("CREATE STREAM s (k int); CREATE TABLE t (k int); INSERT INTO t VALUES (1), (2); INSERT INTO s VALUES (1)")
	r.run("CREATE MATERIALIZED VIEW v WITH (state_ttl = '1 minute') AS SELECT k FROM s JOIN t USING (k)")
	r.restartAfter(time.Hour)
	r.expect("INSERT INTO s VALUES (2); SELECT sum(k) FROM v", "2\n")
}

func TestResetEveryMonth(t *testing.T) {
	const day = 24 * time.Hour
	r := newRig(t, 0) // on 1 January
	r.run("SET TimeZone = 'Asia/Tokyo'; CREATE STREAM s (n int)")
	const monthly = " AS SELECT sum(n) FROM s EMIT CHANGES RESET EVERY INTERVAL '1 month'"
	r.run("CREATE MATERIALIZED VIEW v" + monthly)
	for _, step := range []struct {
		wait time.Duration
		want string
	}{{0, "1"}, {31*day - 9*time.Hour - time.Second, "2"}, {time.Second, "1"}, {28*day - time.Second, "2"}, {time.Second, "1"}} {
		r.restartAfter(step.wait)
		r.expect("INSERT INTO s VALUES (1); TABLE v", step.want+"\n")
	}
	r.expect("SET TimeZone = 'Asia/Tokyo'; CREATE MATERIALIZED VIEW later"+monthly+"; TABLE later", "1\n")
}

// TestStateTTL compares a view with a model of its groups, with enough of them for the dead ones to be compacted.
func TestStateTTL(t *testing.T) {
	type group struct{ count, touched int }
	for seed := range uint64(3) {
		r := newRig(t, seed)
		r.run("CREATE STREAM s (k int); CREATE MATERIALIZED VIEW v WITH (state_ttl = '3 seconds') AS SELECT k, count(*) FROM s GROUP BY k")
		groups := map[int]group{}
		for now := range 40 {
			first, n := r.rand.IntN(20_000), r.rand.IntN(4000)
			r.run(fmt.Sprintf("INSERT INTO s SELECT generate_series(%d, %d)", first, first+n))
			for k := first; k <= first+n; k++ {
				groups[k] = group{groups[k].count + 1, now}
			}
			if r.clock.Advance(time.Second); r.rand.IntN(6) == 0 {
				r.restart()
			}
			sum := 0
			for k, g := range groups {
				if now+1-g.touched >= 3 {
					delete(groups, k)
				} else {
					sum += k * g.count
				}
			}
			r.expect("FLUSH; SELECT count(*), sum(k * count) FROM v", fmt.Sprintln(len(groups), sum))
		}
	}
}

func TestGrowthNotice(t *testing.T) {
	r := newRig(t, 1)
	r.run(`CREATE STREAM s (k int, ts timestamp, WATERMARK FOR ts AS ts); CREATE TABLE t (k int);
		CREATE MATERIALIZED VIEW of_s AS SELECT k FROM s; CREATE MATERIALIZED VIEW of_t AS SELECT k FROM t`)
	for query, notices := range map[string]int{
		"SELECT k, count(*) FROM s GROUP BY k":    1,
		"SELECT DISTINCT k FROM of_s":             1,
		"SELECT ts FROM s JOIN t USING (k)":       1,
		"SELECT k, count(*) FROM of_t GROUP BY k": 0,
		"SELECT count(*) FROM s":                  0,
		"SELECT k FROM s ORDER BY k LIMIT 3":      0,

		"SELECT k, count(*) FROM s WHERE ts > now() - INTERVAL '1 hour' GROUP BY k":       0,
		"SELECT k, count(*) FROM TUMBLE(s, ts, INTERVAL '1 hour') GROUP BY k, window_end": 0,
		"SELECT ts FROM s JOIN t FOR SYSTEM_TIME AS OF proctime() ON s.k = t.k":           0,
	} {
		r.expect("CREATE MATERIALIZED VIEW v AS "+query+"; DROP MATERIALIZED VIEW v",
			strings.Repeat("NOTICE the state of materialized view \"v\" will grow without bound\n", notices))
	}
}

// A starter is a client that calls begun once its continuous query has begun.
type starter struct {
	scribe
	begun func()
}

func (s *starter) Emitted() error {
	s.begun()
	return nil
}

func TestStartFromNow(t *testing.T) {
	r := newRig(t, 1)
	r.run(`CREATE STREAM s (k int); CREATE TABLE t (k int, name text);
		INSERT INTO s VALUES (1); INSERT INTO t VALUES (1, 'one'); SET start_from = 'now'`)
	for _, c := range []struct{ query, write, want string }{
		{"SELECT count(*) FROM s LIMIT 3", "INSERT INTO s VALUES (1)", "+ 0, - 0, + 1"},
		{"SELECT name FROM s JOIN t USING (k) LIMIT 1", "INSERT INTO s VALUES (1)", "+ one"},
		{"SELECT name FROM t LIMIT 2", "UPDATE t SET name = 'un'", "- one, + un"},
	} {
		var lines []string
		client := &starter{scribe{line: func(line string) { lines = append(lines, line) }}, sync.OnceFunc(func() { r.expect(c.write, "") })}
		statements, err := r.session.Parse(c.query + " EMIT CHANGES")
		r.must(err)
		_, err = r.session.Execute(t.Context(), statements[0], nil, client)
		if got := strings.Join(lines, ", "); got != c.want || err != nil {
			t.Errorf("%s gave %s and %v", c.query, got, err)
		}
	}
	r.run("CREATE SINK k WITH (connector = 'blackhole', start_from = 'now') AS SELECT 1 / (k - 1) FROM s")
	r.expect("FLUSH", "")
	r.expect("INSERT INTO s VALUES (1); FLUSH", "ERROR 22012")
}

// TestRebuiltSinkSendsEachRowOnce replaces the view behind a file sink while rows come, and between crashes.
func TestRebuiltSinkSendsEachRowOnce(t *testing.T) {
	r, dir := newRig(t, 3), t.TempDir()
	r.stop()
	r.files.Dir = dir
	r.start()
	const view = "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT n, 1 / n AS inverse FROM s"
	r.run("CREATE STREAM s (n int); " + view)
	r.run(fmt.Sprintf("CREATE SINK k WITH (connector = 'file', path = '%s', format = 'csv') AS SELECT n FROM v", dir))
	const rounds, each = 8, 20
	for round := range rounds {
		var writing sync.WaitGroup
		writing.Go(func() {
			for n := range each {
				r.transcript(fmt.Sprintf("INSERT INTO s VALUES (%d)", 1+round*each+n))
			}
		})
		r.run(view)
		writing.Wait()
		r.run("FLUSH") // the files are not on the simulated disk, so the shutdown after a crash must add none
		r.restart()
	}
	r.run(fmt.Sprintf("FLUSH; CREATE TABLE sent (n int) WITH (connector = 'file', path = '%s/*.csv', format = 'csv')", dir))
	r.expect("SELECT count(*), count(DISTINCT n) FROM sent", fmt.Sprintln(rounds*each, rounds*each))
	r.expect("INSERT INTO s VALUES (0); CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT n, 1 AS inverse FROM s", "ERROR 55000")
}
