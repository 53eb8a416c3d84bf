package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// await asks until a query gives one value.
func await(t *testing.T, conn *pgconn.PgConn, sql, want string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !slices.Equal(query(t, conn, sql), []string{want}); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never gave %s", sql, want)
		}
	}
}

func requireError(t *testing.T, conn *pgconn.PgConn, sql, code string) {
	t.Helper()
	if err := conn.Exec(testContext(t), sql).Close(); !strings.Contains(fmt.Sprint(err), "SQLSTATE "+code) {
		t.Errorf("%s: got %v, want %s", sql, err, code)
	}
}

func TestTemporaryObjectsArePrivateAndEndWithTheirSession(t *testing.T) {
	t.Parallel()
	const (
		create = "CREATE TEMP TABLE own (n int PRIMARY KEY); CREATE TEMP MATERIALIZED VIEW own_sum AS SELECT sum(n) FROM own; INSERT INTO own VALUES (1)"
		count  = "SELECT count(*) FROM pg_class WHERE relname LIKE 'own%' AND relpersistence = 't'"
	)
	server := startServer(t, t.TempDir())
	owner, other := connect(t, server), connect(t, server)
	query(t, owner, create)
	await(t, owner, "TABLE own_sum", "1")
	await(t, other, count, "3")
	schema := fmt.Sprint("pg_temp_", owner.PID())
	requireError(t, other, "TABLE "+schema+".own", "42P01")
	requireError(t, other, "SET search_path = "+schema+"; TABLE own", "42P01")
	requireError(t, other, "CREATE TABLE "+schema+".t ()", "42P16")
	requireError(t, owner, "CREATE FUNCTION leak() RETURNS int RETURN (SELECT n FROM own)", "0A000")
	must(t, owner.Close(testContext(t)))
	await(t, other, count, "0")

	query(t, other, create)
	must(t, server.Restart())
	await(t, connect(t, server), "SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'pg_temp%'", "0")
}

func TestOneSessionSeesAndInterruptsAnother(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	busy, admin := connect(t, server), connect(t, server)
	shown := fmt.Sprint("SELECT state || ': ' || query FROM pg_stat_activity WHERE pid = ", busy.PID())
	query(t, busy, "CREATE STREAM s (n int)")
	following := busy.Exec(testContext(t), "TABLE s EMIT CHANGES")
	await(t, admin, shown, "active: TABLE s EMIT CHANGES")
	query(t, admin, fmt.Sprintf("SELECT pg_cancel_backend(%d)", busy.PID()))
	if err := following.Close(); !strings.Contains(fmt.Sprint(err), "57014") {
		t.Fatal(err)
	}

	requireError(t, admin, fmt.Sprintf("CREATE ROLE viewer; SET ROLE viewer; SELECT pg_terminate_backend(%d)", busy.PID()), "42501")

	// Whichever asks last meets the deadlock. The other gets its lock when that transaction fails.
	query(t, busy, "BEGIN; SELECT pg_advisory_xact_lock(1)")
	query(t, admin, "BEGIN; SELECT pg_advisory_xact_lock(2)")
	first := busy.Exec(testContext(t), "SELECT pg_advisory_xact_lock(2)")
	second := admin.Exec(testContext(t), "SELECT pg_advisory_xact_lock(1)")
	if errs := fmt.Sprint(first.Close(), second.Close()); strings.Count(errs, "40P01") != 1 || !strings.Contains(errs, "<nil>") {
		t.Fatal(errs)
	}
}
