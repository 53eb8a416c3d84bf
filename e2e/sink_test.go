package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// visibleNumbers returns, in order, the first field of every row in the CSV files that match.
func visibleNumbers(t *testing.T, pattern string) (numbers []int) {
	paths, err := filepath.Glob(pattern)
	must(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		for _, line := range strings.Fields(string(text))[1:] {
			n, err := strconv.Atoi(strings.Split(line, ",")[0])
			must(t, err)
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func TestKilledWhileFileSinkWrites(t *testing.T) {
	t.Parallel()
	random, dataDir, files := rand.New(rand.NewPCG(3, 4)), t.TempDir(), t.TempDir()
	w, parts := &writer{stream: "s"}, filepath.Join(files, "out/third=*/*.csv")
	for round := 0; ; round++ {
		interval := []string{"1ms", "10ms", "1h"}[round%3]
		server := startServer(t, dataDir, "--files", files, "--checkpoint-interval", interval, "--workers", strconv.Itoa(1+random.IntN(3)))
		conn := connect(t, server)
		if round == 0 {
			query(t, conn, "CREATE STREAM s (n int, ts timestamp)")
			query(t, conn, "CREATE SINK k WITH (connector = 'file', path = 'out', partition_by = 'third') AS SELECT n, n % 3 AS third FROM s")
		}
		query(t, conn, "FLUSH")
		got, want := visibleNumbers(t, parts), query(t, conn, "SELECT n FROM s ORDER BY n")
		if hidden, _ := filepath.Glob(filepath.Join(files, "out/.*")); fmt.Sprint(got) != fmt.Sprint(want) || len(hidden) > 0 {
			t.Fatalf("round %d: the files have %d rows and the stream %d; hidden files: %v", round, len(got), len(want), hidden)
		}
		if w.acknowledged = len(want); round == kills/2 {
			return
		}
		var warm, stopped sync.WaitGroup
		warm.Add(1)
		stopped.Go(func() { w.writeUntilKilled(testContext(t), t, conn, 1+random.IntN(40), sync.OnceFunc(warm.Done)) })
		warm.Wait()
		server.Kill()
		stopped.Wait()
	}
}

func TestFailingFileSink(t *testing.T) {
	t.Parallel()
	dataDir, files := t.TempDir(), t.TempDir()
	server := startServer(t, dataDir, "--files", files, "--checkpoint-interval", "1ms")
	conn := connect(t, server)
	restart := func() {
		must(t, server.Stop())
		server = startServer(t, dataDir, "--files", files)
		conn = connect(t, server)
	}
	expect := func(sql, wantErr, dir, wantRows string) {
		t.Helper()
		var got string
		if pgErr, ok := errors.AsType[*pgconn.PgError](conn.Exec(testContext(t), sql).Close()); ok {
			got = pgErr.Code + " " + pgErr.Message + " " + pgErr.Detail
		}
		rows := fmt.Sprint(visibleNumbers(t, filepath.Join(files, dir, "part-*")))
		if (got == "") != (wantErr == "") || !strings.Contains(got, wantErr) || rows != wantRows {
			t.Fatalf("%s: error %q, and rows %s", sql, got, rows)
		}
	}
	query(t, conn, "CREATE STREAM s (n int); CREATE MATERIALIZED VIEW v AS SELECT 6 / n AS n FROM s")
	expect("CREATE SINK k WITH (connector = 'file', path = 'a') AS SELECT count(*) FROM s", "These could change, because", "a", "[]")

	query(t, conn, "CREATE SINK k WITH (connector = 'file', path = 'a') AS SELECT n FROM v")
	must(t, os.Remove(filepath.Join(files, "a")))
	query(t, conn, "INSERT INTO s VALUES (1)")
	expect("FLUSH", `58P01 could not write to "a"`, "a", "[]")
	restart()
	expect("FLUSH", "", "a", "[6]")

	query(t, conn, "INSERT INTO s VALUES (2), (0)")
	expect("FLUSH", "22012", "a", "[6]")
	restart()
	expect("FLUSH", "22012", "a", "[6]")
	query(t, conn, "DROP SINK k")
	must(t, server.Stop())
	if left, err := os.ReadDir(filepath.Join(files, "a")); err != nil || len(left) != 1 {
		t.Errorf("the dropped sink left %v (%v)", left, err)
	}
}
