package simulation

import (
	"fmt"
	"slices"
	"strings"
)

// In a query, $a and $b are any relations, $s and $z are streams, $t is a table or stream, and $n is a small number.
// $S and $Z are the streams again, where late rows are left out. Each query has the four columns, and few equal ids.
var (
	liveQueries = []string{
		"SELECT id, k, v * 2, upper(note) FROM $a WHERE v % 3 <> $n",
		"SELECT k, count(*), sum(v), max(note) FROM $a GROUP BY k",
		"SELECT id / 2, min(k), count(DISTINCT v), min(note) FROM $a GROUP BY 1",
		"SELECT k, count(*) FILTER (WHERE v > 20), avg(v), md5(string_agg(note, ',' ORDER BY id, note)) FROM $a GROUP BY k HAVING count(*) > 1",
		"SELECT count(*), max(k), sum(v), min(note) FROM $a",
		"SELECT DISTINCT id / 3, k % 2, v % 2, left(note, 1) FROM $a",
		"SELECT a.id, b.k, a.v + b.v, b.note FROM $a a JOIN $b b ON a.k = b.id",
		"SELECT a.id, b.k, a.v + b.v, a.note FROM $a a LEFT JOIN $b b ON a.k = b.id AND a.v > b.v",
		"SELECT b.id, a.k, a.v, b.note FROM $a a RIGHT JOIN $b b ON a.id = b.id + $n",
		"SELECT coalesce(a.id, b.id), a.k, b.v, a.note FROM $a a FULL JOIN $b b ON a.id = b.id AND a.v % 3 > 0",
		"SELECT a.id, a.k, b.n, a.note FROM $a a CROSS JOIN (SELECT max(v) AS n FROM $b) b",
		"SELECT id, k, v, note FROM $a a WHERE EXISTS (SELECT FROM $b b WHERE b.k = a.id)",
		"SELECT id, k, v, note FROM $a a WHERE NOT EXISTS (SELECT FROM $b b WHERE b.id = a.k AND b.v > a.v)",
		"SELECT id, k, v, note FROM $a WHERE k NOT IN (SELECT k FROM $b WHERE v = $n)",
		"SELECT id, k, (SELECT sum(v) FROM $b b WHERE b.k = a.k), note FROM $a a",
		"SELECT id, k, v, note FROM $a UNION SELECT id, k, v, note FROM $b",
		"SELECT id, k % 2, 0, '' FROM $a EXCEPT ALL SELECT id, k % 2, 0, '' FROM $b",
		"SELECT id, k, v, note FROM $a ORDER BY v DESC, id, k, note LIMIT 3 + $n OFFSET $n",
		"SELECT id, k, v, note FROM (SELECT id, k, v, note, row_number() OVER (PARTITION BY k ORDER BY v, id, note) AS n FROM $a) r WHERE n <= 1 + $n",
		"SELECT DISTINCT ON (k) id, k, v, note FROM $a ORDER BY k, id DESC, v, note",
		"SELECT id, rank() OVER w, sum(v) OVER w, lag(note) OVER w FROM $a WINDOW w AS (PARTITION BY k ORDER BY id, v, note)",
		"SELECT id, k, 100 / (v - $n), note FROM $a",
		"SELECT id, k, v, note FROM $a WHERE 1 / (v % 25 - $n) < 2",
		"SELECT k, 100 / (count(*) - 2 - $n), sum(v), min(note) FROM $a GROUP BY k",
		"SELECT a.id, b.k, a.v + b.v, b.note FROM $S a JOIN $Z b ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '2 seconds' AND a.ts + INTERVAL '$n seconds'",
	}

	windows = []string{
		"TUMBLE($S, ts, INTERVAL '5 seconds')",
		"TUMBLE($S, ts, INTERVAL '200 seconds')",
		"HOP($S, ts, INTERVAL '4 seconds', INTERVAL '10 seconds')",
		"CUMULATE($S, ts, INTERVAL '5 seconds', INTERVAL '15 seconds')",
		"SESSION($S PARTITION BY k, ts, INTERVAL '4 seconds')",
	}
)

const (
	watermark  = "(SELECT max(ts) - " + delay + " FROM $s)"
	windowed   = "SELECT min(id), k, sum(v), max(note) || window_start::text || window_end::text FROM %s GROUP BY k, window_start, window_end"
	runningSum = "SELECT id, k, sum(v) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '9 seconds' PRECEDING), note FROM $S r"
	totalsByK  = "SELECT k, count(*), sum(v), max(note) FROM $t GROUP BY k"
	onSignal   = "EMIT ON tick"
)

// A query defines a view.
type query struct {
	sql, emit string
	recompute string // a snapshot query that gives the view's rows
	reads     []string
	// lagging says that the view waits for the clock or a signal. No other view reads such a one.
	lagging bool
}

// drawQuery reads only tables and the given views.
func (w *world) drawQuery(views []*view, mayLag bool) query {
	q, closed := query{sql: pick(w.rand, liveQueries...)}, ""
	switch n := w.rand.IntN(20); {
	case n < 2:
		q.sql, q.emit = fmt.Sprintf(windowed, pick(w.rand, windows...)), "EMIT CHANGES"
	case n < 5:
		q.sql, q.emit, closed = fmt.Sprintf(windowed, pick(w.rand, windows...)), "EMIT ON WINDOW CLOSE", " HAVING window_end < "+watermark
	case n < 6:
		q.sql, q.emit, closed = runningSum, "EMIT ON WINDOW CLOSE", " WHERE ts < "+watermark
	case n < 7 && mayLag:
		q.sql, q.lagging = "SELECT id, k, v, note FROM $t WHERE ts > localtimestamp - INTERVAL '1 day'", true
	case n < 9 && mayLag:
		q.sql, q.emit, q.lagging = totalsByK, pick(w.rand, onSignal, onSignal, "EMIT EVERY INTERVAL '1 second'"), true
	}
	q.sql, q.recompute = typed(q.sql), typed(q.sql+closed)
	w.bind(&q, views)
	return q
}

func typed(sql string) string {
	return "SELECT id::int, k::int, v::bigint, note::text FROM (" + sql + ") AS q (" + columns + ")"
}

// bind fills in a query's relations and numbers.
func (w *world) bind(q *query, views []*view) {
	var tables, streams []string
	for _, t := range w.tables {
		if tables = append(tables, t.name); t.stream {
			streams = append(streams, t.name)
		}
	}
	all := slices.Clone(tables)
	for _, v := range views {
		if !v.lagging {
			all = append(all, v.name)
		}
	}
	put := func(mark, defined, recomputed string) (used bool) {
		used = strings.Contains(q.sql, mark)
		q.sql, q.recompute = strings.ReplaceAll(q.sql, mark, defined), strings.ReplaceAll(q.recompute, mark, recomputed)
		return used
	}
	for _, slot := range []struct {
		mark  string
		names []string
	}{{"$a", all}, {"$b", all}, {"$t", tables}, {"$s", streams}, {"$z", streams}} {
		name := pick(w.rand, slot.names...)
		if whole := put(slot.mark, name, name); put(strings.ToUpper(slot.mark), name, "(SELECT * FROM "+name+" WHERE NOT _late)") || whole {
			q.reads = append(q.reads, name)
		}
	}
	n := fmt.Sprint(w.rand.IntN(3))
	put("$n", n, n)
}
