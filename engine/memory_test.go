package engine

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory"
)

const (
	tightBudget = 3 << 20
	ampleBudget = 1 << 30
)

const outgrown = `
CREATE TABLE item (id int PRIMARY KEY, kind int, name text, price numeric);
CREATE INDEX ON item (kind);
CREATE STREAM sale (id int, n int, ts timestamp, WATERMARK FOR ts AS ts - INTERVAL '1 minute');
CREATE MATERIALIZED VIEW totals AS SELECT name, sum(n) AS n, min(price) AS least FROM sale JOIN item USING (id) GROUP BY name;
CREATE MATERIALIZED VIEW unsold AS SELECT item.id, sale.n FROM item LEFT JOIN sale ON item.id = sale.id AND sale.n > 5;
CREATE MATERIALIZED VIEW dearest AS
  SELECT * FROM (SELECT id, kind, row_number() OVER (PARTITION BY kind ORDER BY price DESC, id) AS place FROM item) WHERE place <= 2;
CREATE MATERIALIZED VIEW hourly AS
  SELECT window_start, id, sum(n) FROM HOP(sale, ts, INTERVAL '1 hour', INTERVAL '2 hours') GROUP BY window_start, id;
INSERT INTO item SELECT i, i % 4000, md5(i::text), i % 97 * 1.5 FROM generate_series(1, 16000) i`

func sales(hour int) string {
	return fmt.Sprintf(`INSERT INTO sale SELECT i * %d %% 17000, i %% 7, timestamp '2020-01-01' + %d * INTERVAL '1 hour'
		FROM generate_series(1, 9000) i`, 7+6*hour, hour)
}

var outgrownChanges = []string{
	sales(0) + ";" + sales(1),
	"UPDATE item SET price = price + id % 3, kind = kind + 1 WHERE id % 2 = 0; UPDATE item SET name = 'one' WHERE id = 5",
	"INSERT INTO item SELECT i, 0, 'new', 1 FROM generate_series(15990, 16050) i ON CONFLICT (id) DO UPDATE SET name = 'again';" + sales(2),
	"BEGIN; DELETE FROM item WHERE id % 5 = 1; SAVEPOINT s; DELETE FROM item; ROLLBACK TO s; SELECT count(*) FROM item; COMMIT; FLUSH STREAM sale",
}

var outgrownQueries = []string{
	"SELECT * FROM totals", "SELECT * FROM unsold", "SELECT * FROM dearest", "SELECT * FROM hourly",
	"SELECT * FROM totals WHERE name IN ('one', md5('14'))", "SELECT * FROM dearest WHERE kind = 7",
	"SELECT * FROM item WHERE id IN (5, 6, 99999)", "SELECT * FROM item WHERE kind = 3", "SELECT * FROM item WHERE id BETWEEN 10 AND 20",
}

var outgrownSnapshots = []string{
	"SELECT md5(string_agg(name, '')) FROM (SELECT name FROM item ORDER BY price DESC, name OFFSET 5)",
	"SELECT name FROM item ORDER BY price, name LIMIT 9000",
	"SELECT name, count(*), sum(price) FROM item GROUP BY name",
	"SELECT a.name, b.name FROM item a FULL JOIN item b ON a.id = b.id + 5000 AND a.price > 3",
	"SELECT name FROM item a WHERE NOT EXISTS (SELECT FROM item b WHERE b.name = md5((a.id * 2)::text))",
	"SELECT name, sum(price) OVER (PARTITION BY kind ORDER BY id) FROM item",
	"SELECT DISTINCT ON (kind) kind, name FROM item ORDER BY kind, name",
	"SELECT count(DISTINCT name || n) FROM item, generate_series(1, 30) n",
}

func TestBudgetChangesNoAnswer(t *testing.T) {
	t.Parallel()
	tight, ample := newRigWithin(t, 1, tightBudget), newRigWithin(t, 1, ampleBudget)
	agree := func(queries ...string) {
		t.Helper()
		for _, sql := range queries {
			if got, want := tight.run(sql), ample.run(sql); !slices.Equal(got, want) {
				t.Fatalf("%s gave %d rows %.200q, and in memory %d: %.200q", sql, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
			}
		}
	}
	agree(outgrown)
	for _, change := range outgrownChanges {
		agree(change)
		agree(outgrownQueries...)
		tight.restart()
	}
	agree(slices.Concat(outgrownQueries, outgrownSnapshots)...)
	if code := tight.stateOf("INSERT INTO item VALUES (7, 0, '', 0)"); code != pgerrcode.UniqueViolation {
		t.Errorf("a repeated key gave %q", code)
	}
	if code := tight.stateOf("CREATE UNIQUE INDEX ON item (price)"); code != pgerrcode.UniqueViolation {
		t.Errorf("a unique index on repeated values gave %q", code)
	}

	small, large := tight.engine.runtime.Space.Pool, ample.engine.runtime.Space.Pool
	if large.Used() < 4*small.Limit() {
		t.Errorf("the state takes only %d bytes, which hardly needs to spill", large.Used())
	}
	for deadline := time.Now().Add(10 * time.Second); small.Used() > 2*small.Limit(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d bytes are held at rest, with a limit of %d", small.Used(), small.Limit())
		}
	}
}

func TestWhatCannotSpillFailsAlone(t *testing.T) {
	t.Parallel()
	r := newRigWithin(t, 1, memory.Least)
	const oneWindow = "SELECT max(n) FROM (SELECT count(*) OVER (ORDER BY repeat('x', 500) || i) AS n FROM generate_series(1, %d) i)"
	if code := r.stateOf(fmt.Sprintf(oneWindow, 100_000)); code != pgerrcode.OutOfMemory {
		t.Errorf("a partition larger than memory gave %q", code)
	}
	if used := r.engine.runtime.Space.Pool.Used(); used != 0 {
		t.Errorf("the failed statement still holds %d bytes", used)
	}
	if got := r.run(fmt.Sprintf(oneWindow, 1000)); !slices.Equal(got, []string{"1000"}) {
		t.Errorf("the next statement gave %q", got)
	}
}

func TestAClosedEngineIsCollected(t *testing.T) {
	r := newRigWithin(t, 1, tightBudget)
	r.run(outgrown)
	r.stop()
	closed := weak.Make(r.disk)
	r.disk = r.disk.Crash(vfs.CrashCloneCfg{})
	r.start()
	for range 1000 { // each round of cleanups lets go of more
		if runtime.GC(); closed.Value() == nil {
			return
		}
	}
	t.Error("something still holds its file system")
}
