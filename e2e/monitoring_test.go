package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/streamsql/streamsql/sqllogictest"
)

// fetchAs gets a URL with credentials such as "user:password", or none.
func fetchAs(t *testing.T, credentials, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(testContext(t), http.MethodGet, url, nil)
	must(t, err)
	if user, password, given := strings.Cut(credentials, ":"); given {
		request.SetBasicAuth(user, password)
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer func() { must(t, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	files := t.TempDir()
	must(t, os.WriteFile(filepath.Join(files, "in.csv"), []byte("1\nnone\n3\n"), 0o600))
	server := startServer(t, t.TempDir(), "--http", "127.0.0.1:0", "--files", files)
	conn := connect(t, server)
	query(t, conn, `CREATE STREAM s (v int, ts timestamp, WATERMARK FOR ts AS ts);
		CREATE STREAM hidden_source (v int) WITH (connector = 'file', path = 'in.csv', on_error = 'skip');
		CREATE MATERIALIZED VIEW "a ""view""" AS SELECT window_end, count(*) FROM TUMBLE(s, ts, INTERVAL '1 minute') GROUP BY 1;
		CREATE SINK hidden_sink WITH (connector = 'blackhole') AS SELECT v FROM hidden_source UNION ALL SELECT v + 1 FROM hidden_source;
		CREATE SCHEMA other; CREATE MATERIALIZED VIEW other.hidden_sink AS SELECT 1 / v FROM s`)
	query(t, conn, `INSERT INTO s VALUES (1, '1970-01-01 00:00:10'), (0, '1970-01-01 00:01:10'), (1, '1970-01-01 00:00:20')`)
	query(t, conn, `SELECT * FROM streamsql.views`) // waits for them
	for _, failing := range []string{"FLUSH", "SELEC", "SELEC"} {
		_, _ = conn.Exec(testContext(t), failing).ReadAll() // the errors are counted below
	}

	_, text := fetchAs(t, "", server.HTTP+"/metrics")
	for _, line := range []string{
		`streamsql_statements_total 9`, `streamsql_errors_total{code="42601"} 2`, `streamsql_commit_duration_seconds_count [1-9]\d*`,
		`streamsql_connections{state="idle"} 2`, `streamsql_disk_free_bytes [1-9].*`,
		`streamsql_view_input_rows_total{schema="public",view="a \\"view\\""} 3`, `streamsql_view_output_rows_total{.*view\\""} 1`,
		`streamsql_view_late_rows_total{.*view\\""} 1`, `streamsql_view_watermark_timestamp_seconds{.*view\\""} 70`,
		`streamsql_view_failing{schema="other",view="hidden_sink"} 1`, `streamsql_view_failing{schema="public",view="hidden_sink"} 0`,
		`streamsql_source_rejected_rows_total{schema="public",source="hidden_source"} 1`, `streamsql_sink_lag_rows{.*} 0`,
	} {
		if !regexp.MustCompile("(?m)^" + line + "$").MatchString(text) {
			t.Errorf("no line is %s in:\n%s", line, text)
		}
	}
	checkMetricNames(t, conn, text)
	checkMetricsAccess(t, conn, server)
}

// checkMetricNames compares those of /metrics with Prometheus's rules, the relation and the manual.
func checkMetricNames(t *testing.T, conn *pgconn.PgConn, text string) {
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("the metrics break Prometheus's rules: %v %v", problems, err)
	}
	served := regexp.MustCompile(`(?m)^\w+`).FindAllString(text, -1)
	slices.Sort(served)
	if listed := query(t, conn, "SELECT name FROM streamsql.metrics ORDER BY name"); !slices.Equal(listed, served) {
		t.Errorf("the relation has\n%v\nand /metrics\n%v", listed, served)
	}
	page, err := os.ReadFile("../docs/operations.md")
	must(t, err)
	for _, typed := range regexp.MustCompile(`# TYPE (\w+)`).FindAllStringSubmatch(text, -1) {
		name, ours := strings.CutPrefix(typed[1], "streamsql_")
		if !ours || !strings.HasPrefix(name, "process_") && !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("the manual lacks %s, or it lacks the prefix", typed[1])
		}
	}
}

func checkMetricsAccess(t *testing.T, conn *pgconn.PgConn, server *sqllogictest.Process) {
	query(t, conn, "ALTER ROLE streamsql PASSWORD 'root'")
	conn = connect(t, sqllogictest.Remote(strings.Replace(server.URL(), "test@", "streamsql:root@", 1)))
	query(t, conn, `CREATE ROLE ann LOGIN PASSWORD 'a'; GRANT SELECT ON "a ""view""" TO ann;
		CREATE ROLE scraper LOGIN PASSWORD 's'; GRANT pg_read_all_stats TO scraper`)
	for _, c := range []struct {
		credentials, path string
		status            int
		has, lacks        string
	}{
		{"", "/metrics", http.StatusUnauthorized, "28P01", "streamsql_"},
		{"ann:wrong", "/metrics", http.StatusUnauthorized, "28P01", "streamsql_"},
		{"ann:a", "/metrics", http.StatusOK, `view="a \"view\""`, "hidden"},
		{"scraper:s", "/metrics", http.StatusOK, `source="hidden_source"`, "streamsql_failed_logins_total 0"},
		{"", "/healthz", http.StatusOK, "ok\n", "stream"},
		{"", "/readyz", http.StatusOK, "ok\n", "stream"},
	} {
		if status, text := fetchAs(t, c.credentials, server.HTTP+c.path); status != c.status || !strings.Contains(text, c.has) || strings.Contains(text, c.lacks) {
			t.Errorf("%+v got %d:\n%s", c, status, text)
		}
	}
}

func TestWatermarksNameThePartitionThatHoldsAWindow(t *testing.T) {
	t.Parallel()
	files := t.TempDir()
	must(t, os.WriteFile(filepath.Join(files, "behind.csv"), []byte("2024-01-01 00:00:10\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(files, "ahead.csv"), []byte("2024-01-01 00:05:00\n"), 0o600))
	conn := connect(t, startServer(t, t.TempDir(), "--files", files))
	query(t, conn, `CREATE STREAM s (ts timestamp, WATERMARK FOR ts AS ts) WITH (connector = 'file', path = '*.csv', follow = true);
		CREATE MATERIALIZED VIEW v AS SELECT window_end, count(*) FROM TUMBLE(s, ts, INTERVAL '1 minute') GROUP BY 1;
		CREATE ROLE ann; GRANT SELECT ON v TO ann`)
	const waits = "SELECT partition, watermark::time, next_close::time, holding, reason FROM streamsql.watermarks ORDER BY watermark"
	rows := query(t, conn, "FLUSH;"+waits)
	holder := regexp.MustCompile(`^behind.csv 00:00:10 00:01:00 t .*partition "behind.csv" of stream "s".*idle_timeout`)
	if len(rows) != 2 || !holder.MatchString(rows[0]) || rows[1] != "ahead.csv 00:05:00 00:01:00 f " {
		t.Errorf("the owner sees %q", rows)
	}
	if rows := query(t, conn, "SET ROLE ann;"+waits); len(rows) != 2 || strings.Contains(fmt.Sprint(rows), ".csv") {
		t.Errorf("a role with no right on the stream sees %q", rows)
	}
}

// A serverLog is the standard error of a server that logs JSON.
type serverLog struct {
	*testing.T
	lines *bufio.Scanner
}

// expect reads on to an event, and checks some of its fields, each given as a key and a value.
func (l serverLog) expect(message string, fields ...string) (event map[string]any) {
	l.Helper()
	for event["msg"] != message {
		if event = nil; !l.lines.Scan() {
			l.Fatalf("the log ended without %q", message)
		}
		must(l, json.Unmarshal(l.lines.Bytes(), &event))
		if strings.Contains(l.lines.Text(), "hunter2") {
			l.Errorf("a secret or a row is in the log: %s", l.lines.Text())
		}
	}
	for pair := range slices.Chunk(fields, 2) {
		if event[pair[0]] != pair[1] {
			l.Errorf("%s is not %q in %s", pair[0], pair[1], l.lines.Text())
		}
	}
	return event
}

func TestLogsOfAServerSetUpByItsEnvironment(t *testing.T) {
	t.Parallel()
	dir, files := t.TempDir(), t.TempDir()
	cmd := exec.CommandContext(testContext(t), binary(), "serve", "--listen", "127.0.0.1:0")
	cmd.Env = []string{"STREAMSQL_LISTEN=loses to the flag", "STREAMSQL_LOG_FORMAT=json", "STREAMSQL_WORKERS=",
		"STREAMSQL_DATA_DIR=" + dir, "STREAMSQL_FILES=" + files, "STREAMSQL_PASSWORD=hunter2"}
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	log := serverLog{t, bufio.NewScanner(stderr)}
	log.expect("starting", "data_dir", dir)
	address := log.expect("listening")["on"]
	log.expect("ready: the views have caught up")

	if _, err := pgconn.Connect(testContext(t), fmt.Sprintf("postgres://ann:hunter2@%s?sslmode=disable", address)); err == nil {
		t.Fatal("a user who does not exist has logged in")
	}
	log.expect("a login failed", "user", "ann", "code", "28P01")

	conn := connect(t, sqllogictest.Remote(fmt.Sprintf("postgres://streamsql:hunter2@%s", address)))
	query(t, conn, "CREATE TABLE t (v int, note text); CREATE MATERIALIZED VIEW v AS SELECT 1 / v, note FROM t")
	query(t, conn, "INSERT INTO t VALUES (0, 'hunter2')")
	log.expect("a materialized view is failing", "name", "v", "code", "22012")
	query(t, conn, "DELETE FROM t")
	log.expect("a materialized view has recovered", "name", "v")

	query(t, conn, `CREATE STREAM s (v int) WITH (connector = 'file', path = '*.csv', follow = true);
		CREATE MATERIALIZED VIEW reader AS SELECT * FROM s`)
	must(t, os.WriteFile(filepath.Join(files, "in.csv"), []byte("1\nnone\n"), 0o600))
	log.expect("a source is failing", "name", "s", "reader", "reader", "code", "22P02")
	query(t, conn, "ALTER STREAM s SET (on_error = 'skip')")
	log.expect("a source has recovered", "name", "s")

	var status atomic.Int32
	status.Store(http.StatusServiceUnavailable)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer hook.Close()
	query(t, conn, "CREATE SINK hook WITH (connector = 'webhook', url = '"+hook.URL+"/hunter2?key=hunter2') AS SELECT v FROM t")
	query(t, conn, "INSERT INTO t VALUES (1)")
	log.expect("a sink is failing", "name", "hook")
	status.Store(http.StatusOK)
	log.expect("a sink has recovered", "name", "hook")

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	log.expect("shutting down")
	log.expect("stopped, after a last checkpoint")
	must(t, cmd.Wait())
}

func TestEveryFlagHasADocumentedVariable(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/running.md")
	must(t, err)
	for _, command := range []string{"serve", "run", "demo"} {
		help, err := exec.Command(binary(), command, "--help").Output()
		must(t, err)
		flags := regexp.MustCompile(`(?m)^ +(?:-[^h], )?--([a-z-]+).*`).FindAllStringSubmatch(string(help), -1)
		if len(flags) < 5 {
			t.Errorf("%s has few flags:\n%s", command, help)
		}
		for _, flag := range flags {
			variable := "$STREAMSQL_" + strings.ToUpper(strings.ReplaceAll(flag[1], "-", "_"))
			if !strings.Contains(flag[0], variable) || !strings.Contains(string(page), "--"+flag[1]) {
				t.Errorf("%s is not in the help of %s, or its flag is not in the manual", variable, command)
			}
		}
	}
}
