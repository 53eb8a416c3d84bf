package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// sqlState runs a script, and returns the code of its error if it has one.
func sqlState(t *testing.T, conn *pgconn.PgConn, sql string) string {
	_, err := conn.Exec(testContext(t), sql).ReadAll()
	if failure := new(pgconn.PgError); errors.As(err, &failure) {
		return failure.Code
	}
	must(t, err)
	return ""
}

// TestConcurrentDefinitions has one transaction commit while another, which it may conflict with, is open.
func TestConcurrentDefinitions(t *testing.T) {
	const setUp = `DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE t (k int); INSERT INTO t VALUES (1);
		CREATE VIEW a AS SELECT k FROM t; CREATE VIEW b AS SELECT k FROM t; CREATE TABLE nothing (k int)`
	server := startServer(t, t.TempDir())
	first, second := connect(t, server), connect(t, server)
	for _, c := range []struct{ open, meanwhile, want string }{
		{"CREATE UNIQUE INDEX ON t (k)", "INSERT INTO t VALUES (1)", "23505"},
		{"CREATE UNIQUE INDEX ON t (k)", "INSERT INTO t VALUES (2)", ""},
		{"INSERT INTO t VALUES (1)", "CREATE UNIQUE INDEX ON t (k)", "23505"},
		{"DELETE FROM t", "ALTER TABLE t ADD n int DEFAULT 1; INSERT INTO t VALUES (2, 2)", ""},
		{"ALTER TABLE t ADD n int DEFAULT 1", "INSERT INTO t VALUES (2)", ""},
		{"INSERT INTO t VALUES (2)", "ALTER TABLE t ADD n serial", "40001"},
		{"ALTER TABLE nothing ADD n int NOT NULL", "INSERT INTO nothing VALUES (1)", "40001"},
		{"CREATE MATERIALIZED VIEW m AS SELECT * FROM a", "CREATE OR REPLACE VIEW a AS SELECT 2 AS k", "40001"},
		{"CREATE OR REPLACE VIEW a AS SELECT 2 AS k", "CREATE MATERIALIZED VIEW m AS SELECT * FROM a", "2BP01"},
		{"CREATE OR REPLACE VIEW a AS SELECT k FROM b", "CREATE OR REPLACE VIEW b AS SELECT k FROM a", "40001"},
		{"DROP SCHEMA public CASCADE", "CREATE TABLE u (k int)", "40001"},
	} {
		query(t, first, setUp)
		query(t, first, "BEGIN; "+c.open)
		query(t, second, c.meanwhile)
		if got := sqlState(t, first, "COMMIT"); got != c.want {
			t.Errorf("%s, around %s: got %q, want %q", c.open, c.meanwhile, got, c.want)
		}
	}
}

func TestKeyOfFile(t *testing.T) {
	files := t.TempDir()
	conn := connect(t, startServer(t, t.TempDir(), "--files", files))
	for rows, want := range map[string]string{"1,a\n2,\n3,\n": "", "1,a\n2,b\n1,c\n": "23505", "1,a\n2,a\n": "23505", ",a\n": "23502"} {
		must(t, os.WriteFile(filepath.Join(files, "t.csv"), []byte(rows), 0o600))
		query(t, conn, `DROP TABLE IF EXISTS t CASCADE;
			CREATE TABLE t (k int PRIMARY KEY, v text UNIQUE) WITH (connector = 'file', path = 't.csv', format = 'csv')`)
		for _, reader := range []string{"SELECT count(*) FROM t", "SELECT v FROM t WHERE k = 2", "CREATE MATERIALIZED VIEW m AS SELECT v FROM t"} {
			if got := sqlState(t, conn, reader); got != want {
				t.Errorf("%s, over %q: got %q, want %q", reader, rows, got, want)
			}
		}
	}
}
