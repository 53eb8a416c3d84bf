package engine

import (
	"os"
	"path/filepath"
	"testing"
)

// followedLog makes a stream s that stores no rows, and returns how to add some.
func followedLog(t *testing.T, first string) (r *rig, add func(string)) {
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
	r.run("CREATE STREAM s (n int, ts timestamp, WATERMARK FOR ts AS ts) WITH (connector = 'file', follow = true, path = '" + path + "')")
	return r, add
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
