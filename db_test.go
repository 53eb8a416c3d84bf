package streamsql_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/streamsql/streamsql"
)

func TestSessions(t *testing.T) {
	ctx, db := t.Context(), open(t, "")
	db.exec(`CREATE TABLE t (n int)`)
	fails(t, db.try(`BEGIN; INSERT INTO t VALUES (0)`), "25001")
	fails(t, db.try(`SET TimeZone = 'UTC'`), "55000")
	fails(t, db.try(`SUBSCRIBE t`), "0A000")
	fails(t, open(t, "", streamsql.Files(t.TempDir())).try(`BACKUP TO 'copy'`), "0A000")

	s, err := db.Session()
	must(t, err)
	defer s.Close()
	_, err = s.Exec(ctx, `BEGIN`)
	must(t, err)
	must(t, streamsql.Append(ctx, s, "t", []int{1, 2, 3}))
	db.expect(`SELECT count(*) FROM t`, "0")
	for _, err := range streamsql.Query[int](ctx, s, `TABLE t`) {
		must(t, err)
		_, err = s.Exec(ctx, `SELECT`)
		fails(t, err, "55006")
		break
	}
	changed, err := s.Exec(ctx, `DELETE FROM t WHERE n > $1`, 1)
	must(t, err)
	equal(t, changed, 2)
	_, err = s.Exec(ctx, `COMMIT`)
	must(t, err)
	db.expect(`TABLE t`, "1")

	for _, err := range streamsql.Query[int](ctx, db.DB, `INSERT INTO t SELECT generate_series(1, 9999) RETURNING n`) {
		must(t, err)
		break
	}
	db.expect(`SELECT count(*) FROM t`, "10000")
}

func TestHowALoopEnds(t *testing.T) {
	db := open(t, "")
	db.exec(`CREATE STREAM s (n int); INSERT INTO s VALUES (1)`)
	const endless = `TABLE s EMIT FINAL`

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := streamsql.Collect(streamsql.Query[int](ctx, db.DB, endless))
	fails(t, err, "57014")
	equal(t, errors.Is(err, context.DeadlineExceeded), true)

	func() {
		defer func() { equal(t, recover(), any("mine")) }()
		for _, err := range streamsql.Query[int](t.Context(), db.DB, endless) {
			must(t, err)
			panic("mine")
		}
	}()
	db.expect(`SELECT count(*) FROM pg_stat_activity`, "1")

	idle, err := db.Session()
	must(t, err)
	for _, err = range streamsql.Query[int](t.Context(), db.DB, endless) {
		must(t, db.Close())
	}
	equal(t, err, streamsql.ErrClosed)
	_, err = idle.Exec(t.Context(), `SELECT`)
	equal(t, err, streamsql.ErrClosed)
	equal(t, db.try(`SELECT`), streamsql.ErrClosed)
}

func TestSubscriptionResumesAfterRestart(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	next := func(after streamsql.Epoch) streamsql.Changes[int] {
		for changes, err := range streamsql.Subscribe[int](t.Context(), db.DB, `a "b"`, after) {
			must(t, err)
			return changes
		}
		panic("it ended")
	}
	db.exec(`CREATE TABLE "a ""b""" (n int)`)
	empty := next(0)
	db.exec(`INSERT INTO "a ""b""" SELECT generate_series(1, 5000)`)
	db.exec(`UPDATE "a ""b""" SET n = 0 WHERE n = 7`)
	must(t, db.Close())

	db = open(t, dir)
	inserted := next(empty.Epoch)
	updated := next(inserted.Epoch)
	equal(t, [][]int{empty.Added, {len(inserted.Added)}, updated.Removed, updated.Added}, [][]int{nil, {5000}, {7}, {0}})
}

func TestOpenRefusesBadOptions(t *testing.T) {
	identity := func(n int) (int, error) { return n, nil }
	type hidden struct{ N, n int }
	for _, c := range []struct {
		code    string
		options []streamsql.Option
	}{
		{"22023", []streamsql.Option{streamsql.Workers(0)}},
		{"22023", []streamsql.Option{streamsql.Setting("TimeZone", "Mars")}},
		{"22023", []streamsql.Option{streamsql.Setting("SQL_dialect", "mysql")}},
		{"42602", []streamsql.Option{streamsql.Function("myFunc", identity)}},
		{"42710", []streamsql.Option{streamsql.Function("f", identity), streamsql.Function("f", identity)}},
		{"42P13", []streamsql.Option{streamsql.Function("f", func(int) (Bid, error) { return Bid{}, nil })}},
		{"42P13", []streamsql.Option{streamsql.Reducer("f", func(s hidden, _ int, _ int64) hidden { return s }, nil,
			func(s hidden) (int, error) { return s.n, nil })}},
	} {
		_, err := streamsql.OpenInMemory(c.options...)
		fails(t, err, c.code)
	}
	_, err := streamsql.Open("")
	fails(t, err, "22023")
}

func TestMemorySetsTheBudget(t *testing.T) {
	open(t, "", streamsql.Memory(100e6)).expect(`SELECT value::int FROM streamsql.metrics WHERE name = 'streamsql_memory_budget_bytes'`, "100000000")
}
