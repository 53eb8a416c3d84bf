package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/sqllogictest"
)

const clients, rounds = 8, 25

// outcome returns the last statement's rows or, if it has none, its tag; or an error's SQLSTATE and detail.
func outcome(t *testing.T, conn *pgconn.PgConn, sql string) string {
	results, err := conn.Exec(testContext(t), sql).ReadAll()
	if err != nil {
		return describeFailure(err)
	}
	return describeResult(results[len(results)-1])
}

func describeResult(result *pgconn.Result) string {
	if len(result.Rows) == 0 {
		return result.CommandTag.String()
	}
	return strings.Trim(fmt.Sprintf("%s", result.Rows), "[]")
}

func describeFailure(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.TrimSpace(failure.Code + " " + failure.Detail)
	}
	return err.Error()
}

func expectOutcome(t *testing.T, conn *pgconn.PgConn, sql, want string) {
	t.Helper()
	if got := outcome(t, conn, sql); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// race has every client take each round's step, and counts what the steps return.
func race(t *testing.T, server sqllogictest.Server, step func(conn *pgconn.PgConn, client, round int) string) map[string]int {
	var running sync.WaitGroup
	var mu sync.Mutex
	counts := map[string]int{}
	for client := range clients {
		conn := connect(t, server)
		running.Go(func() {
			for round := range rounds {
				got := step(conn, client, round)
				mu.Lock()
				counts[got]++
				mu.Unlock()
			}
		})
	}
	running.Wait()
	return counts
}

func TestRacingStatementsLoseNothing(t *testing.T) {
	server := startServer(t, t.TempDir())
	conn := connect(t, server)
	query(t, conn, `
		CREATE TABLE keyed (id int PRIMARY KEY, n int); INSERT INTO keyed VALUES (1, 0), (2, 0);
		CREATE TABLE keyless (n int); INSERT INTO keyless VALUES (0), (0);
		CREATE TABLE upserted (id serial PRIMARY KEY, k int UNIQUE, n int);
		CREATE TABLE inserted (k int PRIMARY KEY); CREATE TABLE skipped (k int PRIMARY KEY)`)
	for _, c := range []struct{ statement, outcomes, total, want string }{
		{"UPDATE keyed SET n = n + 1 WHERE id = 1", "UPDATE 1:200", "max(n) FROM keyed", "200"},
		{"UPDATE keyed SET n = n + 1 WHERE id >= 1 + ROUND % 2", "UPDATE 1:96 UPDATE 2:104", "sum(n) FROM keyed", "504"},
		{"UPDATE keyless SET n = n + 1", "UPDATE 2:200", "sum(n) FROM keyless", "400"},
		{
			"INSERT INTO upserted (k, n) VALUES (ROUND, 1) ON CONFLICT (k) DO UPDATE SET n = upserted.n + 1",
			"INSERT 0 1:200", "count(*), min(n), max(n) FROM upserted", "25 8 8",
		},
		{"INSERT INTO inserted VALUES (ROUND)", "23505:175 INSERT 0 1:25", "count(*) FROM inserted", "25"},
		{"INSERT INTO skipped VALUES (ROUND) ON CONFLICT DO NOTHING", "INSERT 0 0:175 INSERT 0 1:25", "count(*) FROM skipped", "25"},
		{"DELETE FROM skipped WHERE k = ROUND", "DELETE 0:175 DELETE 1:25", "count(*) FROM skipped", "0"},
	} {
		counts := race(t, server, func(conn *pgconn.PgConn, client, round int) (got string) {
			sql := strings.ReplaceAll(c.statement, "ROUND", fmt.Sprint(round))
			if client%2 == 0 {
				got = outcome(t, conn, sql)
			} else if result := conn.ExecParams(testContext(t), sql, nil, nil, nil, nil).Read(); result.Err != nil {
				got = describeFailure(result.Err)
			} else {
				got = describeResult(result)
			}
			got, _, _ = strings.Cut(got, " Key")
			return got
		})
		if got := fmt.Sprint(counts); got != "map["+c.outcomes+"]" {
			t.Errorf("%s: got %s, want %s", c.statement, got, c.outcomes)
		}
		expectOutcome(t, conn, "SELECT "+c.total, c.want)
	}
}

func TestTransfersKeepTheirSum(t *testing.T) {
	server := startServer(t, t.TempDir())
	query(t, connect(t, server), `
		CREATE TABLE accounts (id int PRIMARY KEY, balance int);
		INSERT INTO accounts SELECT generate_series(0, 4), 100;
		CREATE MATERIALIZED VIEW total AS SELECT count(*), sum(balance) FROM accounts`)
	counts := race(t, server, func(conn *pgconn.PgConn, client, round int) string {
		random := rand.New(rand.NewPCG(uint64(client), uint64(round)))
		from, amount := random.IntN(5), random.IntN(50)
		to := (from + 1 + random.IntN(4)) % 5
		two := fmt.Sprintf("UPDATE accounts SET balance = balance - %d WHERE id = %d; UPDATE accounts SET balance = balance + %[1]d WHERE id = %[3]d", amount, from, to)
		one := fmt.Sprintf("UPDATE accounts SET balance = balance + %d * CASE id WHEN %d THEN -1 ELSE 1 END WHERE id IN (%[2]d, %d)", amount, from, to)
		switch client % 3 {
		case 0: // never fails, whatever the others do
			expectOutcome(t, conn, one, "UPDATE 2")
		case 1: // takes its rows in any order, so two may wait for each other
			for outcome(t, conn, two) == "40001" {
				continue
			}
		default:
			for outcome(t, conn, "BEGIN; "+two+"; COMMIT") == "40001" {
				outcome(t, conn, "ROLLBACK")
			}
		}
		return outcome(t, conn, "SELECT * FROM total, (SELECT sum(balance) FROM accounts)")
	})
	if counts["5 500 500"] != clients*rounds {
		t.Errorf("the sums were %v", counts)
	}
}

// Each step is "session: statement => outcome". Sessions a and b take turns.
const interleaved = `
a: CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n < 100), at timestamptz UNIQUE, note text) => CREATE TABLE
a: CREATE MATERIALIZED VIEW v AS SELECT sum(n) FROM t => CREATE MATERIALIZED VIEW
a: INSERT INTO t VALUES (1, 0, '2024-01-01 00:00+00'), (2, 0, NULL) => INSERT 0 2
a: BEGIN; UPDATE t SET n = 1 WHERE id = 1 => UPDATE 1
b: BEGIN; UPDATE t SET n = 2 WHERE id = 2; COMMIT => COMMIT
a: SELECT sum(n) FROM t => 3
a: COMMIT => COMMIT
a: BEGIN; UPDATE t SET n = 10 WHERE id = 1 => UPDATE 1
b: UPDATE t SET n = 5 WHERE id = 1 => UPDATE 1
a: COMMIT => 40001
a: BEGIN; UPDATE t SET n = 10 WHERE id = 1 => UPDATE 1
b: UPDATE t SET n = 6 WHERE id = 1 => UPDATE 1
a: SELECT * FROM t => 40001
a: COMMIT => ROLLBACK
a: BEGIN; INSERT INTO t VALUES (3) ON CONFLICT DO NOTHING => INSERT 0 1
b: INSERT INTO t VALUES (3, 0) => INSERT 0 1
a: COMMIT => 40001
a: BEGIN ISOLATION LEVEL REPEATABLE READ => BEGIN
b: UPDATE t SET n = 7 WHERE id = 1 => UPDATE 1
a: SELECT n FROM t WHERE id = 1 => 7
b: UPDATE t SET n = 8 WHERE id = 1; DELETE FROM t WHERE id = 2 => DELETE 1
b: SELECT * FROM v => 8
a: SELECT *, (SELECT count(*) FROM t), (SELECT n FROM t WHERE id = 1) FROM v => 9 3 7
a: UPDATE t SET n = 1 WHERE id = 3 => UPDATE 1
a: UPDATE t SET n = n + 1 WHERE id = 1 => 40001
a: ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 => 1
b: INSERT INTO t VALUES (9) => INSERT 0 1
a: INSERT INTO t VALUES (9) ON CONFLICT DO NOTHING => 40001
a: ROLLBACK; SET TIME ZONE 'Asia/Tokyo' => SET
a: UPDATE t SET at = '2024-01-01 09:00' WHERE id = 3 => 23505 Key (at)=(2024-01-01 09:00:00+09) already exists.
a: BEGIN; INSERT INTO t VALUES (4, 0, '2025-01-01') => INSERT 0 1
b: INSERT INTO t VALUES (5, 0, '2024-12-31 15:00') => INSERT 0 1
a: COMMIT => 23505 Key (at)=(2025-01-01 00:00:00+09) already exists.
a: UPDATE t SET n = 100 WHERE id = 1 => 23514 Failing row contains (1, 100, 2024-01-01 09:00:00+09, null).
a: INSERT INTO t (note) VALUES (repeat('€', 30)) => 23502 Failing row contains (null, null, null, €€€€€€€€€€€€€€€€€€€€€...).
b: TRUNCATE t => TRUNCATE TABLE`

func TestInterleavedTransactions(t *testing.T) {
	server := startServer(t, t.TempDir())
	sessions := map[string]*pgconn.PgConn{"a": connect(t, server), "b": connect(t, server)}
	for step := range strings.Lines(strings.TrimSpace(interleaved)) {
		name, step, _ := strings.Cut(strings.TrimSpace(step), ": ")
		sql, want, _ := strings.Cut(step, " => ")
		expectOutcome(t, sessions[name], sql, want)
	}
}

func TestFilesAndCopyLeaveOutGeneratedColumns(t *testing.T) {
	files := t.TempDir()
	must(t, os.WriteFile(filepath.Join(files, "in.csv"), []byte("1,5\n2,6\n12,7\n"), 0o600))
	conn := connect(t, startServer(t, t.TempDir(), "--files", files))
	const columns = "(ts timestamptz GENERATED ALWAYS AS (to_timestamp(second)), second int, v int, WATERMARK FOR ts AS ts)"
	query(t, conn, "CREATE STREAM copied "+columns+"; CREATE STREAM read "+columns+" WITH (connector = 'file', path = 'in.csv', format = 'csv')")
	_, err := conn.CopyFrom(testContext(t), strings.NewReader("1\t5\n2\t6\n12\t7\n"), "COPY copied FROM STDIN")
	must(t, err)
	for _, stream := range []string{"copied", "read"} {
		query(t, conn, fmt.Sprintf("CREATE MATERIALIZED VIEW %s_sums AS SELECT sum(v) FROM TUMBLE(%[1]s, ts, INTERVAL '10 seconds') GROUP BY window_start", stream))
		query(t, conn, "FLUSH")
	}
	expectOutcome(t, conn, "SELECT * FROM copied_sums", "11")
	expectOutcome(t, conn, "SELECT count(*), max(sum), min(sum), (SELECT count(*) FROM read) FROM read_sums", "2 11 7 3")
}
