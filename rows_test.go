package streamsql_test

import (
	"encoding/json"
	"math"
	"net/netip"
	"testing"
	"time"

	"github.com/streamsql/streamsql"
)

func TestEveryTypeComesBack(t *testing.T) {
	type key struct{ UserID uint64 }
	type row struct {
		key
		Flag    bool
		Small   int8
		Ratio   float32
		Name    string `db:"Full name"`
		Amount  string
		Blob    []byte
		Doc     json.RawMessage
		Host    netip.Addr
		At, Day time.Time
		Took    time.Duration
		Maybe   *int
		Tags    []*string
		Ignored int `db:"-"`
	}
	db := open(t, "", streamsql.Setting("TimeZone", "Asia/Tokyo"))
	db.exec(`CREATE TABLE t (user_id bigint, flag bool, small int, ratio float8, "Full name" varchar(9), amount numeric(5,2),
		blob bytea, doc jsonb, host text, at timestamp, day date, took interval, maybe smallint, tags text[])`)
	midnight := time.Date(1969, 7, 19, 15, 0, 0, 0, time.UTC)
	rows := []row{
		{key{math.MaxInt64}, true, -128, 0.1, "Zoë 'Z'", "1.50", []byte{0, 255}, json.RawMessage(`{"a": 1}`), netip.MustParseAddr("10.0.0.1"),
			midnight.Add(time.Microsecond), midnight, -36 * time.Hour, new(7), []*string{new("x"), nil}, 0},
		{Amount: "0.00", Host: netip.IPv6Loopback(), Blob: []byte{}, At: at(0), Day: midnight, Tags: []*string{}},
	}
	must(t, streamsql.Append(t.Context(), db.DB, "t", rows))
	got, err := streamsql.Collect(streamsql.Query[row](t.Context(), db.DB, `SELECT * FROM t ORDER BY user_id DESC`))
	must(t, err)
	equal(t, got, rows)
	db.expect(`SELECT at::text, day::text, doc IS NULL FROM t WHERE maybe IS NULL`, "2024-01-01 21:00:00 1969-07-20 true")

	maps, err := streamsql.Collect(streamsql.Query[map[string]any](t.Context(), db.DB, `SELECT 1 AS a, 1.50 AS b, NULL AS c`))
	must(t, err)
	equal(t, maps, []map[string]any{{"a": int64(1), "b": "1.50", "c": nil}})
	db.expect(`SELECT substr($1, $2), $3::numeric + 1, 2 = ANY ($4), $5::int, now() - $6 > $7`, "c 2.5 true <nil> true",
		"abc", 3, "1.5", []int{1, 2}, nil, time.Hour, at(0))
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	db := open(t, "")
	type pair struct{ A, B int }
	fails(t, errorOf[int](db, `SELECT NULL::int`), "22004")
	fails(t, errorOf[uint](db, `SELECT -1`), "22003")
	fails(t, errorOf[int8](db, `SELECT 128`), "22003")
	fails(t, errorOf[int](db, `SELECT 1.5`), "22P02")
	must(t, errorOf[int](db, `SELECT avg(x) FROM (VALUES (1), (3)) v (x)`))
	fails(t, errorOf[int](db, `SELECT 1.5::float8`), "42804")
	fails(t, errorOf[int](db, `SELECT 1, 2`), "42804")
	fails(t, errorOf[time.Time](db, `SELECT 'infinity'::timestamp`), "22008")
	fails(t, errorOf[time.Duration](db, `SELECT interval '1 month'`), "22015")
	fails(t, errorOf[pair](db, `SELECT 1 AS a`), "42703", "field B")
	fails(t, errorOf[pair](db, `SELECT 1 AS a, 2 AS b EMIT CHANGES`), "42703", `"_op"`)
	fails(t, errorOf[pair](db, `SELECT 1 AS a, 2 AS b, 3 AS "B"`), "42702")
	fails(t, errorOf[struct{ C chan int }](db, `SELECT 1 AS c`), "42804")
	fails(t, errorOf[int](db, `SELECT $1`, 1, 2), "42P02")
	fails(t, errorOf[int](db, `SELECT $1::int`), "42P02")
	fails(t, errorOf[int](db, `SELECT $1::int`, "x"), "22P02", "argument $1")
	fails(t, errorOf[string](db, `SELECT $1`, "a\x00"), "22021")
	fails(t, errorOf[int](db, `SELECT 1; SELECT 2`), "42601")
	fails(t, db.try(`CREATE VIEW v AS SELECT $1`, 1), "42P02")
	fails(t, db.try(`SELECT * FROM 'go.mod'`), "42501")
}

func TestAppendIsAsCopy(t *testing.T) {
	var notices []string
	dir := t.TempDir()
	db := open(t, dir, streamsql.OnNotice(func(n streamsql.Notice) { notices = append(notices, n.Message) }))
	db.exec(`CREATE TABLE t (id serial, name varchar(3) UNIQUE, n smallint CHECK (n >= 0), twice int GENERATED ALWAYS AS (2 * n), note text DEFAULT 'none');
		CREATE STREAM bids ` + bidColumns)
	type row struct {
		Name *string
		N    int
	}
	must(t, streamsql.Append(t.Context(), db.DB, "t", []row{{new("a"), 1}}))
	for code, bad := range map[string]row{"23514": {nil, -1}, "22003": {nil, 1 << 15}, "22001": {new("long"), 0}, "22021": {new("\xff"), 0}} {
		rows := make([]row, 5000)
		rows[4321], rows[4400] = bad, bad
		fails(t, streamsql.Append(t.Context(), db.DB, "t", rows), code, "rows[4321]")
	}
	fails(t, streamsql.Append(t.Context(), db.DB, "t", []row{{new("b"), 2}, {new("a"), 2}}), "23505")
	fails(t, streamsql.Append(t.Context(), db.DB, "t", []struct{ Note string }{{"\xc3"}, {"\xa9"}}), "22021", "rows[0]")
	fails(t, streamsql.Append(t.Context(), db.DB, "t", []struct{ Surname string }{}), "42703")
	fails(t, streamsql.Append(t.Context(), db.DB, "t; DROP TABLE t", []row{}), "42P01")

	must(t, streamsql.Append(t.Context(), db.DB, "bids", []Bid{{1, 1, at(5)}, {2, 1, at(4)}}))
	must(t, streamsql.Append(t.Context(), db.DB, "bids", []Bid{{3, 1, at(3)}, {4, 1, at(5)}}))
	equal(t, notices, []string{`1 row was late for stream "bids"`, `1 row was late for stream "bids"`})

	db = open(t, crashed(t, dir))
	db.expect(`TABLE t`, "1 a 1 2 none")
	db.expect(`SELECT auction FROM bids WHERE _late`, "2; 3")
}
