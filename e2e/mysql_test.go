package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/sqllogictest"
)

const (
	useMySQL = "SET sql_dialect = 'mysql'"
	// mariaDBDump is what mariadb-dump 10.11 wrote, with --skip-comments.
	mariaDBDump = "testdata/mariadb-dump.sql"
)

func TestWindowsInMySQLDialect(t *testing.T) {
	paths, err := sqllogictest.Find(filepath.Join(suites, "windows"))
	must(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			script, err := sqllogictest.Load(path, "mysql")
			must(t, err)
			summary, err := sqllogictest.Run(script, startServer(t, t.TempDir()), sqllogictest.Options{Setup: []string{useMySQL}})
			must(t, err)
			for _, failure := range summary.Failures {
				t.Error(failure)
			}
		})
	}
}

func TestMariaDBDump(t *testing.T) {
	const setup = "SET TimeZone = 'Asia/Tokyo'; " + useMySQL + ";\n"
	const checks = "INSERT INTO Customers (Name, seen) VALUES ('next', NULL); SELECT * FROM Customers ORDER BY Id; SELECT * FROM orders ORDER BY id;" +
		"SELECT * FROM `lines`; SELECT * FROM spending ORDER BY n; SHOW CREATE TABLE orders; SHOW TimeZone"
	want, err := os.ReadFile("testdata/mariadb-dump.csv")
	must(t, err)
	expect := func(t *testing.T, want string, cmd *exec.Cmd) {
		got, err := cmd.Output()
		if err != nil || string(got) != want {
			t.Errorf("%v\ngot:\n%s\nwant:\n%s", err, got, want)
		}
	}
	t.Run("run", func(t *testing.T) {
		dump, err := os.ReadFile(mariaDBDump)
		must(t, err)
		script := filepath.Join(t.TempDir(), "load.sql")
		must(t, os.WriteFile(script, []byte(setup+string(dump)+checks), 0o600))
		expect(t, string(want), exec.CommandContext(testContext(t), binary(), "run", "--format", "csv", script))
	})
	t.Run("psql", func(t *testing.T) {
		psql, err := exec.LookPath("psql")
		if err != nil {
			t.Skip("psql is not installed")
		}
		url := startServer(t, t.TempDir()).URL()
		unquoted := strings.ReplaceAll(string(want), `,"",`, ",,") // psql prints an empty string as it does NULL
		expect(t, unquoted, exec.CommandContext(testContext(t), psql, "-Xq", "--csv", "-v", "ON_ERROR_STOP=1", "-c", setup, "-f", mariaDBDump, "-c", checks, url))
	})
}

func TestShowCreateKeepsOptionsAndEmit(t *testing.T) {
	conn := connect(t, startServer(t, t.TempDir()))
	query(t, conn, "SET sql_dialect = 'mysql'")
	for _, create := range []string{
		"CREATE STREAM `s` (\n  `ts` datetime NOT NULL,\n  WATERMARK FOR `ts` AS `ts` - INTERVAL 5 MICROSECOND\n)" +
			" WITH (max_clock_skew = '1 hour', idle_timeout = '30 seconds', retention = '7 days')",
		"CREATE MATERIALIZED VIEW `m` (`ts`) WITH (state_ttl = '5 minutes', change_retention = '2 days, 1000 B')" +
			" AS SELECT DISTINCT ts FROM s EMIT EVERY INTERVAL 1 HOUR",
	} {
		query(t, conn, create)
		results, err := conn.Exec(testContext(t), "SHOW CREATE TABLE "+strings.Split(create, "`")[1]).ReadAll()
		must(t, err)
		if got := string(results[0].Rows[0][1]); got != create {
			t.Errorf("got:\n%s\nwant:\n%s", got, create)
		}
	}
}
