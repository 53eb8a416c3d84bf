package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/storage"
)

// cutPower goes on with just what was synced.
func (r *rig) cutPower(meanwhile func()) {
	survivor := r.disk.Crash(vfs.CrashCloneCfg{})
	r.stop()
	meanwhile()
	r.disk = survivor
	r.start()
}

func TestLookupInAFileOutlastsItsChange(t *testing.T) {
	r, dir := newRigWithFiles(t)
	path := filepath.Join(dir, "rates.csv")
	r.must(os.WriteFile(path, []byte("1,old\n"), 0o600))
	r.run("CREATE STREAM s (id int); INSERT INTO s VALUES (1); CREATE TABLE rates (id int, rate text) WITH (connector = 'file', path = '" + path + "')")
	r.run("CREATE MATERIALIZED VIEW v AS SELECT rate FROM s JOIN rates FOR SYSTEM_TIME AS OF proctime() USING (id)")
	r.run("INSERT INTO s VALUES (1)")
	r.expect("TABLE v", "old\nold")
	r.cutPower(func() { r.must(os.WriteFile(path, []byte("1,new\n"), 0o600)) })
	r.run("INSERT INTO s VALUES (1)")
	r.expect("TABLE v", "old\nold\nold")
}

func TestRewrittenFileIsNotReplayed(t *testing.T) {
	r, dir := newRigWithFiles(t)
	path := filepath.Join(dir, "rates.csv")
	r.must(os.WriteFile(path, []byte("1,old\n"), 0o600))
	r.run("CREATE STREAM s (id int); INSERT INTO s VALUES (1); CREATE TABLE rates (id int, rate text) WITH (connector = 'file', path = '" + path + "')")
	r.run("CREATE MATERIALIZED VIEW v AS SELECT rate FROM s JOIN rates USING (id)")
	before := r.disk.Crash(vfs.CrashCloneCfg{})
	for text, want := range map[string]string{"1,new\n": "ERROR 55000", "1,old\n1,more\n": "old\n"} {
		r.disk = before
		r.cutPower(func() { r.must(os.WriteFile(path, []byte(text), 0o600)) })
		r.expect("TABLE v", want)
	}
}

// signalledTable has a table compacted after each of three signals, at which it had 3000, 2000 and 1000 rows.
func signalledTable(t *testing.T, afterEach func(r *rig, rows int)) *rig {
	r := newRig(t, 0)
	r.restartSavingEvery(time.Hour)
	r.run("CREATE TABLE t (n int); CREATE STREAM tick (); INSERT INTO t SELECT generate_series(1, 4000)")
	r.run("CREATE MATERIALIZED VIEW live AS SELECT count(*) FROM t EMIT ON tick")
	for rows := 3000; rows > 0; rows -= 1000 {
		r.run(fmt.Sprintf("UPDATE t SET n = -n; DELETE FROM t WHERE abs(n) > %d", rows))
		r.run("INSERT INTO tick DEFAULT VALUES")
		r.run("UPDATE t SET n = -n; UPDATE t SET n = -n; INSERT INTO t VALUES (9999)")
		r.run("FLUSH")
		r.restartSavingEvery(time.Hour)
		afterEach(r, rows)
	}
	if r.stored("t").Rows.Log.Compacted() == 0 {
		t.Fatal("the table was not compacted")
	}
	return r
}

func (r *rig) forgetChanges(name string) {
	r.stored(name).Rows.Log.Forget(storage.Retention{}, time.Now())
}

func TestSignalsOverCompactedHistory(t *testing.T) {
	const query, again = "SELECT count(*) FROM t EMIT ON tick", "CREATE MATERIALIZED VIEW again AS "
	emissions := func(r *rig, lines int) string {
		s := &script{rig: r, stop: func() {}}
		s.follow(query)
		defer s.stop()
		return strings.Join(strings.Fields(s.receive(lines, false)), " ")
	}
	for _, c := range []struct {
		forgetAt, lines int
		want            string
	}{{0, 5, "+ 3000 - 3000 + 2000 - 2000 + 1000"}, {3000, 3, "+ 2000 - 2000 + 1000"}} {
		r := signalledTable(t, func(r *rig, rows int) {
			if rows == c.forgetAt {
				r.forgetChanges("t")
			}
		})
		if got := emissions(r, c.lines); got != c.want {
			t.Errorf("the query gave %q, not %q", got, c.want)
		}
		r.expect(again+query+"; TABLE again", "1000")

		r.forgetChanges("t")
		r.cutPower(func() {})
		r.expect("TABLE again", "1000")
	}
	r := signalledTable(t, func(r *rig, _ int) { r.forgetChanges("t") })
	r.expect(again+query+"; TABLE again", `NOTICE materialized view "again" starts from a partial history`)
	r.expect("CREATE OR REPLACE MATERIALIZED VIEW live AS "+query, "ERROR 55000")
}

// Whether an expired signal has been freed yet makes no difference.
func TestExpiredSignalsDoNotCount(t *testing.T) {
	r := newRig(t, 0)
	r.restartSavingEvery(time.Hour)
	r.run("CREATE STREAM s (n int); CREATE STREAM wipe (ts timestamp, WATERMARK FOR ts AS ts) WITH (retention = '1 hour')")
	r.expect(`INSERT INTO s VALUES (1); INSERT INTO wipe VALUES ('2020-01-01'); INSERT INTO s VALUES (2); FLUSH STREAM wipe TO TIMESTAMP '2020-01-02'`, "NOTICE")
	r.run("CREATE MATERIALIZED VIEW v AS SELECT sum(n) FROM s EMIT CHANGES RESET ON wipe")
	r.expect("TABLE v", "3")
}
