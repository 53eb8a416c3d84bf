// Package cost measures how costs grow: go test ./bench/cost -bench . -run '^$'
//
// The engines are in memory, so that no figure is a disk's.
package cost

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// checkpointInterval is short, so that every figure has checkpoints in it.
const checkpointInterval = time.Second

// discard is a client that wants nothing.
type discard struct{ session.Client }

func (discard) Columns([]vector.Column, bool) error { return nil }
func (discard) Rows(*vector.Batch) error            { return nil }
func (discard) Notice(*sqlerr.Error) error          { return nil }

// open returns what runs and commits statements on a new engine.
func open(b *testing.B) (run func(format string, args ...any)) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	e, err := engine.Open(engine.Config{CheckpointInterval: checkpointInterval})
	must(err)
	s, err := e.NewSession(nil)
	must(err)
	b.Cleanup(func() {
		s.Close()
		must(e.Close())
	})
	return func(format string, args ...any) {
		statements, err := s.Parse(fmt.Sprintf(format, args...))
		must(err)
		for _, statement := range statements {
			_, err := s.Execute(b.Context(), statement, nil, discard{})
			must(errors.Join(err, s.Sync(b.Context(), discard{})))
		}
	}
}

// BenchmarkOneChangedRow updates a random row by its key, and waits for the view.
func BenchmarkOneChangedRow(b *testing.B) {
	views := [][2]string{
		{"min", "SELECT city, min(amount) FROM orders GROUP BY city"},
		{"join", "SELECT o.id, o.amount, u.name AS buyer, c.name FROM orders o JOIN users u ON u.id = o.buyer JOIN cities c ON c.id = u.city"},
		{"top", "SELECT id, amount FROM orders ORDER BY amount DESC LIMIT 10"},
	}
	for _, view := range views {
		for _, rows := range []int{100_000, 10_000_000} {
			b.Run(fmt.Sprintf("%s/rows=%d", view[0], rows), func(b *testing.B) {
				run, random := open(b), rand.New(rand.NewPCG(1, 0))
				run(`CREATE TABLE cities (id int PRIMARY KEY, name text);
					CREATE TABLE users (id int PRIMARY KEY, city int, name text);
					CREATE TABLE orders (id int PRIMARY KEY, buyer int, city int, amount int);
					INSERT INTO cities SELECT i, 'city ' || i FROM generate_series(0, 99) i;
					INSERT INTO users SELECT i, i %% 100, 'user ' || i FROM generate_series(0, %[1]d / 10) i;
					INSERT INTO orders SELECT i, i / 10, i %% 100, (i * 2654435761) %% 1000000007 FROM generate_series(0, %[1]d - 1) i;
					CREATE MATERIALIZED VIEW v AS %[2]s`, rows, view[1])
				change := func() { run("UPDATE orders SET amount = %d WHERE id = %d; FLUSH", random.IntN(1e9), random.IntN(rows)) }
				change() // builds the index
				// The first checkpoints write out the load, which is no cost of a change.
				for began := time.Now(); time.Since(began) < 3*checkpointInterval; {
					change()
				}
				runtime.GC()
				for b.Loop() {
					change()
				}
			})
		}
	}
}

// BenchmarkInsertBesideViews inserts one row into a stream with a view, while other streams have views of their own.
func BenchmarkInsertBesideViews(b *testing.B) {
	const create = `CREATE STREAM s%[1]d (k int, ts timestamp, WATERMARK FOR ts AS ts);
		CREATE MATERIALIZED VIEW v%[1]d AS SELECT k, window_end, count(*) FROM TUMBLE(s%[1]d, ts, INTERVAL '1 minute') GROUP BY k, window_end;
		INSERT INTO s%[1]d VALUES (1, '2024-01-01')`
	for _, others := range []int{0, 1000} {
		b.Run(fmt.Sprint("views=", others), func(b *testing.B) {
			run := open(b)
			for i := range others + 1 {
				run(create, i)
			}
			for b.Loop() {
				run("INSERT INTO s0 VALUES (1, '2024-01-01')")
			}
		})
	}
}

// BenchmarkLongHop reads 10 M rows, 1,000 a second, into windows that close every second.
func BenchmarkLongHop(b *testing.B) {
	const rows = 10_000_000
	run := open(b)
	run(`CREATE STREAM s (k int, v int, ts timestamptz, WATERMARK FOR ts AS ts);
		INSERT INTO s SELECT i %% 10, i %% 977, to_timestamp(i / 1000.0) FROM generate_series(1, %d) i`, rows)
	for _, window := range [][2]string{{"tumble", "TUMBLE(s, ts, INTERVAL '1 second')"}, {"hop", "HOP(s, ts, INTERVAL '1 second', INTERVAL '1 hour')"}} {
		b.Run(window[0], func(b *testing.B) {
			for b.Loop() {
				run(`CREATE SINK k WITH (connector = 'blackhole') AS
					SELECT k, window_end, count(*), sum(v), max(v) FROM %s GROUP BY k, window_end; DROP SINK k`, window[1])
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
		})
	}
}
