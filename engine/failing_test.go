package engine

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage"
)

// restartSavingEvery goes on after a clean shutdown, which checkpoints and compacts.
func (r *rig) restartSavingEvery(interval time.Duration) {
	r.stop()
	store, err := storage.OpenOn(r.disk, "data", memory.Least)
	r.must(err)
	r.engine, err = OpenStore(store, Config{CheckpointInterval: interval, Clock: r.clock, Files: r.files})
	r.must(err)
	r.session, err = r.engine.NewSession(nil)
	r.must(err)
}

// While it failed, the view lacked rows. Compaction forgets when that was, and the subscriber must still not see it.
func TestResumingOverCompactedFailures(t *testing.T) {
	s := &script{rig: newRig(t, 1), stop: func() {}}
	s.run("CREATE TABLE t AS SELECT generate_series(1, 5000) AS id, 1 AS n")
	s.run("CREATE MATERIALIZED VIEW v AS SELECT id, 10 / n AS share FROM t")
	s.run("CREATE MATERIALIZED VIEW w AS SELECT count(*), sum(share) FROM v")
	position := s.engine.runtime.Epoch()
	s.run("UPDATE t SET n = 0")
	s.run("UPDATE t SET n = 2")
	for range 2 { // v compacts only what w has saved
		s.run("UPDATE t SET id = -id WHERE id IN (1, -1)")
		s.run("FLUSH")
		s.restartSavingEvery(time.Hour)
	}
	if s.stored("w").Flow.FailuresFrom() <= position {
		t.Fatal("the failures were not compacted")
	}
	s.follow(fmt.Sprint("SUBSCRIBE w AFTER ", position))
	defer s.stop()
	if got := s.receive(2, false); !strings.Contains(got, "- 5000 50000\n") || !strings.HasSuffix(got, "+ 5000 25000\n") {
		t.Errorf("the subscriber got\n%s", got)
	}
}

// A view two steps behind the sink recovers with no change to its rows, and no FLUSH comes to rouse the sink.
func TestSinkWakesWhenItsViewRecovers(t *testing.T) {
	r, dir := newRig(t, 1), t.TempDir()
	r.files.Dir = dir
	r.restartSavingEvery(time.Millisecond)
	r.run(`CREATE STREAM s (n int); CREATE TABLE t (n int); INSERT INTO t VALUES (1);
		CREATE MATERIALIZED VIEW failing AS SELECT 1 / n AS n FROM t;
		CREATE MATERIALIZED VIEW v AS SELECT s.n FROM s JOIN failing FOR SYSTEM_TIME AS OF proctime() ON s.n = failing.n`)
	r.run(fmt.Sprintf("CREATE SINK k WITH (connector = 'file', path = '%s', format = 'json') AS SELECT n FROM v", dir))
	shown := func() bool {
		files, err := filepath.Glob(filepath.Join(dir, "[^._]*"))
		r.must(err)
		return len(files) > 0
	}
	r.run("BEGIN; INSERT INTO t VALUES (0); INSERT INTO s VALUES (1); COMMIT")
	r.expect("FLUSH", "ERROR 22012")
	r.awaitSave("k")
	if shown() {
		t.Fatal("a failing sink showed its rows")
	}
	r.run("DELETE FROM t WHERE n = 0")
	r.eventually("the sink shows its rows", shown)
}
