//go:build long

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/bench/postgres"
)

// A pair is a user of ours, and one of a PostgreSQL.
type pair struct {
	user
	there  user
	server *postgres.Server
}

func newPair(t *testing.T, settings ...string) *pair {
	server := startPostgres(t, append(settings, "fsync=off")...)
	return &pair{newUser(t), user{t, connect(t, server)}, server}
}

// test runs a subtest with a new server of ours, and then empties the other.
func (p *pair) test(name string, body func(p *pair)) {
	p.Run(name, func(t *testing.T) {
		body(&pair{newUser(t), user{t, p.there.conn}, p.server})
	})
	p.there.await("SELECT count(*) FROM pg_replication_slots WHERE active", "0")
	p.there.run("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots")
	p.there.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
}

func withPostgres(connector, url, table string, more ...string) string {
	return fmt.Sprintf(" WITH (%s) ", strings.Join(append(more, "connector = '"+connector+"'", "url = '"+url+"'", "table = $$"+table+"$$"), ", "))
}

func (p *pair) from(table string) string { return withPostgres("postgres-cdc", p.server.URL(), table) }

func (p *pair) into(table string, more ...string) string {
	return withPostgres("postgres", p.server.URL(), table, more...)
}

// agree flushes, and wants one answer from both servers.
func (p *pair) agree(sql string) {
	p.Helper()
	p.run("FLUSH")
	p.expect(sql, p.there.run(sql))
}

// follow makes each change there in turn.
func (p *pair) follow(sql string, changes ...string) {
	p.Helper()
	p.agree(sql)
	for _, change := range changes {
		p.there.run(change)
		p.agree(sql + " /* after " + change + " */")
	}
}

func (p *pair) restartPostgres(settings ...string) {
	must(p, p.server.Restart(p.Context(), settings...))
	p.there.conn = connect(p, p.server)
}

const (
	keyed     = " (id int PRIMARY KEY, v text)"
	leftovers = "SELECT (SELECT count(*) FROM pg_replication_slots), count(*) FROM pg_publication"

	manyTypes = ` (id int PRIMARY KEY, "a ""b"" %s;" text, n numeric, f float8, r real, b bytea, d date, ts timestamp, tz timestamptz,
		i interval, u uuid, j jsonb, a text[], c char(3), ok bool)`
	manyValues = ` VALUES (%d, E'it''s\t\\N\n\\.\né', 1e30 + 0.10, 0.1::float8 + 0.2::float8, 'NaN', '\x00ff5c', '0044-03-15 BC', 'infinity', '2024-03-04 05:06:07.8+09',
		'-1 year 2 days -3 seconds', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, "\\"]}', '{"x,y",NULL,""}', 'a', true),
		(-%[1]d, '', NULL, '-Infinity', NULL, '', '2024-03-04', NULL, NULL, '-1 day -1 hour', NULL, 'null', '{}', NULL, NULL)`
	oddSettings = `ALTER ROLE postgres SET DateStyle = 'SQL, DMY'; ALTER ROLE postgres SET IntervalStyle = sql_standard;
		ALTER ROLE postgres SET extra_float_digits = -3; ALTER ROLE postgres SET client_encoding = LATIN1`
)

