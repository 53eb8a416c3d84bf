package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/storage"
)

func (r *rig) stored(name string) flow.Stored {
	state := r.engine.runtime.State()
	return state.Stored(state.Catalog.Named("", name).ID)
}

func (r *rig) awaitSave(name string) {
	id, epoch := r.stored(name).Object.ID, r.engine.runtime.Epoch()
	r.eventually(name+" saves", func() bool {
		saved := r.engine.runtime.Store.Saved(id)
		return saved != nil && saved.Epoch >= epoch
	})
}

// A crash leaves w saved with the failure of v behind it, which has a long replay before it knows of that.
func TestViewIsRestoredAfterThoseBehindIt(t *testing.T) {
	r := newRig(t, 1)
	r.restartSavingEvery(time.Millisecond)
	r.run(`CREATE TABLE t (n int); CREATE MATERIALIZED VIEW v AS SELECT 1 / (n - 9) AS n FROM t, generate_series(1, n * 200000) g WHERE g = 1`)
	r.run("CREATE MATERIALIZED VIEW w AS SELECT count(*) FROM v")
	r.run("INSERT INTO t VALUES (8), (9)")
	r.awaitSave("v")
	r.awaitSave("w")
	r.must(r.engine.runtime.Store.Discard(r.stored("v").Object.ID))
	crashed := r.disk.Crash(vfs.CrashCloneCfg{})
	r.stop()
	r.disk = crashed
	r.start()
	for r.stored("w").Flow.Status().Epoch == 0 {
		time.Sleep(50 * time.Microsecond)
	}
	r.expect("TABLE w", "ERROR 22012")
}

// A flow with EMIT ON tells all earlier epochs apart, and may begin after a compaction has chosen its horizon.
func TestCompactionYieldsToANewFlow(t *testing.T) {
	r := newRig(t, 1)
	pinned := r.engine.runtime.Pin() // so that no checkpoint compacts first
	defer r.engine.runtime.Unpin(pinned)
	r.run("CREATE TABLE t AS SELECT generate_series(1, 3000) AS n")
	r.run("DELETE FROM t WHERE n > 10")
	rows, latest := r.stored("t").Rows, r.engine.runtime.Epoch()
	for _, later := range []storage.Epoch{0, latest} {
		horizon := latest
		r.must(rows.Compact(t.Context(), r.engine.runtime.Store, func() storage.Epoch {
			defer func() { horizon = later }()
			return horizon
		}))
		if got := rows.Log.Compacted(); got != later {
			t.Errorf("the horizon went to %d, and the log is compacted through %d", later, got)
		}
	}
}

// The old view is stopped within a long epoch. Its subscriber may not be told that the epoch is whole without its rows.
func TestSubscriberDuringReplace(t *testing.T) {
	for seed := range uint64(4) {
		s := &script{rig: newRig(t, seed), stop: func() {}}
		s.run("CREATE STREAM s (n int); CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s, generate_series(1, n)")
		s.follow("SUBSCRIBE v WITH (progress)")
		s.receive(2, false)
		s.run("BEGIN; CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT count(*) FROM s")
		s.expect("INSERT INTO s VALUES (20000000)", "")
		written := s.engine.runtime.Epoch()
		s.run("COMMIT")
		for line, sent := "", false; !strings.HasPrefix(line, "ERROR 55000"); line = s.receive(1, false) {
			var epoch storage.Epoch
			var op string
			_, _ = fmt.Sscan(line, &epoch, &op)
			if sent = sent || op == "+"; op == "p" && epoch >= written && !sent || strings.HasPrefix(line, "ERROR") {
				t.Fatalf("seed %d: the write was in epoch %d, and the subscriber got %s", seed, written, line)
			}
		}
		s.stop()
	}
}

func TestColumnAddedUnderATransaction(t *testing.T) {
	r := newRig(t, 1)
	r.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
	r.run("BEGIN; DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (3); SAVEPOINT s")
	r.expect("ALTER TABLE t ADD COLUMN n int DEFAULT 7", "")
	for _, step := range [][2]string{
		{"UPDATE t SET n = 8 WHERE id = 3", "2 7, 3 8"},
		{"ROLLBACK TO s", "2 7, 3 7"},
		{"INSERT INTO t VALUES (4, 9)", "2 7, 3 7, 4 9"},
		{"COMMIT", "2 7, 3 7, 4 9"},
	} {
		if got := strings.Join(r.run(step[0]+"; TABLE t"), ", "); got != step[1] {
			t.Errorf("after %s the table has %s", step[0], got)
		}
	}
}
