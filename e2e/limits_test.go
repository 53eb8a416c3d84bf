package e2e

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/sqllogictest"
)

func expectRefusal(t *testing.T, conn *pgconn.PgConn, sql, code string) {
	t.Helper()
	expectCode(t, sql, conn.Exec(testContext(t), sql).Close(), code)
}

func expectCode(t *testing.T, sql string, err error, code string) {
	t.Helper()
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

const smallBudget = 128e6

func TestNoStatementOutgrowsTheBudget(t *testing.T) {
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
	for _, swollen := range []string{
		"('[' || repeat('1,', 4000000) || '1]')::jsonb",
		"('{' || repeat('1,', 4000000) || '1}')::int[]",
		"to_json(repeat(chr(1), 8000000))",
		"jsonb_pretty((repeat('[', 1000) || repeat('1,', 100000) || '1' || repeat(']', 1000))::jsonb)",
		"(SELECT count(*) FROM regexp_matches(repeat('x', 4000000), '(.)', 'g'))",
		"'x' ~ repeat('(a|b)', 400000)",
		"'x' ~ repeat('(ab?){255}', 2000)",
		"to_char(now(), repeat('D', 4000000))",
		"(SELECT json_agg(s) FROM repeat(chr(1), 10000) s, generate_series(1, 1000))",
		strings.Repeat("ROW(", 11) + `repeat('"', 200000)` + strings.Repeat(")", 11),
	} {
		expectRefusal(t, conn, "SELECT length(("+swollen+")::text)", "53200")
	}
	expectRefusal(t, conn, "SELECT "+strings.Repeat("repeat('x', 10000000), ", 50)+"1", "53200")
	expectRefusal(t, conn, "SELECT "+strings.Repeat("s, ", 50)+"1 FROM repeat('x', 10000000) s", "53200")
	query(t, conn, "CREATE TABLE documents (j jsonb)")
	document := "[" + strings.Repeat("1,", 4_000_000) + "1]"
	bound := conn.ExecParams(testContext(t), "INSERT INTO documents VALUES ($1)", [][]byte{[]byte(document)}, nil, nil, nil).Read()
	expectCode(t, "a parameter", bound.Err, "53200")
	_, err := conn.CopyFrom(testContext(t), strings.NewReader(document), "COPY documents FROM STDIN")
	expectCode(t, "COPY", err, "53200")
	query(t, conn, "CREATE STREAM s (n int); INSERT INTO s VALUES (500000)")
	expectRefusal(t, conn, "SELECT repeat('x', 200) || i FROM s, generate_series(1, n) i EMIT CHANGES", "53200")
	if err := conn.Exec(testContext(t), strings.Repeat(" ", smallBudget/4)).Close(); err == nil || len(query(t, connect(t, server), "SELECT 1")) != 1 {
		t.Error("a message of a quarter of the budget was taken")
	}
	stopWithinBudget(t, server)
}

func TestLongValuesAreRepeatedAndSortedWithinTheBudget(t *testing.T) {
	server := startServer(t, t.TempDir(), "--memory", "128MB", "--workers", "2")
	conn := connect(t, server)
	query(t, conn, `CREATE STREAM one (k int, s text); CREATE STREAM many (k int, i int); CREATE STREAM copies (s text);
		CREATE MATERIALIZED VIEW pairs AS SELECT i, s FROM one JOIN many USING (k);
		INSERT INTO many SELECT 1, i FROM generate_series(1, 700) i;
		INSERT INTO one VALUES (1, repeat('x', 300000));
		INSERT INTO copies SELECT s FROM one, generate_series(1, 700)`)
	for _, rows := range []string{"pairs", "copies", "(SELECT s FROM pairs ORDER BY i DESC OFFSET 0) sorted"} {
		if got := query(t, conn, "SELECT sum(octet_length(s)) FROM "+rows); got[0] != "210000000" {
			t.Errorf("%s has %s bytes", rows, got[0])
		}
	}
	stopWithinBudget(t, server)
}

func TestNarrowRowsMeetWideKeysOnDisk(t *testing.T) {
	conn := connect(t, startServer(t, t.TempDir(), "--memory", "64MB", "--workers", "1"))
	query(t, conn, `CREATE STREAM wide (k int, s text); CREATE STREAM narrow (k int, s text);
		CREATE MATERIALIZED VIEW v AS SELECT k, octet_length(wide.s || narrow.s) AS n FROM wide JOIN narrow USING (k);
		INSERT INTO wide SELECT k, s FROM repeat('x', 100000) s, generate_series(1, 600) k`)
	query(t, conn, "FLUSH")
	query(t, conn, "INSERT INTO narrow SELECT k, 'y' FROM generate_series(1, 600) k")
	if got := query(t, conn, "SELECT sum(n) FROM v"); got[0] != "60000600" {
		t.Errorf("the view has %s bytes", got[0])
	}
}

func stopWithinBudget(t *testing.T, server *sqllogictest.Process) {
	t.Helper()
	built, _ := debug.ReadBuildInfo()
	shadowed := slices.Contains(built.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) // the detector keeps several copies of memory
	if must(t, server.Stop()); server.PeakMemory() > 1.5*smallBudget && !shadowed {
		t.Errorf("the server had %d MB", server.PeakMemory()/1e6)
	}
}