func TestPostgresCapture(t *testing.T) {
	p := newPair(t, logicalWAL)
	p.test("values and names", func(p *pair) {
		const name = `"Odd; ""name"`
		p.there.run(oddSettings + "; CREATE TABLE " + name + manyTypes + "; INSERT INTO " + name + fmt.Sprintf(manyValues, 1))
		defer p.there.run("ALTER ROLE postgres RESET ALL")
		p.run("CREATE TABLE " + name + manyTypes + p.from(name))
		p.follow("SELECT * FROM "+name+" ORDER BY id", "INSERT INTO "+name+fmt.Sprintf(manyValues, 2))
	})
	for _, identity := range []string{"DEFAULT", "FULL", "USING INDEX t_id"} {
		p.test("identity "+identity, func(p *pair) {
			p.there.run(`CREATE TABLE t (other point, big text, id text PRIMARY KEY, n int); CREATE UNIQUE INDEX t_id ON t (id) INCLUDE (n);
				ALTER TABLE t ALTER big SET STORAGE EXTERNAL, ALTER id SET STORAGE EXTERNAL, REPLICA IDENTITY ` + identity + `;
				INSERT INTO t SELECT NULL, repeat(n::text, 9000), n, n FROM generate_series(1, 3) AS n`)
			p.run("CREATE TABLE t (id text PRIMARY KEY, n bigint, big text)" + p.from("t"))
			p.follow("SELECT md5(id), n, md5(big) FROM t ORDER BY n, 1",
				"UPDATE t SET n = n + 10", "UPDATE t SET id = id || 'x' WHERE n > 11", "DELETE FROM t WHERE id = '2x'",
				"INSERT INTO t VALUES (NULL, repeat('b', 9000), repeat('k', 2500), 0); UPDATE t SET n = 1 WHERE n = 0", "UPDATE t SET n = n + 1",
				"UPDATE t SET id = 'y' WHERE id = '1'; UPDATE t SET id = '1' WHERE id = '3x'; UPDATE t SET big = NULL WHERE id = 'y'",
				"INSERT INTO t (id) VALUES ('gone'); TRUNCATE t; INSERT INTO t (id) VALUES ('new')", "BEGIN; DELETE FROM t; ROLLBACK", "TRUNCATE t")
			p.expect("SELECT status, last_error IS NULL FROM streamsql.sources", "running t")
		})
	}
	p.test("a large transaction is whole", func(p *pair) {
		p.there.run("CREATE TABLE t" + keyed + "; INSERT INTO t SELECT generate_series(1, 30000), 'old'")
		p.run("CREATE TABLE t" + keyed + p.from("t"))
		p.there.run("UPDATE t SET v = 'new', id = -id; INSERT INTO t SELECT generate_series(1, 20000), 'new'")
		const counts = "SELECT v, count(*) FROM t GROUP BY v"
		for ctx, seen := testContext(p), ""; seen != "new 50000"; must(p, ctx.Err()) {
			if seen = p.run(counts); seen != "old 30000" && seen != "new 50000" {
				p.Fatalf("a part of it was shown: %s", seen)
			}
		}
	})
	p.test("columns change", func(p *pair) {
		p.there.run("CREATE TABLE t (x int, id int PRIMARY KEY, v text, g int GENERATED ALWAYS AS (id * 2) STORED); INSERT INTO t VALUES (0, 1, 'a')")
		p.run("CREATE TABLE t (id int PRIMARY KEY, v text, g int)" + p.from("public.t"))
		const all = "SELECT id, v, g FROM t ORDER BY id"
		p.follow(all, "ALTER TABLE t ADD y int DEFAULT 1; INSERT INTO t VALUES (0, 2, 'b')", "ALTER TABLE t DROP x; INSERT INTO t VALUES (3, 'c')")
		p.expect("SELECT status, last_error IS NULL FROM streamsql.sources", "running t")
		p.follow(all, "ALTER TABLE t ALTER v TYPE text USING upper(v)")
		p.there.run("ALTER TABLE t DROP v; INSERT INTO t VALUES (4)")
		p.fails("FLUSH", `42703 column "v" of public.t does not exist`)
		p.there.run("ALTER TABLE t ADD v text DEFAULT 'again'")
		p.follow(all, "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, v text, g text); INSERT INTO t VALUES (9, 'z')", "UPDATE t SET g = '5'")
		p.there.run("UPDATE t SET g = 'five'")
		p.fails("FLUSH", `22P02 invalid input syntax for type integer: "five" column "g"`)
		p.fails("INSERT INTO t VALUES (1)", "whose rows come from a connector")
	})
	p.test("partitions", func(p *pair) {
		p.there.run("CREATE TABLE t" + keyed + ` PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
			CREATE TABLE high (v text, id int NOT NULL); ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20); INSERT INTO t VALUES (1, 'a'), (11, 'b')`)
		p.run("CREATE TABLE t" + keyed + p.from("t"))
		p.follow("SELECT * FROM t ORDER BY id", "INSERT INTO high VALUES ('c', 12)", "UPDATE t SET id = 13 WHERE id = 1", "DELETE FROM t WHERE id = 11",
			"CREATE TABLE top"+keyed+"; INSERT INTO top VALUES (21, 'd'); ALTER TABLE t ATTACH PARTITION top DEFAULT", "TRUNCATE high", "DROP TABLE top",
			"CREATE TABLE brief PARTITION OF t DEFAULT; INSERT INTO t VALUES (30); DROP TABLE brief",
			"ALTER TABLE t DETACH PARTITION high; INSERT INTO high VALUES ('e', 14); ALTER TABLE t ATTACH PARTITION high DEFAULT")
	})
	p.test("an idle table holds no log, and a lost slot stops it", func(p *pair) {
		p.there.run("CREATE TABLE t" + keyed + "; INSERT INTO t VALUES (1)")
		p.run("CREATE TABLE t" + keyed + p.from("t"))
		end := p.there.run("CREATE TABLE busy AS SELECT generate_series(1, 1000); SELECT pg_current_wal_insert_lsn()")
		p.there.await("SELECT confirmed_flush_lsn > '"+end+"' FROM pg_replication_slots", "t")
		// Given a timeout, pg_terminate_backend would sleep for 100 ms, by when we have the slot again.
		p.there.await(`DO $$ BEGIN PERFORM pg_terminate_backend(active_pid), pg_drop_replication_slot(slot_name) FROM pg_replication_slots;
			EXCEPTION WHEN object_in_use THEN END $$; SELECT count(*) FROM pg_replication_slots`, "0")
		p.fails("FLUSH", "55000 replication slot")
		p.expect("SELECT status, id FROM streamsql.sources, t", "stopped 1")
	})
	p.test("an altered publication loses nothing", func(p *pair) {
		p.there.run("CREATE TABLE t" + keyed + "; CREATE TABLE other" + keyed)
		p.run("CREATE TABLE t" + keyed + p.from("t"))
		alter := "ALTER PUBLICATION " + p.there.run("SELECT slot_name FROM pg_replication_slots")
		p.follow("SELECT * FROM t ORDER BY id",
			alter+" SET (publish = 'update'); INSERT INTO t VALUES (1); "+alter+" SET (publish = 'insert, update, delete, truncate')",
			alter+" SET TABLE t WHERE (id > 5); INSERT INTO t VALUES (2)",
			alter+" ADD TABLE other; TRUNCATE other; INSERT INTO other VALUES (3)",
			"INSERT INTO t VALUES (4)")
	})
	p.test("a lost publication stops it", func(p *pair) {
		p.there.run("CREATE TABLE t" + keyed)
		p.run("CREATE TABLE t" + keyed + p.from("t"))
		p.there.run("DROP PUBLICATION " + p.there.run("SELECT slot_name FROM pg_replication_slots") + "; INSERT INTO t VALUES (1)")
		p.fails("FLUSH", "55000 replication slot")
	})
}

