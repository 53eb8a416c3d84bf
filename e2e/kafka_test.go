package e2e

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A user runs SQL and checks its answers, which are rows with "; " between them.
type user struct {
	*testing.T
	conn *pgconn.PgConn
}

func newUser(t *testing.T) user { return user{t, connect(t, startServer(t, t.TempDir()))} }

func (u user) run(sql string) string {
	u.Helper()
	return strings.Join(query(u.T, u.conn, sql), "; ")
}

func (u user) expect(sql, want string) {
	u.Helper()
	if got := u.run(sql); got != want {
		u.Errorf("%s\n got: %s\nwant: %s", sql, got, want)
	}
}

func (u user) await(sql, want string) {
	u.Helper()
	for deadline := time.Now().Add(patience); u.run(sql) != want && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	u.expect(sql, want)
}

// fails wants some text in the error's code, message or place.
func (u user) fails(sql, want string) {
	u.Helper()
	_, err := u.conn.Exec(testContext(u.T), sql).ReadAll()
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || !strings.Contains(e.Code+" "+e.Message+" "+e.Where, want) {
		u.Errorf("%s\n got: %#v\nwant: %s", sql, err, want)
	}
}

func at(second int) string { return fmt.Sprintf(`{"ts": %q}`, timestamp(second)) }

const (
	timed      = "(ts timestamp, WATERMARK FOR ts AS ts)"
	tenSeconds = " AS SELECT extract(second FROM window_start)::int AS s, count(*) FROM TUMBLE(%s, ts, INTERVAL '10 seconds') GROUP BY window_start"
)

func TestKafkaWatermarks(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 2)
	for name, options := range map[string][]string{"direct": nil, "stored": {"retention = '9999 days'"}, "idle": {"idle_timeout = '300 ms'"}} {
		u.run("CREATE STREAM " + name + timed + b.with("in", options...))
	}
	both := func(want string) {
		t.Helper()
		u.expect("FLUSH; SELECT * FROM of_direct ORDER BY s", want)
		u.expect("SELECT * FROM of_stored ORDER BY s", want)
	}
	b.produce("in", 0, at(1), at(25))
	for _, name := range []string{"direct", "stored", "idle"} {
		u.run("CREATE MATERIALIZED VIEW of_" + name + fmt.Sprintf(tenSeconds, name))
	}
	both("")
	u.await("SELECT * FROM of_idle ORDER BY s", "0 1; 20 1")
	b.produce("in", 1, at(2), at(12))
	u.await("SELECT * FROM of_direct", "0 2") // with no flush

	_, err := b.admin.CreatePartitions(t.Context(), 1, "in")
	must(t, err)
	b.connected().produce("in", 2, at(3), at(13))
	both("0 2")
	b.produce("in", 1, at(31))
	b.produce("in", 2, at(32))
	both("0 2; 10 2")
	u.expect("SELECT ts FROM stored WHERE _late", timestamp(3))
	u.expect("FLUSH STREAM stored; SELECT sum(count) FROM of_stored", "7")
	u.expect("SELECT count(*) FROM direct", "8")
}

