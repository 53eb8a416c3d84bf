package engine

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/crashable"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A rig is an engine on a simulated disk, with one session. Each start draws its workers, budget and checkpoint interval.
type rig struct {
	tb      testing.TB
	rand    *rand.Rand
	disk    *crashable.FS
	clock   *clockwork.FakeClock // moves only when the test says so
	files   connector.Files
	budgets []memory.Budget
	engine  *Engine
	session *session.Session
}

func newRig(tb testing.TB, seed uint64) *rig { return newRigWithin(tb, seed, tightBudget, ampleBudget) }

func newRigWithin(tb testing.TB, seed uint64, budgets ...memory.Budget) *rig {
	r := &rig{tb: tb, budgets: budgets, rand: rand.New(rand.NewPCG(seed, 0)), disk: crashable.New()}
	r.clock = clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	r.start()
	tb.Cleanup(r.stop)
	return r
}

func (r *rig) must(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

func (r *rig) start() {
	store, err := storage.OpenOn(r.disk, "data", r.budgets[r.rand.IntN(len(r.budgets))])
	r.must(err)
	intervals := []time.Duration{time.Millisecond, time.Hour}
	r.engine, err = OpenStore(store, Config{Workers: 1 + r.rand.IntN(4), CheckpointInterval: intervals[r.rand.IntN(2)], Clock: r.clock, Files: r.files})
	r.must(err)
	r.session, err = r.engine.NewSession(nil)
	r.must(err)
}

func (r *rig) stop() {
	r.session.Close()
	r.must(r.engine.Close())
}

// restart goes on after a clean shutdown, or after a power cut that loses some of what was not synced.
func (r *rig) restart() { r.restartAfter(0) }

func (r *rig) restartAfter(down time.Duration) {
	survivor := r.disk
	if r.rand.IntN(2) == 0 {
		survivor = r.disk.Crash(vfs.CrashCloneCfg{UnsyncedDataPercent: r.rand.IntN(100), RNG: r.rand})
	}
	r.stop()
	r.disk = survivor
	r.clock.Advance(down)
	r.start()
}

// run executes and commits statements, and returns their rows in sorted order, with spaces between values.
func (r *rig) run(sql string) []string {
	r.tb.Helper()
	statements, err := r.session.Parse(sql)
	r.must(err)
	var result collector
	for _, statement := range statements {
		_, err := r.session.Execute(r.tb.Context(), statement, nil, &result)
		if err = errors.Join(err, r.session.Sync(r.tb.Context(), &result)); err != nil {
			r.tb.Fatalf("%.300s: %v %s", sql, err, sqlerr.From(err).Detail)
		}
	}
	slices.Sort(result.rows)
	return result.rows
}

type collector struct {
	session.Client
	rows []string
}

func (*collector) Columns([]vector.Column, bool) error { return nil }
func (*collector) Notice(*sqlerr.Error) error          { return nil }

func (c *collector) Rows(b *vector.Batch) error {
	values := make([]string, len(b.Columns))
	for row := range b.Len {
		for i, column := range b.Columns {
			values[i] = form.Format(column, row, datetime.UTC)
		}
		c.rows = append(c.rows, strings.Join(values, " "))
	}
	return nil
}
