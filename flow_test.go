package streamsql_test

import (
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/streamsql/streamsql"
)

var rows streamsql.Flow

func TestFlowsPlanAsSQL(t *testing.T) {
	db := open(t, "", double)
	db.exec(`CREATE TABLE auctions (id int PRIMARY KEY, name text); CREATE STREAM bids ` + bidColumns)
	dear := rows.Where("price > $1", 10)
	for sql, flow := range map[string]streamsql.Flow{
		`SELECT * FROM bids`: rows,
		`SELECT twice(price) AS p FROM bids WHERE price > 10 AND auction = 1`: dear.Where("auction = 1").Select("twice(price) AS p"),
		`SELECT window_start, auction, max(price) FROM TUMBLE(bids, ts, '1 min') WHERE price > 10 GROUP BY window_start, auction`: dear.
			Tumble("ts", time.Minute).GroupBy("window_start", "auction").Select("max(price)"),
		`SELECT window_end, count(*) FROM HOP(bids, ts, '1 s', '1 h') GROUP BY window_end`: rows.
			Hop("ts", time.Second, time.Hour).Then(rows.GroupBy("window_end").Select("count(*)")),
		`SELECT auction, window_start, count(*) FROM SESSION(bids PARTITION BY auction, ts, '5 s') GROUP BY auction, window_start`: rows.
			Session("ts", 5*time.Second, "auction").GroupBy("auction", "window_start").Select("count(*)"),
		`SELECT name, price FROM bids JOIN auctions FOR SYSTEM_TIME AS OF proctime() ON id = auction WHERE price > 10`: dear.
			Query(`SELECT name, price FROM input JOIN $1 FOR SYSTEM_TIME AS OF proctime() ON id = auction`, streamsql.Name("auctions")),
	} {
		built, err := flow.SQL("bids")
		must(t, err)
		for _, explain := range []string{"EXPLAIN ", "EXPLAIN CREATE MATERIALIZED VIEW v AS "} {
			if got, want := db.text(explain+built), db.text(explain+sql); got != want {
				t.Errorf("%s%s\n%s\nbut the flow has\n%s", explain, sql, strings.ReplaceAll(want, "; ", "\n"), strings.ReplaceAll(got, "; ", "\n"))
			}
		}
	}
}

func TestBranchesAreComputedOnce(t *testing.T) {
	var calls atomic.Int64
	counted := streamsql.Function("counted", func(n int32) (int32, error) {
		calls.Add(1)
		return n, nil
	})
	dir, r := t.TempDir(), new(recorder)
	db := open(t, dir, counted, r.sink())
	db.exec(`CREATE STREAM bids ` + bidColumns)
	outputs := rows.Select("counted(price) AS price, ts").View("priced",
		rows.Tumble("ts", 10*time.Second).GroupBy("window_start").Select("sum(price)").View("sums", rows.Select("max(sum)").View("best")),
		rows.Where("price > 3").Select("price").Sink("dear", "recorder"),
	)
	must(t, db.Attach(t.Context(), "bids", outputs))
	must(t, streamsql.Append(t.Context(), db.DB, "bids", []Bid{{1, 1, at(1)}, {1, 2, at(2)}, {1, 4, at(11)}, {1, 3, at(3)}}))
	db.exec(`FLUSH STREAM bids`)
	must(t, db.Close())

	db = open(t, dir, counted, r.sink())
	must(t, db.Attach(t.Context(), "bids", outputs))
	db.expect(`SELECT sum FROM sums UNION ALL TABLE best`, "3; 4; 4") // the late bid is late for the branch too
	equal(t, r.deliveries[0].Added, []int{4})
	equal(t, calls.Load(), 4)

	fails(t, db.Attach(t.Context(), "bids", rows.View("fresh"), rows.View("priced")), "42P07")
	fails(t, db.Attach(t.Context(), "bids", rows.View("fresh", rows.Select("nothing").View("bad"))), "42703", `output "bad"`)
	fails(t, db.try(`TABLE fresh`), "42P01")
}

func TestValuesAndNamesStayWhatTheyAre(t *testing.T) {
	db := open(t, "")
	const name = `x"; DROP TABLE input; --`
	db.exec(`CREATE TABLE input ("x""; DROP TABLE input; --" int); INSERT INTO input VALUES (1)`)
	for _, value := range []any{`'; --`, `\'`, "$2\n/*", -1, int64(math.MinInt64), math.NaN(), 0.1, true, nil, at(1), -time.Hour, []byte(`\'`), []string{`"}'`}} {
		sql, err := rows.Where("$1 = 1 -- $3", streamsql.Name(name)).GroupBy(name).Select(`'$2', $1`, value).SQL("input")
		must(t, err)
		db.expect(sql, db.text(`SELECT 1, '$2', $1`, value))
	}
	must(t, db.Attach(t.Context(), "input", rows.Select("2-$1 AS n", -1).View(name, rows.View("next"))))
	db.expect(`TABLE next`, "3")

	for code, flows := range map[string][]streamsql.Flow{
		"42601": {rows.Where("true) AS a, (SELECT 1"), rows.Where("true; SELECT 1"), rows.Where("'"), rows.Query("DROP TABLE input")},
		"0A000": {rows.Query("TABLE input EMIT CHANGES"), rows.Where("true EMIT CHANGES")},
		"42P02": {rows.Where("$1"), rows.Where("true", 1)},
		"22021": {rows.Where("$1", "\x00"), rows.Where("$1", streamsql.Name("\x00"))},
	} {
		for _, flow := range flows {
			_, err := rows.Then(flow).Where("true").SQL("input")
			fails(t, err, code, "flow step")
		}
	}
}
