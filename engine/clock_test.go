package engine

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/streamsql/streamsql/engine/flow"
)

// TestClock runs the scripts in testdata/clock, whose clock starts at 2030-01-01 00:00. Their commands are:
//
//	sql [after=5s]         move the clock, flush, and run the statements
//	restart down=1m        run them after a shutdown or a crash
//	commits after=1h       say how many epochs that much time takes
//	follow                 start a statement that goes on
//	receive n=2 [after=5s] wait for its next lines, with no flush; "ticking" moves the clock until they come
func TestClock(t *testing.T) {
	datadriven.Walk(t, "testdata/clock", func(t *testing.T, path string) {
		for seed := range uint64(6) {
			s := &script{rig: newRig(t, seed), stop: func() {}}
			datadriven.RunTest(t, path, s.command)
			s.stop()
		}
	})
}

func (r *rig) advance(by time.Duration) {
	r.clock.Advance(by)
	r.run("FLUSH")
}

type script struct {
	*rig
	lines chan string
	stop  func()
}

func (s *script) command(t *testing.T, d *datadriven.TestData) string {
	var after time.Duration
	_ = d.MaybeScanArgs(t, "after", &after) || d.MaybeScanArgs(t, "down", &after)
	switch d.Cmd {
	case "sql":
		s.advance(after)
	case "restart":
		s.restartAfter(after)
		s.advance(0)
	case "commits":
		before := s.engine.runtime.Epoch()
		for range 60 {
			s.advance(after / 60)
		}
		return fmt.Sprint(s.engine.runtime.Epoch() - before)
	case "follow":
		s.follow(d.Input)
		return ""
	case "receive":
		var n int
		d.ScanArgs(t, "n", &n)
		s.clock.Advance(after)
		return s.receive(n, d.HasArg("ticking"))
	}
	return s.transcript(d.Input)
}

func (s *script) follow(statement string) {
	s.stop()
	ctx, cancel := context.WithCancel(s.tb.Context())
	lines := make(chan string, 100)
	var running sync.WaitGroup
	running.Go(func() { s.transcribe(ctx, statement, func(line string) { lines <- line }) })
	s.lines, s.stop = lines, func() {
		cancel()
		running.Wait()
	}
}

func (s *script) receive(n int, ticking bool) (text string) {
	for range n {
		for ticking && len(s.lines) == 0 {
			s.clock.Advance(flow.StuckAfter)
			runtime.Gosched()
		}
		text += <-s.lines + "\n"
	}
	return text
}

// TestClockedViews compares views with snapshots, under random changes, signals, time and restarts.
func TestClockedViews(t *testing.T) {
	const sums = "SELECT k, sum(n), first(n), last(n) FROM s WHERE n > %d GROUP BY k"
	live := map[string]string{
		"recent":  "SELECT k, ts FROM t WHERE ts > now() - INTERVAL '10 seconds'",
		"begun":   "SELECT k, ts FROM t WHERE now() >= ts",
		"near":    "SELECT k, count(*) FROM t WHERE now() BETWEEN ts AND ts + INTERVAL '3 seconds' GROUP BY k",
		"silent":  "SELECT k, 0 AS n FROM t GROUP BY k HAVING now() - max(ts) > INTERVAL '4 seconds'",
		"arrived": "SELECT n, proctime() FROM s WHERE proctime() >= localtimestamp - INTERVAL '5 seconds'",
	}
	for seed := range uint64(4) {
		r := newRig(t, seed)
		same := func(view, want string) {
			if got := r.transcript("SELECT * FROM " + view + " ORDER BY 1, 2"); got != want || strings.Contains(got, "ERROR") {
				t.Fatalf("seed %d: %s has\n%s\nand not\n%s", seed, view, got, want)
			}
		}
		r.run("CREATE TABLE t (k int, ts timestamptz); CREATE STREAM s (k int, n int); CREATE STREAM tick (); CREATE STREAM wipe ()")
		for name, query := range live {
			r.run("CREATE MATERIALIZED VIEW " + name + " AS " + query)
		}
		triggered := fmt.Sprintf(sums, 0) + " EMIT ON tick RESET ON wipe"
		r.run("CREATE MATERIALIZED VIEW sums AS " + triggered)
		emitted, wiped := "", 0
		for n := 1; n <= 120; n++ {
			switch k := r.rand.IntN(4); r.rand.IntN(20) {
			case 0:
				r.restartAfter(time.Duration(k) * time.Second)
			case 1:
				r.run("INSERT INTO wipe DEFAULT VALUES")
				wiped = n
			case 2, 3, 4:
				r.run("INSERT INTO tick DEFAULT VALUES")
				emitted = r.transcript(fmt.Sprintf(sums, wiped) + " ORDER BY 1")
			case 5, 6:
				r.run(fmt.Sprintf("DELETE FROM t WHERE k = %d", k))
			default:
				r.run(fmt.Sprintf("INSERT INTO t SELECT %d, now() + INTERVAL '%d seconds' FROM generate_series(0, %d); INSERT INTO s VALUES (%[1]d, %[4]d)",
					k, r.rand.IntN(20)-12, r.rand.IntN(2), n))
			}
			r.advance(time.Duration(r.rand.IntN(3)) * time.Second)
			for name, query := range live {
				same(name, r.transcript(query+" ORDER BY 1, 2"))
			}
			same("sums", emitted)
		}
		r.run("CREATE MATERIALIZED VIEW backfilled AS " + triggered)
		same("backfilled", emitted)
	}
}

// TestSignalEndsEpoch has writers share commits. Each signal must still get an emission of its own.
func TestSignalEndsEpoch(t *testing.T) {
	r := newRig(t, 2)
	r.run("CREATE STREAM tick (n int); CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM tick EMIT ON tick")
	const writers, each = 8, 10
	before := r.engine.runtime.Epoch()
	var running sync.WaitGroup
	for range writers {
		running.Go(func() { r.transcript(strings.Repeat("INSERT INTO tick VALUES (1);", each)) })
	}
	running.Wait()
	if epochs, count := r.engine.runtime.Epoch()-before, r.transcript("SELECT * FROM v"); epochs != writers*each || count != fmt.Sprintln(writers*each) {
		t.Errorf("%d signals took %d epochs, and the view has %s", writers*each, epochs, count)
	}
}

// Of several readers that find expired rows at once, only one need tell the stream the time.
func TestNoReaderSeesExpiredRows(t *testing.T) {
	r := newRig(t, 0)
	r.run("CREATE STREAM s (n int) WITH (retention = '1 minute')")
	for round := 0; round < 40 && !t.Failed(); round++ {
		r.run("INSERT INTO s VALUES (1)")
		r.clock.Advance(time.Hour)
		var reading sync.WaitGroup
		for range 8 {
			reading.Go(func() {
				if rows := r.transcript("TABLE s"); rows != "" {
					t.Errorf("in round %d, the stream still has %q", round, rows)
				}
			})
		}
		reading.Wait()
	}
}
