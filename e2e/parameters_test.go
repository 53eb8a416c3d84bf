package e2e

import "testing"

// Each statement is described before it runs, as drivers do, and so must work out its parameter's type.
func TestParametersInClauses(t *testing.T) {
	conn := connect(t, startServer(t, t.TempDir()))
	query(t, conn, `CREATE STREAM s (n int, ts timestamp, WATERMARK FOR ts AS ts);
		INSERT INTO s VALUES (1, '2024-01-01 00:00:01'), (2, '2024-01-01 00:00:02'), (4, '2024-01-01 00:00:30')`)
	const sums = "SELECT sum(n) FROM TUMBLE(s, ts, INTERVAL '10 s') GROUP BY window_start"
	for _, c := range []struct{ sql, arg, want string }{
		{"SELECT sum(n) FROM TUMBLE(s, ts, $1) GROUP BY window_start", "1 hour", "7"},
		{sums + " LIMIT $1 EMIT ON WINDOW CLOSE", "1", "3"},
		{sums + " LIMIT 1 EMIT ON WINDOW CLOSE ALLOWED LATENESS $1", "1 hour", "3"},
		{"SELECT sum(n) FROM s LIMIT 1 EMIT EVERY $1", "1 hour", "7"},
		{"SELECT sum(n) FROM s LIMIT 1 EMIT EVERY $1 * INTERVAL '1 hour'", "2", "7"},
		{"SELECT sum(n) FROM s LIMIT 1 EMIT EVERY CAST($1 AS interval)", "1 hour", "7"},
		{"CREATE TABLE large AS SELECT n FROM s WHERE n > $1", "1", "SELECT 2"},
	} {
		statement, err := conn.Prepare(testContext(t), "", c.sql, nil)
		must(t, err)
		result := conn.ExecPrepared(testContext(t), statement.Name, [][]byte{[]byte(c.arg)}, nil, nil).Read()
		got := result.CommandTag.String()
		if len(result.Rows) == 1 {
			got = string(result.Rows[0][len(result.Rows[0])-1])
		}
		if result.Err != nil || got != c.want {
			t.Errorf("%s: got %q and %v, want %q", c.sql, got, result.Err, c.want)
		}
	}
}
