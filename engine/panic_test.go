package engine

import (
	"testing"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/expr/kernel"
)

func init() {
	expr.Extend(func(set *kernel.Set) {
		set.Define("buggy(int4) int4", "Panics.", 0, kernel.Words(func(*kernel.Call) (int64, error) { panic("a bug") }))
	})
}

func TestPanicFailsOneStatementOrView(t *testing.T) {
	for seed := range uint64(3) {
		r := newRig(t, seed)
		r.run(`CREATE TABLE t (n int); CREATE MATERIALIZED VIEW bad AS SELECT buggy(n) FROM t;
			CREATE MATERIALIZED VIEW good AS SELECT count(*) FROM t; INSERT INTO t SELECT generate_series(1, 20000)`)
		for _, sql := range []string{"SELECT sum(buggy(n)) FROM t", "UPDATE t SET n = buggy(n)", "SELECT buggy(n) FROM t EMIT CHANGES", "TABLE bad"} {
			r.expect(sql, "ERROR XX000 internal error: a bug")
		}
		r.run("DELETE FROM t WHERE n > 5")
		r.expect("TABLE good", "5")
		r.run("DROP MATERIALIZED VIEW bad; FLUSH")
	}
}

func TestPanicOfAnObserverSparesTheCommit(t *testing.T) {
	r := newRig(t, 0)
	before := r.engine.runtime.State().Catalog
	defer r.engine.runtime.Observe(func(c *catalog.Catalog) {
		if c != before {
			panic("a bug")
		}
	})()
	r.run("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
	r.expect("TABLE t", "1")
}
