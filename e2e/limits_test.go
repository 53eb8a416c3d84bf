package e2e

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func expectRefusal(t *testing.T, conn *pgconn.PgConn, sql, code string) {
	t.Helper()
	err := conn.Exec(testContext(t), sql).Close()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != code {
		t.Errorf("%.100s: got %v, want %s", sql, err, code)
	}
}

func TestLimitsOfASession(t *testing.T) {
	conn := connect(t, startServer(t, t.TempDir()))
	for form, most := range map[string]int{"PREPARE p%d AS SELECT;": 10_000, "DECLARE c%d CURSOR FOR SELECT;": 1_000, "SAVEPOINT s%d;": 100_000} {
		var script strings.Builder
		for i := range most {
			fmt.Fprintf(&script, form, i)
		}
		query(t, conn, "BEGIN;"+script.String())
		expectRefusal(t, conn, fmt.Sprintf(form, most), "54000")
		query(t, conn, "ROLLBACK")
	}
}

func TestNoStatementOutgrowsTheBudget(t *testing.T) {
	const budget = 128e6
	server := startServer(t, t.TempDir(), "--memory", "128MB", "--workers", "2")
	conn := connect(t, server)
	for sql, code := range map[string]string{
		"SELECT length(repeat('x', 1000000000))":                                                                        "53200",
		"SELECT length(lpad('x', 200000000))":                                                                           "53200",
		"SELECT length(format('%900000000s', 'x'))":                                                                     "53200",
		"SELECT length(replace(repeat('x', 30000), 'x', repeat('y', 30000)))":                                           "53200",
		"SELECT cardinality(array_fill(1, ARRAY[100000000]))":                                                           "53200",
		"SELECT max(repeat(i::text, 500000)) FROM generate_series(1, 2000) i":                                           "53200",
		"SELECT length(string_agg(repeat('x', 1000), '')) FROM generate_series(1, 900000)":                              "53200",
		"WITH RECURSIVE r(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM r) SELECT count(s) FROM r":                     "53200",
		"SELECT 1 IN (1" + strings.Repeat(",1", 900_000) + ")":                                                          "53200",
		"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT i FROM r, generate_series(1, 100) i) SELECT count(*) FROM r": "53200",
		"SELECT cardinality(string_to_array(repeat('x', 15000000), NULL))":                                              "53200",
		"SELECT repeat('x', 2000000000)":                                                                                "54000",
		"SELECT (repeat('[', 3000) || repeat(']', 3000))::jsonb":                                                        "54001",
	} {
		expectRefusal(t, conn, sql, code)
	}
	query(t, conn, "CREATE STREAM s (n int); INSERT INTO s VALUES (500000)")
	expectRefusal(t, conn, "SELECT repeat('x', 200) || i FROM s, generate_series(1, n) i EMIT CHANGES", "53200")
	if err := conn.Exec(testContext(t), strings.Repeat(" ", budget/4)).Close(); err == nil || len(query(t, connect(t, server), "SELECT 1")) != 1 {
		t.Error("a message of a quarter of the budget was taken")
	}
	built, _ := debug.ReadBuildInfo()
	shadowed := slices.Contains(built.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) // the detector keeps several copies of memory
	if must(t, server.Stop()); server.PeakMemory() > 1.5*budget && !shadowed {
		t.Errorf("the server had %d MB", server.PeakMemory()/1e6)
	}
}
