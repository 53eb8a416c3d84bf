//go:build long

package e2e

import (
	"fmt"
	"testing"
)

func TestPostgresSurvivesKills(t *testing.T) {
	const accounts, rowsPerStep = 50, 20
	p := newPair(t, logicalWAL)
	p.there.run(fmt.Sprintf(`CREATE TABLE accounts (id int PRIMARY KEY, balance int); INSERT INTO accounts SELECT generate_series(0, %d), 0;
		CREATE TABLE events (n int PRIMARY KEY); CREATE TABLE copied (LIKE accounts INCLUDING ALL);
		CREATE TABLE appended (n bigint); CREATE TABLE totals (total bigint)`, accounts-1))
	// A trigger notes any commit of the sink's in which money was on its way, as half of a transaction would leave it.
	p.there.run(`CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO totals SELECT sum(balance) FROM copied; RETURN NULL; END';
		CREATE TRIGGER audit AFTER INSERT ON copied EXECUTE FUNCTION audit()`)
	restarts := 0
	u, steps := trial{
		setup: "CREATE TABLE accounts (id int PRIMARY KEY, balance int)" + p.from("accounts") +
			"; CREATE TABLE events (n int PRIMARY KEY)" + p.from("events") +
			"; CREATE SINK upserting" + p.into("copied", "key = 'id'") + "AS TABLE accounts" +
			"; CREATE STREAM ticks (n bigint) WITH (connector = 'counter', rate = 1000, retention = '1 day')" +
			"; CREATE SINK appending" + p.into("appended") + "AS TABLE ticks",
		step: func(step int) {
			p.there.run(fmt.Sprintf(`UPDATE accounts SET balance = balance - %[1]d WHERE id = %[1]d %% %[2]d;
				INSERT INTO events SELECT %[1]d * %[3]d + generate_series(1, %[3]d);
				UPDATE accounts SET balance = balance + %[1]d WHERE id = (%[1]d * 7 + 1) %% %[2]d`, step, accounts, rowsPerStep))
		},
		interrupt: func(meanwhile func()) {
			if restarts++; restarts%2 == 0 {
				p.server.Stop()
			} else {
				p.server.Kill()
			}
			meanwhile()
			p.restartPostgres(logicalWAL, "fsync=off")
		},
		shown: "TABLE events",
	}.survive(t)

	p.user = u
	p.expect("SELECT count(*), max(n) FROM events", fmt.Sprint(steps*rowsPerStep, steps*rowsPerStep))
	p.agree("TABLE accounts ORDER BY id")
	p.there.expect("TABLE copied ORDER BY id", p.run("TABLE accounts ORDER BY id"))
	p.there.expect("SELECT DISTINCT total FROM totals WHERE total IS NOT NULL", "0")
	ticks := p.run("SELECT max(n) FROM ticks")
	p.run("FLUSH")
	p.there.expect("SELECT count(*) = count(DISTINCT n), count(*) = max(n) - min(n) + 1, min(n) <= 1, max(n) >= "+ticks+" FROM appended", "t t t t")
}

func TestPostgresSnapshotSurvivesKills(t *testing.T) {
	p, ours := newPair(t, logicalWAL), startServer(t, t.TempDir())
	p.there.run("CREATE TABLE t" + keyed + "; INSERT INTO t SELECT n, repeat('x', 200) FROM generate_series(1, 200000) AS n")
	connect(t, ours).Exec(testContext(t), "CREATE TABLE t"+keyed+p.from("t")) // it is never answered
	const reading = " FROM pg_stat_activity WHERE backend_type = 'walsender' AND state = 'active' AND query LIKE 'SELECT \"id\"%'"
	for kill := range 3 {
		p.there.await("SELECT count(*)"+reading, "1")
		ours.Kill()
		p.there.await("SELECT count(*)"+reading, "0")
		p.there.run(fmt.Sprintf("DELETE FROM t WHERE id = %d + 1; INSERT INTO t VALUES (-%[1]d, 'new')", kill))
		must(t, ours.Restart())
	}
	for n := range 200 { // these fall before, in and after the last snapshot
		p.there.run(fmt.Sprintf("UPDATE t SET id = id + 1000000 WHERE id = %d", 10+n))
	}
	p.conn = connect(t, ours)
	p.agree("SELECT count(*), sum(id), sum(length(v)) FROM t")
	p.there.expect(leftovers, "1 1")
}
