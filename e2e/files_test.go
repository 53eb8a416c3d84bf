package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachFormatIsReadAsItWasWritten(t *testing.T) {
	t.Parallel()
	const columns = "n int, name text, ts timestamp, price numeric(8, 2), ok bool, f float8, day date, tags int[]"
	files := t.TempDir()
	u := user{t, connect(t, startServer(t, t.TempDir(), "--files", files, "--workers", "3"))}
	u.run("CREATE STREAM s (" + columns + `); INSERT INTO s SELECT n, nullif(e'é,"\t\n' || n % 9, e'é,"\t\n3'), TIMESTAMP '2024-01-01' + n * INTERVAL '1 second',
		n / 7.0, nullif(n % 3, 0) = 1, n / 8.0, DATE '2024-01-01' + n % 50, ARRAY[n, NULL] FROM generate_series(0, 11999) n`)
	for i, options := range []string{
		"format = 'tsv', compression = 'gzip', roll_size = '1 kB'", "format = 'json', compression = 'zstd'", "format = 'parquet'",
		"format = 'parquet', compression = 'zstd'", "format = 'avro', compression = 'gzip', roll_size = '1 kB'", "format = 'avro', compression = 'zstd'",
	} {
		u.run(fmt.Sprintf("CREATE SINK k%d WITH (connector = 'file', path = 'o%[1]d', %s) AS SELECT * FROM s", i, options))
		u.run(fmt.Sprintf("FLUSH; CREATE TABLE t%d (%s) WITH (connector = 'file', path = 'o%[1]d')", i, columns))
		u.expect(fmt.Sprintf("SELECT count(*) FROM ((TABLE s EXCEPT ALL TABLE t%d) UNION ALL (TABLE t%[1]d EXCEPT ALL TABLE s)) AS differing", i), "0")
		u.expect(fmt.Sprintf("SELECT count(*), max(n) FROM TUMBLE('o%d/*', ts, INTERVAL '2 hours') GROUP BY window_start ORDER BY 2", i), "7200 7199; 4800 11999")
	}
}

func TestPathsInFrom(t *testing.T) {
	t.Parallel()
	files := t.TempDir()
	must(t, os.WriteFile(filepath.Join(files, "trips.csv"), []byte("ID,km\n1,2.5\n2,4\n"), 0o600))
	server := startServer(t, t.TempDir(), "--files", files)
	u := user{t, connect(t, server)}
	u.expect("SELECT trips.id, b.km FROM 'trips.csv' JOIN '*.csv' b USING (id) WHERE 'x' IN ('x', 'y') ORDER BY 1", "1 2.5; 2 4")
	u.run("SET sql_dialect = 'mysql'")
	u.expect("SELECT `t`.id FROM 'trips.csv' t WHERE km > 3", "2")
	u.run("SET sql_dialect = DEFAULT")
	u.run("CREATE TABLE w (n int); CREATE VIEW v AS SELECT * FROM 'trips.csv'; CREATE MATERIALIZED VIEW m AS SELECT sum(km) FROM v")
	u.run("CREATE TABLE copied AS SELECT * FROM 'trips.csv'; INSERT INTO copied SELECT * FROM 'trips.csv'")
	u.fails("DELETE FROM 'trips.csv'", "42601")
	u.fails("DELETE FROM w USING w a, 'none.csv'", "58P01")
	u.fails("SELECT * FROM '../trips.csv'", "42501")
	u.fails("SELECT * FROM '-'", "0A000")

	must(t, os.WriteFile(filepath.Join(files, "trips.csv"), []byte("more,km,id\nx,7,3\n"), 0o600))
	server.Kill()
	must(t, server.Restart())
	u.conn = connect(t, server)
	u.expect("SELECT * FROM v", "3 7")
	u.expect("SELECT name, reader FROM streamsql.sources", "trips.csv m")
	u.run("CREATE ROLE guest; GRANT SELECT ON v TO guest; CREATE FUNCTION f() RETURNS bigint LANGUAGE sql RETURN (SELECT max(id) FROM 'trips.csv')")
	u.run("SET ROLE guest")
	u.expect("SELECT * FROM v", "3 7")
	u.fails("SELECT * FROM 'none.csv'", "42501")
	u.fails("SELECT f()", "42501")
}

func TestStandardInputIsReadAsItComes(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(testContext(t), binary(), "run", "--format", "csv", "-c", `
		CREATE STREAM s (ts timestamp, WATERMARK FOR ts AS ts) WITH (connector = 'file', path = '-', on_error = 'skip');
		SELECT count(*) FROM TUMBLE(s, ts, INTERVAL '1 minute') GROUP BY window_start EMIT ON WINDOW CLOSE;
		SELECT place FROM streamsql.rejected_rows`)
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	exchange := func(input, want string) {
		_, err := io.WriteString(stdin, input)
		if must(t, err); !strings.HasSuffix(input, "\n") {
			must(t, stdin.Close())
		}
		got := make([]byte, len(want))
		if _, err := io.ReadFull(stdout, got); err != nil || string(got) != want {
			t.Fatalf("got %q (%v), want %q", got, err, want)
		}
	}
	exchange("{\"ts\": 1709294400}\n{\"ts\": 1709294401}\nbad\n{\"ts\": 1709294460}\n", "count\n2\n")
	exchange(`{"ts": 1709294461}`, "2\nplace\n\"file \"\"-\"\", line 3\"\n")
	must(t, cmd.Wait())
}