func TestPostgresRefusals(t *testing.T) {
	p := newPair(t)
	p.there.run("CREATE TABLE t" + keyed + `; CREATE TABLE nothing (LIKE t INCLUDING ALL); ALTER TABLE nothing REPLICA IDENTITY NOTHING;
		CREATE TABLE heap (LIKE t); ALTER TABLE heap REPLICA IDENTITY FULL; CREATE TABLE other (id int UNIQUE, v text PRIMARY KEY);
		CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE, v text); CREATE UNLOGGED TABLE unlogged (LIKE t INCLUDING ALL);
		CREATE VIEW seen AS TABLE t; CREATE TABLE narrow (id int PRIMARY KEY); CREATE ROLE reader LOGIN; CREATE ROLE keeper; ALTER TABLE t OWNER TO keeper`)
	const create = "CREATE TABLE t" + keyed
	p.fails(create+p.from("t"), "55000 change capture needs wal_level = logical")
	p.server.Stop()
	p.fails(create+p.from("t"), "08006 cannot reach PostgreSQL")
	p.restartPostgres(logicalWAL)
	for table, want := range map[string]string{
		"nothing": "42P17 the replica identity", "other": "42P17 the replica identity", "heap": "no unique index", "deferred": "no unique index",
		"unlogged": "42809", "seen": "42809", "narrow": `42703 column "v"`, "missing": "42P01", "t; DROP TABLE t": "42602",
	} {
		p.fails(create+p.from(table), want)
	}
	p.fails("CREATE STREAM s (id int)"+p.from("t"), "needs a table with a primary key")

	asReader := create + withPostgres("postgres-cdc", "postgres://reader:hunter2@"+p.server.Address()+"/postgres", "t")
	for _, cure := range []string{
		"ALTER ROLE reader REPLICATION", "GRANT keeper TO reader", "GRANT CREATE ON DATABASE postgres TO reader",
	} {
		if _, err := p.conn.Exec(testContext(t), asReader).ReadAll(); !strings.Contains(fmt.Sprintf("%#v", err), "Run "+cure+" there") {
			t.Errorf("%#v does not advise %s", err, cure)
		}
		p.there.run(cure)
	}
	p.there.run("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
	p.fails(asReader, "row-level security")
	p.there.run("ALTER TABLE t DISABLE ROW LEVEL SECURITY")
	p.run("BEGIN; " + asReader + "; ROLLBACK")
	p.there.await(leftovers, "0 0")
	p.run(asReader)
	p.there.expect(leftovers, "1 1")
	p.run("DROP TABLE t")
	p.there.await(leftovers, "0 0")

	at := "@" + p.server.Address()
	for _, url := range []string{
		"postgres://nobody:hunter2" + at, "postgres://a:hunter2/x" + at, "postgres://a:%hunter2" + at, "password=hunter2 host",
		"postgres://a" + at + "?password=hunter2&sslmode=x", "postgres://a:hunter2" + at + "?passfile=x",
	} {
		if _, err := p.conn.Exec(testContext(t), create+withPostgres("postgres-cdc", url, "t")).ReadAll(); err == nil || strings.Contains(fmt.Sprintf("%#v", err), "hunter2") {
			t.Errorf("%s: %#v", url, err)
		}
	}
}

func TestPostgresIsLeftClean(t *testing.T) {
	p := newPair(t, logicalWAL)
	p.there.run("CREATE TABLE t" + keyed + "; INSERT INTO t VALUES (7)")
	run := exec.CommandContext(testContext(t), binary(), "run", "--format", "csv", "-c", "CREATE TABLE t"+keyed+p.from("t")+"; SELECT id FROM t")
	run.Stderr = os.Stderr
	if output, err := run.Output(); err != nil || string(output) != "id\n7\n" {
		t.Errorf("run printed %q: %v", output, err)
	}
	p.there.expect(leftovers, "0 0")

	ours, writer := startServer(t, t.TempDir()), connect(t, p.server)
	p.conn = connect(t, ours)
	query(t, writer, "BEGIN; INSERT INTO t VALUES (8)") // a new slot waits for it
	creating := p.conn.Exec(testContext(t), "CREATE TABLE t"+keyed+p.from("t"))
	p.there.await(leftovers, "1 1")
	must(t, p.conn.CancelRequest(testContext(t)))
	if creating.Close() == nil {
		t.Error("CREATE was not cancelled")
	}
	p.there.await(leftovers, "0 0")
	query(t, writer, "COMMIT")

	p.run("CREATE TABLE t" + keyed + p.from("t"))
	p.server.Stop()
	p.fails("FLUSH", "08006")
	p.run("DROP TABLE t")
	ours.Kill()
	p.restartPostgres(logicalWAL)
	p.there.expect(leftovers, "1 1")
	must(t, ours.Restart())
	p.there.await(leftovers, "0 0")
}

func TestPostgresSink(t *testing.T) {
	p := newPair(t)
	p.test("values and names", func(p *pair) {
		p.there.run(oddSettings + `; CREATE TABLE "a; ""b"` + manyTypes + "; CREATE TABLE upserted" + manyTypes)
		defer p.there.run("ALTER ROLE postgres RESET ALL")
		p.run("CREATE TABLE t" + manyTypes + "; CREATE STREAM s" + strings.Replace(manyTypes, "PRIMARY KEY", "", 1))
		p.run("CREATE SINK a" + p.into(`"a; ""b"`) + "AS TABLE s; CREATE SINK u" + p.into("upserted", "key = 'id'") + "AS TABLE t")
		p.run("INSERT INTO t" + fmt.Sprintf(manyValues, 1) + "; INSERT INTO s TABLE t")
		p.run("FLUSH")
		p.there.expect(`TABLE "a; ""b" ORDER BY id`, p.run("TABLE t ORDER BY id"))
		p.there.expect("TABLE upserted ORDER BY id", p.run("TABLE t ORDER BY id"))
	})
	p.test("upserts and deletions", func(p *pair) {
		p.there.run("CREATE TABLE totals (note text DEFAULT 'kept', total int, b varchar(3), a int, UNIQUE (a, b))")
		p.run("CREATE TABLE t (a int, b text, n int); CREATE MATERIALIZED VIEW totals AS SELECT a, b, sum(n) AS total FROM t GROUP BY a, b")
		p.run("CREATE SINK s" + p.into("totals", "key = 'a, b'") + "AS TABLE totals")
		for _, change := range []string{
			"INSERT INTO t SELECT n, 'x', n FROM generate_series(1, 20000) AS n", "INSERT INTO t VALUES (1, NULL, 1), (NULL, NULL, 2)",
			"UPDATE t SET n = n + 1", "UPDATE t SET a = a + 7000", "DELETE FROM t WHERE a IS NULL OR a % 2 = 0",
			"CREATE OR REPLACE MATERIALIZED VIEW totals AS SELECT a, b, max(n)::bigint AS total FROM t GROUP BY a, b", "UPDATE t SET n = 1", "TRUNCATE t",
		} {
			p.run(change)
			p.agree("SELECT count(*), sum(a), sum(total), count(b) FROM totals -- after " + change)
		}
		p.run("INSERT INTO t VALUES (1, 'long', 1)")
		p.fails("FLUSH", "22001 PostgreSQL: value too long")
		p.there.run("ALTER TABLE totals ALTER b TYPE text")
		p.run("FLUSH")
		p.there.expect("TABLE totals", "kept 1 long 1")
	})
	p.test("a stream's last row for each key", func(p *pair) {
		p.there.run("CREATE TABLE t" + keyed + "; CREATE TABLE ids (id int PRIMARY KEY)")
		p.run("CREATE STREAM s (id int, v text); CREATE SINK k" + p.into("t", "key = 'id'") + "AS TABLE s; CREATE SINK ids" + p.into("ids", "key = 'id'") + "AS SELECT id FROM s")
		p.run("INSERT INTO s VALUES (1, 'z'), (2, 'b'), (1, 'a')")
		p.run("FLUSH")
		p.there.expect("SELECT * FROM t JOIN ids USING (id) ORDER BY id", "1 a; 2 b")
		p.there.run("UPDATE streamsql_sinks SET delivered = 0")
		p.run("INSERT INTO s VALUES (3)")
		p.fails("FLUSH", "55000 PostgreSQL has only 0 of the 1 deliveries")
	})
	p.test("refusals", func(p *pair) {
		p.there.run("CREATE TABLE t" + keyed)
		p.run("CREATE TABLE t" + keyed)
		p.fails("CREATE SINK s"+p.into("t")+"AS TABLE t", "42P17")
		p.fails("CREATE SINK s"+p.into("t", "key = 'v'")+"AS TABLE t", "42P10")
		p.fails("CREATE SINK s"+p.into("t", "key = 'id'")+"AS SELECT id, 1 AS extra FROM t", "42703")
		p.fails("CREATE SINK s"+p.into("missing", "key = 'id'")+"AS TABLE t", "42P01")
		p.there.expect("SELECT to_regclass('streamsql_sinks')", "")
	})
}