func TestKafkaReadsCommittedRecordsFromItsStart(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 1)
	old := records("in", 0, `1 => {"v": "old"}`)
	old[0].Timestamp = time.Now().Add(-time.Hour)
	must(t, b.client.ProduceSync(t.Context(), old...).FirstErr())
	b.produce("in", 0, "2 => {\n\"v\": \"new\"\n}")
	u.run("CREATE STREAM s (v text, k int, p int, o bigint, ts timestamptz)" +
		b.with("in", "key_column = 'k'", "partition_column = 'p'", "offset_column = 'o'", "timestamp_column = 'ts'"))
	u.run("CREATE STREAM latest (v text)" + b.with("in", "start_from = 'latest'"))
	u.run("CREATE STREAM lately (v text)" + b.with("in", "start_from = '"+time.Now().Add(-time.Minute).Format(time.RFC3339)+"'"))
	u.expect("SELECT v, k, p, o, ts < now() - INTERVAL '59 minutes' FROM s", "old 1 0 0 t; new 2 0 1 f")

	writer := b.newClient(kgo.TransactionalID("writer"))
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		must(t, writer.BeginTransaction())
		must(t, writer.ProduceSync(t.Context(), records("in", 0, fmt.Sprintf(`{"v": "%v"}`, end))...).FirstErr())
		u.expect("SELECT * FROM latest", "")
		must(t, writer.EndTransaction(t.Context(), end))
	}
	u.await("SELECT * FROM latest", "true")
	u.expect("SELECT * FROM lately", "new; true")
	u.expect("SELECT v FROM s LIMIT 1 EMIT ON WINDOW CLOSE", "old")

	u.fails("CREATE STREAM absent (v text)"+b.with("absent"), `no topic "absent"`)
	u.fails("CREATE STREAM misspelt (v text)"+b.with("in", "startfrom = 'latest'"), "42601")
	_, err := b.admin.CreateTopic(t.Context(), 1, 1, map[string]*string{"cleanup.policy": new("compact")}, "compacted")
	must(t, err)
	u.fails("CREATE STREAM compacted (v text)"+b.with("compacted"), "55000")
}

func TestKafkaMalformedRecords(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 1)
	u.run("CREATE STREAM direct (n int NOT NULL)" + b.with("in"))
	u.run("CREATE STREAM stored (n int NOT NULL)" + b.with("in", "retention = '1 day'"))
	u.run("CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM direct")
	b.produce("in", 0, `{"n": 1}`, `{"n": "x"}`, `{"n": 2}`, "k => ", `{"n": null}`, " ", "{\"n\": 8}\n{\"n\": 16}", "\xff", `{"n": 4}`)
	u.fails("FLUSH", "offset")
	u.await("SELECT status, lag > 0 FROM streamsql.sources WHERE name = 'direct'", "retrying t")
	u.run("ALTER STREAM direct SET (on_error = 'skip'); ALTER STREAM stored SET (on_error = 'skip')")
	u.expect("FLUSH; SELECT *, (SELECT sum(n) FROM stored) FROM total", "7 7")
	u.expect("SELECT count(*), min(place), min(record) FILTER (WHERE code = '23502') FROM streamsql.rejected_rows WHERE name = 'direct'",
		`5 topic "in", partition 0, offset 1, column n {"n": null}`)
	u.expect("SELECT DISTINCT status, lag FROM streamsql.sources", "running 0")
}

func TestKafkaRecoveryNeedsItsRecords(t *testing.T) {
	t.Parallel()
	b, server := startBroker(t), startServer(t, t.TempDir(), "--checkpoint-interval", "1h")
	u := user{t, connect(t, server)}
	b.createTopic("in", 1)
	b.produce("in", 0, `{"n": 1}`, `{"n": 2}`)
	u.run("CREATE STREAM direct (n int)" + b.with("in"))
	u.run("CREATE STREAM stored (n int)" + b.with("in", "retention = '1 day'"))
	u.run("CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM direct")
	server.Kill()
	_, err := b.admin.DeleteRecords(t.Context(), kadm.OffsetsList{{Topic: "in", At: 1}}.Offsets())
	must(t, err)
	must(t, server.Restart())
	u.conn = connect(t, server)
	u.fails("SELECT * FROM total", `55000 partition 0 of topic "in" no longer has offset 0`)
	u.expect("SELECT status FROM streamsql.sources WHERE reader = 'total'", "stopped")
	u.expect("SELECT (SELECT sum(n) FROM direct), sum(n) FROM stored", "2 3")
}

func TestKafkaSinkOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("out", 1)
	u.run("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b')")
	u.fails("CREATE SINK keyless"+b.with("out")+"AS SELECT * FROM t", "42P17")
	u.fails("CREATE SINK absent"+b.with("absent", "key = 'id'")+"AS SELECT * FROM t", `no topic "absent"`)
	u.run("CREATE SINK k" + b.with("out", "key = 'id'") + "AS SELECT * FROM t")
	b.stop()
	u.run("UPDATE t SET v = 'c' WHERE id = 1; DELETE FROM t WHERE id = 2")
	u.fails("FLUSH", "08006")
	u.expect("SELECT name, status, lag, last_error IS NOT NULL FROM streamsql.sinks", "k retrying 2 t")
	b.start()
	u.expect("FLUSH; SELECT status, lag FROM streamsql.sinks", "running 0")
	want := `{"id":1} => {"id":1,"v":"a"}; {"id":2} => {"id":2,"v":"b"}; {"id":2} => ; {"id":1} => {"id":1,"v":"c"}`
	if got := strings.Join(b.consume("out"), "; "); got != want {
		t.Errorf("the topic has %s", got)
	}
}

func TestKafkaSinkIsRebuiltWithItsView(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("out", 1)
	u.run("CREATE STREAM s (n int); CREATE MATERIALIZED VIEW v AS SELECT n FROM s; INSERT INTO s VALUES (1)")
	u.run("CREATE SINK k" + b.with("out", "format = 'csv'") + "AS SELECT * FROM v")
	u.run("INSERT INTO s VALUES (2)")
	u.run("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT 12 / n AS n FROM s")
	u.run("INSERT INTO s VALUES (3); FLUSH")
	if got := strings.Join(b.consume("out"), " "); got != "1 2 4" {
		t.Errorf("the topic has %s", got)
	}
}

func TestKafkaTLSAndSASL(t *testing.T) {
	t.Parallel()
	certified := httptest.NewTLSServer(nil) // for its certificate
	certified.Close()
	config := certified.TLS.Clone()
	config.NextProtos = nil
	b := startBroker(t, kfake.TLS(config), kfake.EnableSASL(), kfake.SeedTopics(1, "t"),
		kfake.Superuser("PLAIN", "ann", "sesame"), kfake.Superuser("SCRAM-SHA-256", "ann", "sesame"), kfake.Superuser("SCRAM-SHA-512", "ann", "sesame"))
	ca := fmt.Sprintf("tls_ca = '%s'", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}))
	login := func(mechanism, password string) string {
		return fmt.Sprintf("tls = true, mechanism = '%s', user = 'ann', password = '%s'", mechanism, password)
	}
	u := newUser(t)
	u.fails("CREATE STREAM s (n int)"+b.with("t", login("plain", "sesame")), "certificate")
	u.fails("CREATE STREAM s (n int)"+b.with("t", ca, login("plain", "wrong")), "08006")
	u.run("CREATE SINK k" + b.with("t", ca, login("plain", "sesame")) + "AS SELECT 7 AS n")
	u.run("CREATE STREAM s (n int)" + b.with("t", ca, login("scram-sha-256", "sesame")))
	u.run("CREATE STREAM z (n int)" + b.with("t", ca, login("scram-sha-512", "sesame")))
	u.expect("SELECT * FROM s, z", "7 7")
}

func TestKafkaLeadersMove(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(6, "t"))
	must(t, err)
	t.Cleanup(cluster.Close)
	b, u := &broker{address: cluster.ListenAddrs()[0]}, newUser(t)
	u.run("CREATE STREAM sent (n int); CREATE SINK k" + b.with("t", "key = 'n'") + "AS SELECT * FROM sent")
	u.run("CREATE STREAM received (n int)" + b.with("t") + "; CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM received")
	for round := 1; round <= 3; round++ {
		u.run("INSERT INTO sent SELECT generate_series(1, 100)")
		cluster.ShufflePartitionLeaders()
		u.await("SELECT * FROM total", fmt.Sprint(100*round))
	}
}
