package streamsql_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/streamsql/streamsql"
)

var double = streamsql.Function("twice", func(n int32) (int32, error) {
	switch n {
	case -1:
		return 0, errors.New("negative")
	case -2:
		panic("very negative")
	}
	return 2 * n, nil
})

func TestFunctions(t *testing.T) {
	type args struct {
		Text  string
		Times *int
	}
	db := open(t, "", double, streamsql.Function("repeat", func(a args) (string, error) {
		if a.Times == nil {
			return "?", nil
		}
		return strings.Repeat(a.Text+",", *a.Times), nil
	}))
	db.expect(`SELECT repeat(s, n) FROM (VALUES (NULL, 1), ('a', 2), (NULL, 3), ('b', NULL)) v (s, n)`, "<nil>; a,a,; <nil>; ?")
	fails(t, db.try(`SELECT twice('a'::text)`), "42883", "twice(text)")
	fails(t, db.try(`SELECT twice(1) OVER ()`), "42809")
	fails(t, db.try(`SELECT twice(-2)`), "38000", "very negative")
	fails(t, open(t, "").try(`SELECT twice(1)`), "42883")

	db.exec(`CREATE TABLE t (n int);
		CREATE MATERIALIZED VIEW doubled AS SELECT twice(n) FROM t;
		CREATE MATERIALIZED VIEW other AS SELECT count(*) FROM t`)
	db.exec(`INSERT INTO t VALUES (4), (-1), (-2)`)
	fails(t, db.try(`TABLE doubled`), "38000")
	db.expect(`TABLE other`, "3")
	db.exec(`DELETE FROM t WHERE n < 0`)
	db.expect(`TABLE doubled`, "8")
}

var aggregates = []streamsql.Option{
	streamsql.Aggregate("listed", func(ns []int) (string, error) { return strings.Trim(fmt.Sprint(ns), "[]"), nil }),
	streamsql.Reducer("total", func(sum int64, n int32, times int64) int64 { return sum + 100/int64(n)*times },
		func(a, b int64) int64 { return a + b }, func(sum int64) (int64, error) { return sum, nil }),
}

// The same views are kept with Go's aggregates and with SQL's, through retractions, restarts and crashes.
func TestAggregatesAgreeWithSQL(t *testing.T) {
	ours := strings.NewReplacer("LISTED", "listed(price)", "BACKWARDS", "listed(price ORDER BY price DESC)", "TOTAL", "total(price)")
	theirs := strings.NewReplacer("LISTED", "string_agg(price::text, ' ' ORDER BY price)",
		"BACKWARDS", "string_agg(price::text, ' ' ORDER BY price DESC)", "TOTAL", "sum(100 / price)")
	queries := []string{
		`SELECT auction, LISTED a, BACKWARDS b, TOTAL c, TOTAL FILTER (WHERE price > 8) d FROM t GROUP BY auction`,
		`SELECT window_start, LISTED a, TOTAL b FROM HOP(bids, ts, '2 s', '40 s') GROUP BY window_start`,
		`SELECT window_start, TOTAL FROM HOP(bids, ts, '2 s', '40 s') GROUP BY window_start`,
		`SELECT window_start, LISTED a, TOTAL b FROM SESSION(bids PARTITION BY auction, ts, '3 s') GROUP BY auction, window_start`,
		`SELECT ts, TOTAL OVER (ORDER BY ts ROWS 2 PRECEDING) FROM bids`,
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	db := open(t, dir, aggregates...)
	db.exec(`CREATE TABLE t (auction int, price int); CREATE STREAM bids ` + bidColumns)
	for i, query := range queries {
		db.exec(fmt.Sprintf(`CREATE MATERIALIZED VIEW ours%d AS %s; CREATE MATERIALIZED VIEW theirs%[1]d AS %[3]s`, i, ours.Replace(query), theirs.Replace(query)))
	}
	for round := range 3 {
		for i := range 15 {
			auction, price := random.IntN(3), random.IntN(10)
			db.exec(`INSERT INTO t VALUES ($1, nullif($2, 0))`, auction, price)
			db.exec(`INSERT INTO bids VALUES ($1, nullif($2, 0), $3)`, auction, price, at(15*round+i))
			db.exec(`DELETE FROM t WHERE price = $1`, random.IntN(20))
		}
		if round == 0 {
			dir = crashed(t, dir)
		}
		must(t, db.Close())
		db = open(t, dir, append(aggregates, streamsql.Workers(1+round))...)
	}
	db.exec(`FLUSH STREAM bids`)
	for i := range queries {
		want := db.text(fmt.Sprintf(`SELECT * FROM theirs%d v ORDER BY v::text`, i))
		db.expect(fmt.Sprintf(`SELECT * FROM ours%d v ORDER BY v::text`, i), want)
		equal(t, strings.Count(want, ";") >= 2, true)
	}
	db.expect(`SELECT listed(DISTINCT n), total(DISTINCT n) FROM (VALUES (2), (1), (2)) v (n)`, "1 2 150")

	db.exec(`INSERT INTO t VALUES (1, 0)`)
	fails(t, db.try(`SELECT total(price) FROM t`), "38000", "divide by zero")
	fails(t, db.try(`TABLE ours0`), "38000", "divide by zero")
	db.exec(`TABLE ours1`)
}

func TestDirectoryNeedsItsCode(t *testing.T) {
	dir := t.TempDir()
	refused := func(code, message string, options ...streamsql.Option) {
		t.Helper()
		_, err := streamsql.Open(dir, options...)
		fails(t, err, code, message)
	}
	db := open(t, dir, double, new(recorder).sink())
	db.exec(`CREATE TABLE t (n int CHECK (twice(n) < 10), m int GENERATED ALWAYS AS (twice(n)));
		CREATE VIEW plain AS SELECT twice(m) FROM t; CREATE MATERIALIZED VIEW v AS TABLE plain; INSERT INTO t VALUES (1);
		CREATE SINK s WITH (connector = 'go', name = 'recorder') AS SELECT n FROM t`)
	must(t, db.Close())
	refused("42883", "table t: the Go function twice(integer) returning integer is not registered")
	refused("42883", "twice(integer)", streamsql.Function("twice", func(n int64) (int64, error) { return n, nil }))
	refused("42704", `sink s: the Go sink "recorder" is not registered`, double)

	db = open(t, dir, double, new(recorder).sink())
	db.exec(`INSERT INTO t VALUES (2)`)
	fails(t, db.try(`INSERT INTO t VALUES (5)`), "23514")
	db.expect(`TABLE v UNION ALL TABLE plain ORDER BY 1`, "4; 4; 8; 8")
	db.exec(`DROP TABLE t CASCADE`)
	open(t, crashed(t, dir))
}
