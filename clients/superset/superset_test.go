//go:build superset

// Package superset checks streamsql with Apache Superset, through its REST API. docs/clients.md says how to run it.
package superset

import (
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/streamsql/streamsql/sqllogictest"
)

var binary = flag.String("binary", "", "the streamsql to start (default: build one)")

// The last bid leaves the window of 10:02 open.
const setUp = `
	CREATE STREAM bids (price int, ts timestamp, WATERMARK FOR ts AS ts);
	CREATE MATERIALIZED VIEW per_minute AS
	SELECT window_start, sum(price) AS total FROM TUMBLE(bids, ts, INTERVAL '1 minute') GROUP BY window_start;
	INSERT INTO bids VALUES (10, '2024-05-15 10:00:10'), (20, '2024-05-15 10:00:20'), (5, '2024-05-15 10:01:10'), (70, '2024-05-15 10:02:10');
	CREATE USER admin SUPERUSER PASSWORD 'first';
	CREATE USER dashboard PASSWORD 'second';
	GRANT SELECT ON per_minute TO dashboard`

// A site is Superset with streamsql added as a database, and a superuser's own connection to that.
type site struct {
	*superset
	database int
	admin    *pgx.Conn
}

type created struct{ ID int }

func newSite(t *testing.T) site {
	if *binary == "" {
		*binary = filepath.Join(t.TempDir(), "streamsql")
		run(t, exec.Command("go", "build", "-o", *binary, "../../cmd/streamsql"))
	}
	server, err := sqllogictest.StartProcess(*binary, t.TempDir())
	must(t, err)
	t.Cleanup(server.Kill)
	admin, err := pgx.Connect(t.Context(), server.URL())
	must(t, err)
	_, err = admin.Exec(t.Context(), setUp)
	must(t, err)

	s := startSuperset(t)
	uri := func(password string) string {
		return fmt.Sprintf("postgresql://dashboard:%s@%s/streamsql", password, admin.PgConn().Conn().RemoteAddr())
	}
	refused(t, s.try("database/test_connection/", object{"sqlalchemy_uri": uri("wrong")}, nil), "password")
	database := object{"database_name": "streamsql", "sqlalchemy_uri": uri("second"), "allow_dml": true} // or Superset itself would refuse writes
	return site{s, call[created](t, s, "database/", database).ID, admin}
}

func TestSuperset(t *testing.T) {
	s := newSite(t)
	t.Run("browse", s.browse)
	dataset := call[created](t, s.superset, "dataset/", object{"database": s.database, "schema": "public", "table_name": "per_minute"}).ID
	t.Run("chart", func(t *testing.T) { s.chart(t, dataset) })
	t.Run("time grains", func(t *testing.T) { s.grains(t, dataset) })
	t.Run("SQL Lab", s.lab)
	t.Run("stop", s.stop)
}

func (s site) browse(t *testing.T) {
	type listed struct{ Value, Type string }
	path := fmt.Sprintf("database/%d/", s.database)
	expect(t, call[struct{ Result []string }](t, s.superset, path+"catalogs/", nil).Result, "[streamsql]")
	expect(t, call[struct{ Result []listed }](t, s.superset, path+"tables/?q=(schema_name:public)", nil).Result, "[{bids table} {per_minute view}]")
}

var total = object{"expressionType": "SIMPLE", "aggregate": "SUM", "column": object{"column_name": "total"}, "label": "total"}

// series is what the front end sends to draw the totals over time.
func series(dataset int, grain string) object {
	axis := object{"columnType": "BASE_AXIS", "expressionType": "SQL", "sqlExpression": "window_start", "label": "window_start", "timeGrain": grain}
	return object{"datasource": object{"id": dataset, "type": "table"}, "queries": []object{{
		"columns": []object{axis}, "metrics": []object{total}, "orderby": [][]any{{total, false}}, "row_limit": 1000,
		"filters": []object{{"col": "window_start", "op": "TEMPORAL_RANGE", "val": "2024-01-01 : 2025-01-01"}},
	}}}
}

// points returns a chart's data, greatest first.
func (s site) points(t *testing.T, path string, body object) (points []string) {
	type point struct {
		Milliseconds float64 `json:"window_start"`
		Total        float64
	}
	for _, p := range call[struct{ Result []struct{ Data []point } }](t, s.superset, path, body).Result[0].Data {
		points = append(points, fmt.Sprintf("%s=%v", time.UnixMilli(int64(p.Milliseconds)).UTC().Format("01-02T15:04"), p.Total))
	}
	return points
}

