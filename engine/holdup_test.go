package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/streamsql/streamsql/engine/flow"
)

func newRigWithFiles(t *testing.T) (r *rig, dir string) {
	r = newRig(t, 0)
	r.files.Dir = t.TempDir()
	r.restartSavingEvery(time.Hour)
	return r, r.files.Dir
}

func TestFileSinkOutwaitsFailedWrites(t *testing.T) {
	r, dir := newRigWithFiles(t)
	out, away := filepath.Join(dir, "out"), filepath.Join(dir, "away")
	r.run("CREATE STREAM s (n int); CREATE SINK k WITH (connector = 'file', path = '" + out + "', format = 'json') AS TABLE s")
	for _, rows := range []string{"1", "60000"} { // a checkpoint meets the failure, and then the workers do
		r.must(os.Rename(out, away))
		r.run("INSERT INTO s SELECT generate_series(1, " + rows + ")")
		r.expect("FLUSH", "ERROR 58P01")
		r.expect("SELECT status FROM streamsql.sinks", "retrying")
		r.must(os.Rename(away, out))
		r.run("FLUSH")
		r.expect("SELECT status FROM streamsql.sinks", "running")
	}
	r.expect("SELECT count(*), count(DISTINCT n) FROM '"+out+"/*.jsonl'", "60001 60000")
}

func TestReadersAreToldOfAStrayQuote(t *testing.T) {
	r, dir := newRigWithFiles(t)
	path := filepath.Join(dir, "log.csv")
	r.must(os.WriteFile(path, []byte("1,tape\n2,5\" disk\n3,drum\n"), 0o600))
	const source = " (id int, item text) WITH (connector = 'file', follow = true, path = '"
	r.run("CREATE STREAM s" + source + path + "'); CREATE STREAM kept" + source + path + "', retention = '1 day')")
	r.run("CREATE MATERIALIZED VIEW v AS TABLE s")
	var readers []*script
	for _, sql := range []string{"SELECT * FROM s EMIT CHANGES", "SUBSCRIBE v", "SUBSCRIBE kept"} {
		s := &script{rig: r, stop: func() {}}
		s.follow(sql)
		defer s.stop()
		s.receive(1, false)
		readers = append(readers, s)
	}
	r.eventually("the quote is given up on", func() bool {
		return r.run("SELECT count(*) FROM streamsql.sources WHERE status = 'retrying'")[0] == "2"
	})
	r.clock.Advance(flow.StuckAfter)
	for _, s := range readers {
		if got := s.receive(1, true); !strings.Contains(got, "is held up: a quote that is not closed") {
			t.Errorf("a reader got %q", got)
		}
	}
}
