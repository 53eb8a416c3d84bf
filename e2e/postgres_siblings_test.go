//go:build long

package e2e

import (
	"fmt"
	"testing"
)

// Each transaction upstream takes money from one table and gives it to another, so a total other than zero is half of one.
func TestPostgresTransactionsSpanTables(t *testing.T) {
	const account = " (id int PRIMARY KEY, balance int)"
	p, ours := newPair(t, logicalWAL), startServer(t, t.TempDir())
	p.conn = connect(t, ours)
	for _, name := range []string{"payers", "payees", "late", "idle", "broken"} {
		p.there.run("CREATE TABLE " + name + account + "; INSERT INTO " + name + " SELECT generate_series(0, 99), 0")
	}
	follow := func(name string) { p.run("CREATE TABLE " + name + account + p.from(name)) }
	transfer := func(times int) {
		for n := range times {
			p.there.run(fmt.Sprintf(`UPDATE payers SET balance = balance - 1 WHERE id <= %d; UPDATE late SET balance = balance + 1 WHERE id = 0;
				UPDATE payees SET balance = balance + %[1]d + 1 WHERE id = 0`, n%100))
			if n%3 == 0 {
				p.there.run("UPDATE broken SET balance = 1 WHERE id = 0")
			}
		}
	}
	watch := func(when, sum string) {
		for range 60 {
			transfer(2)
			p.expect("SELECT "+sum+" /* "+when+" */", "0")
		}
	}
	const total = "(SELECT sum(balance) FROM payers) + (SELECT sum(balance) FROM payees)"
	follow("payers")
	follow("payees")
	follow("idle")
	follow("broken")
	p.run("CREATE MATERIALIZED VIEW overall AS SELECT " + total + " AS total")
	watch("at first", total)

	ours.Kill()
	transfer(600)
	must(t, ours.Restart())
	p.conn = connect(t, ours)
	watch("after a kill", "total FROM overall")

	follow("late")
	p.there.run("ALTER TABLE payees ALTER balance TYPE bigint")
	watch("during a new snapshot", total)

	p.there.run("ALTER TABLE broken ALTER balance TYPE bigint; UPDATE broken SET balance = 1e12 WHERE id = 1")
	p.run("DROP TABLE idle")
	watch("while a table fails", total)
	p.await("TABLE payees ORDER BY id", p.there.run("TABLE payees ORDER BY id"))

	p.there.run("UPDATE broken SET balance = 0")
	p.server.Stop()
	p.restartPostgres(logicalWAL, "fsync=off")
	watch("after an outage", total)
	for _, name := range []string{"payers", "payees", "late", "broken"} {
		p.agree("TABLE " + name + " ORDER BY id")
	}
}
