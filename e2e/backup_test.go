package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestBackupOfABusyServerGoesOn(t *testing.T) {
	files := t.TempDir()
	server := startServer(t, t.TempDir(), "--files", files, "--workers", "2", "--checkpoint-interval", "5ms")
	conn, writer := connect(t, server), connect(t, server)
	query(t, conn, `CREATE TABLE t (id serial PRIMARY KEY, k int, s text); CREATE TABLE u (k int);
		CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM t GROUP BY k;
		INSERT INTO t (k, s) SELECT i % 100, repeat('x', 100) FROM generate_series(1, 20000) i; INSERT INTO u SELECT k FROM t`)
	var acknowledged atomic.Int64
	var stopped atomic.Bool
	var writing sync.WaitGroup
	writing.Go(func() {
		for n := 0; !stopped.Load(); n++ {
			if writer.Exec(testContext(t), fmt.Sprintf("INSERT INTO t (k) VALUES (%d); INSERT INTO u VALUES (%[1]d)", n%7)).Close() == nil {
				acknowledged.Add(1)
			}
		}
	})
	least := map[string]int64{}
	for _, name := range []string{"a", "b", "nested/c"} {
		least[name] = 20000 + acknowledged.Load()
		query(t, conn, "BACKUP TO '"+name+"'")
	}
	stopped.Store(true)
	writing.Wait()
	must(t, os.Symlink(t.TempDir(), filepath.Join(files, "link")))
	for to, code := range map[string]string{"'a'": "58P02", "'../a'": "42501", "'link/a'": "42501", "NULL": "22023"} {
		expectRefusal(t, conn, "BACKUP TO "+to, code)
	}
	expectRefusal(t, conn, "CREATE ROLE plain; SET ROLE plain; BACKUP TO 'd'", "42501")

	for name, rows := range least {
		copied := startServer(t, filepath.Join(files, name), "--workers", "3")
		query(t, connect(t, copied), "INSERT INTO t (k) VALUES (1); INSERT INTO u VALUES (1)")
		must(t, copied.Restart())
		conn := connect(t, copied)
		counts := query(t, conn, "SELECT k, n FROM v ORDER BY k")
		for _, table := range []string{"t", "u"} {
			if own := query(t, conn, "SELECT k, count(*) FROM "+table+" GROUP BY k ORDER BY k"); !slices.Equal(own, counts) {
				t.Errorf("%s: %s has %q, and the view %q", name, table, own, counts)
			}
		}
		if got, _ := strconv.ParseInt(query(t, conn, "SELECT count(*) FROM t")[0], 10, 64); got <= rows {
			t.Errorf("%s has %d rows, though %d came before it and one after", name, got, rows)
		}
		expectRefusal(t, conn, "SUBSCRIBE v AFTER 3", "55000")
	}
}

func TestDirectoriesThatAreRefused(t *testing.T) {
	busy, newer := t.TempDir(), t.TempDir()
	startServer(t, busy)
	must(t, os.WriteFile(filepath.Join(newer, "FORMAT"), []byte("999\n"), 0o600))
	for dir, want := range map[string]string{busy: "another process is using it", newer: "format version 999, from a newer release"} {
		if output, err := exec.Command(binary(), "run", "--data-dir", dir, "-c", "SELECT 1").CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("got %q, want %q", output, want)
		}
	}
	if entries, _ := os.ReadDir(newer); len(entries) != 1 {
		t.Errorf("the newer directory now has %v", entries)
	}
}

func TestDamageFailsOnlyItsReaders(t *testing.T) {
	dir := t.TempDir()
	server := startServer(t, dir, "--memory", "64MB")
	query(t, connect(t, server), "CREATE TABLE small AS SELECT 7 AS n; CREATE TABLE large AS SELECT md5(i::text) AS s FROM generate_series(1, 100000) i")
	must(t, server.Stop())
	paths, err := filepath.Glob(filepath.Join(dir, "data", "*.sst"))
	must(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if must(t, err); len(data) > 1<<20 {
			data[100]++
			must(t, os.WriteFile(path, data, 0o600))
		}
	}
	conn := connect(t, startServer(t, dir))
	expectRefusal(t, conn, "SELECT max(s) FROM large", "XX001")
	if got := query(t, conn, "DROP TABLE large; INSERT INTO small VALUES (8); SELECT sum(n) FROM small"); got[0] != "15" {
		t.Errorf("the other table sums to %s", got)
	}
}