func (s site) chart(t *testing.T, dataset int) {
	const kind, grain = "echarts_timeseries_line", "PT1M"
	form, err := json.Marshal(object{"viz_type": kind, "x_axis": "window_start", "time_grain_sqla": grain, "metrics": []object{total}, "markerEnabled": true})
	must(t, err)
	query, err := json.Marshal(series(dataset, grain))
	must(t, err)
	chart := call[created](t, s.superset, "chart/", object{"slice_name": "Bids per minute", "viz_type": kind,
		"datasource_id": dataset, "datasource_type": "table", "params": string(form), "query_context": string(query)}).ID
	data, page := fmt.Sprintf("chart/%d/data/", chart), fmt.Sprintf("/explore/?slice_id=%d", chart)

	expect(t, s.points(t, data, nil), "[05-15T10:00=30 05-15T10:01=5]")
	s.photograph(t, page, "before")
	_, err = s.admin.Exec(t.Context(), "INSERT INTO bids VALUES (1, '2024-05-15 10:03:00')")
	must(t, err)
	expect(t, s.points(t, data, nil), "[05-15T10:02=70 05-15T10:00=30 05-15T10:01=5]")
	s.photograph(t, page, "after")
}

func (s site) grains(t *testing.T, dataset int) {
	for grain, want := range map[string]string{
		"PT1S": "[05-15T10:02=70 05-15T10:00=30 05-15T10:01=5]", "PT1H": "[05-15T10:00=105]", "P1D": "[05-15T00:00=105]",
		"P1W": "[05-13T00:00=105]", "P1M": "[05-01T00:00=105]", "P3M": "[04-01T00:00=105]", "P1Y": "[01-01T00:00=105]",
	} {
		expect(t, s.points(t, "chart/data", series(dataset, grain)), want)
	}
}

func (s site) execute(id, sql string) ([]object, error) {
	var answer struct{ Data []object }
	err := s.try("sqllab/execute/", object{"database_id": s.database, "schema": "public", "client_id": id, "sql": sql, "queryLimit": 100}, &answer)
	return answer.Data, err
}

func (s site) lab(t *testing.T) {
	rows, err := s.execute("query", "SELECT window_end, max(total) FROM TUMBLE(per_minute, window_start, INTERVAL '1 hour') GROUP BY 1")
	must(t, err)
	expect(t, rows, "[map[max:70 window_end:2024-05-15T11:00:00]]")

	table := call[struct {
		Columns    []struct{ Name, Type string }
		SelectStar string
	}](t, s.superset, fmt.Sprintf("database/%d/table_metadata/?name=per_minute&schema=public", s.database), nil)
	expect(t, table.Columns, "[{window_start TIMESTAMP} {total BIGINT}]")
	rows, err = s.execute("preview", table.SelectStar)
	must(t, err)
	expect(t, len(rows), "3")

	_, err = s.execute("endless", "SELECT * FROM per_minute EMIT CHANGES")
	refused(t, err, "EMIT goes after ORDER BY and LIMIT") // Superset adds its LIMIT last
	_, err = s.execute("read", "SELECT * FROM bids")
	refused(t, err, "permission denied")
	_, err = s.execute("write", "INSERT INTO bids VALUES (1, '2024-05-15 10:04:00')")
	refused(t, err, "permission denied")
}

func (s site) stop(t *testing.T) {
	ended := make(chan error, 1)
	go func() {
		_, err := s.execute("slow", "SELECT pg_sleep(3600)")
		ended <- err
	}()
	for !s.isSleeping(t) {
		select {
		case err := <-ended:
			t.Fatalf("the query ended by itself, with %v", err)
		case <-time.After(100 * time.Millisecond):
		}
	}
	call[object](t, s.superset, "query/stop", object{"client_id": "slow"})
	if err := <-ended; err != nil { // Superset reports it as stopped, or else passes on the loss of its connection
		refused(t, err, "connection")
	}
	expect(t, s.isSleeping(t), "false")
}

func (s site) isSleeping(t *testing.T) (is bool) {
	const query = "SELECT count(*) > 0 FROM pg_stat_activity WHERE usename = 'dashboard' AND state = 'active' AND query ~ 'pg_sleep'"
	must(t, s.admin.QueryRow(t.Context(), query).Scan(&is))
	return is
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func refused(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want an error with %q", err, reason)
	}
}
