package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// followedLog makes a stream s, which stores no rows unless an option says so, and returns how to add some.
func followedLog(t *testing.T, first string, options ...string) (r *rig, add func(string)) {
	r, dir := newRigWithFiles(t)
	path := filepath.Join(dir, "log.csv")
	log, err := os.Create(path)
	r.must(err)
	t.Cleanup(func() { r.must(log.Close()) })
	add = func(lines string) {
		_, err := log.WriteString(lines)
		r.must(err)
	}
	add("n,ts\n" + first)
	r.run("CREATE STREAM s (n int, ts timestamp, WATERMARK FOR ts AS ts) WITH (" +
		strings.Join(append(options, "connector = 'file', follow = true, path = '"+path+"'"), ", ") + ")")
	return r, add
}

func TestRowsFromAConnectorAreLateAfterAFlush(t *testing.T) {
	r, add := followedLog(t, "1,2024-01-01 00:00:10\n", "retention = '1 day'")
	r.run("CREATE MATERIALIZED VIEW minutes AS SELECT sum(n) FROM TUMBLE(s, ts, INTERVAL '1 minute') GROUP BY window_end")
	r.run("FLUSH; FLUSH STREAM s")
	add("2,2024-01-01 00:00:20\n4,2024-01-01 00:01:00\n")
	r.run("FLUSH; FLUSH STREAM s")
	r.cutPower(func() {})
	r.expect("SELECT n FROM s WHERE _late; TABLE minutes ORDER BY 1; SELECT late_rows FROM streamsql.views", "2\n1\n4\n1")
}

func TestFlushOfAStreamThatStoresNoRows(t *testing.T) {
	const minutes = "SELECT window_time AS ts, sum(n) AS n FROM TUMBLE(s, ts, INTERVAL '1 minute') GROUP BY window_time"
	r, add := followedLog(t, "1,2024-01-01 00:00:10\n")
	r.run("CREATE MATERIALIZED VIEW minutes AS " + minutes)
	r.run("CREATE MATERIALIZED VIEW hours AS SELECT sum(n) FROM TUMBLE(minutes, ts, INTERVAL '1 hour') GROUP BY window_end")
	query := &script{rig: r, stop: func() {}}
	query.follow("SELECT n FROM (" + minutes + ") AS m EMIT FINAL")
	add("2,2024-01-01 00:01:10\n")
	query.receive(1, false)

	add("4,2024-01-01 00:01:20\n")
	r.expect("FLUSH STREAM s TO TIMESTAMP '2024-01-01 00:02'; SELECT sum(n) FROM minutes", "NOTICE the watermark of stream \"s\" is 2024-01-01 00:02:00\n7")
	if got := query.receive(1, false); got != "6\n" {
		t.Errorf("the query gave %q", got)
	}
	query.stop()

	add("8,2024-01-01 00:01:30\n16,2024-01-01 00:02:30\n")
	r.expect("FLUSH STREAM s; TABLE hours", "NOTICE the watermark of stream \"s\" is 2024-01-01 01:00:00\n23")
	r.cutPower(func() {})
	r.expect("TABLE hours; SELECT late_rows FROM streamsql.views WHERE name = 'minutes'", "23\n1")
}

func TestStartFromNowOverAStreamThatStoresNoRows(t *testing.T) {
	r, add := followedLog(t, "1,2024-01-01\n")
	out := filepath.Join(r.files.Dir, "out")
	r.run("CREATE SINK k WITH (connector = 'file', path = '" + out + "', format = 'json', start_from = 'now') AS SELECT n FROM s")
	add("2,2024-01-02\n")
	r.cutPower(func() { add("4,2024-01-03\n") })
	r.expect("FLUSH; SELECT sum(n) FROM '"+out+"/*.jsonl'", "6")
}

func TestAddColumnToAStreamWithAConnector(t *testing.T) {
	r, dir := newRigWithFiles(t)
	path := filepath.Join(dir, "log.jsonl")
	log, err := os.Create(path)
	r.must(err)
	defer func() { r.must(log.Close()) }()
	add := func(record string) {
		_, err := log.WriteString(record + "\n")
		r.must(err)
	}
	add(`{"n": 1, "m": 10}`)
	source := " (n int) WITH (connector = 'file', follow = true, on_error = 'skip', path = '" + path + "'"
	r.run("CREATE STREAM s" + source + "); CREATE STREAM kept" + source + ", retention = '1 day')")
	r.run("CREATE MATERIALIZED VIEW of_s AS TABLE s; CREATE MATERIALIZED VIEW of_kept AS TABLE kept; FLUSH")
	r.expect("ALTER STREAM s ADD m int DEFAULT 7", "ERROR 0A000")
	r.run("ALTER STREAM s ADD m int; ALTER STREAM kept ADD m int DEFAULT 7")
	add(`{"n": 2, "m": 20}`)
	r.expect("FLUSH; SELECT * FROM kept ORDER BY n", "1 7\n2 20\n")
	r.cutPower(func() { add(`{"n": 4, "m": "bad"}`) })
	r.expect("FLUSH; SELECT sum(n), sum(m) FROM s", "3 30\n")
	r.expect("SELECT sum(n) FROM of_s", "7\n") // it does not decode m
	r.expect("SELECT * FROM of_kept ORDER BY n", "1\n2\n")
}

func TestSubscribeToWhatStoresNothing(t *testing.T) {
	r, add := followedLog(t, "1,2024-01-01\n")
	r.run("CREATE TABLE t (n int); INSERT INTO t VALUES (1); CREATE VIEW total AS SELECT sum(n) FROM t; CREATE VIEW ns AS SELECT n FROM s")
	r.expect("SUBSCRIBE total AFTER 1", "ERROR 55000")
	r.expect("SUBSCRIBE s AFTER 1", "ERROR 55000")
	r.expect("SUBSCRIBE ns WITH (snapshot = false)", "ERROR 0A000")
	client := &script{rig: r, stop: func() {}}
	defer func() { client.stop() }()
	var whole int
	expect := func(want ...string) {
		t.Helper()
		first := 0
		for _, want := range want {
			number, got, _ := strings.Cut(strings.TrimSpace(client.receive(1, false)), " ")
			epoch, err := strconv.Atoi(number)
			if first = cmp.Or(first, epoch); err != nil || got != want || epoch != first || epoch <= whole {
				t.Fatalf("after epoch %d came %s %s, and not %s", whole, number, got, want)
			}
		}
		whole = first
	}
	client.follow("SUBSCRIBE total WITH (progress = true)")
	expect("+ 1", "p null")
	r.run("INSERT INTO t VALUES (2)")
	expect("- 1", "+ 3", "p null")

	whole = 0
	client.follow("SUBSCRIBE total WITH (snapshot = false, progress = true)")
	expect("p null")
	r.run("DELETE FROM t WHERE n = 1")
	expect("- 3", "+ 2", "p null")

	whole = 0
	client.follow("SUBSCRIBE ns")
	expect("+ 1")
	add("2,2024-01-02\n")
	expect("+ 2")

	whole = 0
	client.follow("SUBSCRIBE s WITH (snapshot = false, progress = true)")
	expect("p null null")
	add("4,2024-01-03\n")
	expect("+ 4 2024-01-03 00:00:00", "p null null")
}
