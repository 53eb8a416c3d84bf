package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestKafkaSinkWaitsWhileItsKeyRepeats(t *testing.T) {
	t.Parallel()
	b, server := startBroker(t), startServer(t, t.TempDir())
	u := user{t, connect(t, server)}
	b.createTopic("out", 1)
	u.run("CREATE TABLE t (id int PRIMARY KEY, k text); INSERT INTO t VALUES (1, 'a')")
	u.run("CREATE SINK k" + b.with("out", "format = 'csv'", "key = 'k'") + "AS SELECT * FROM t")
	server.Kill()
	must(t, server.Restart())
	u.conn = connect(t, server)
	u.run("INSERT INTO t VALUES (2, 'a')")
	u.fails("FLUSH", "23505 2 rows of the sink have the same key")
	u.expect("SELECT status, last_error LIKE '%the same key%' FROM streamsql.sinks", "held t")
	u.run("DELETE FROM t WHERE id = 1")
	u.run("FLUSH")
	u.expect("SELECT status FROM streamsql.sinks", "running")
	if got := strings.Join(b.consume("out"), "; "); got != "a => 1,a; a => 2,a" {
		t.Errorf("the topic has %s", got)
	}

	u.run("CREATE STREAM s (k text, v int, ts timestamp, WATERMARK FOR ts AS ts)")
	const windows = "SELECT window_start, window_end, k, count(*) FROM %s(s, ts, INTERVAL '1 s', INTERVAL '2 s') GROUP BY 1, 2, 3 EMIT CHANGES"
	for _, c := range []struct {
		key, query string
		counted    bool
	}{
		{"k", "SELECT k, sum(v) FROM s GROUP BY k", false},
		{"k", "SELECT k, count(*) FROM s GROUP BY k, v", true},
		{"k", "SELECT k, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY v) AS n FROM s) AS r WHERE n = 1", false},
		{"k", "SELECT k, v FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY v) AS n FROM s) AS r WHERE n = 1", true},
		{"k, window_start", fmt.Sprintf(windows, "HOP"), false},
		{"k, window_start", fmt.Sprintf(windows, "CUMULATE"), true},
		{"k, window_end", fmt.Sprintf(windows, "CUMULATE"), false},
	} {
		plan := u.run("EXPLAIN CREATE SINK e" + b.with("out", "key = '"+c.key+"'") + "AS " + c.query)
		if regexp.MustCompile(`while it has rows; +\d+: Filter`).MatchString(plan) != c.counted {
			t.Errorf("%s, by %s, has the plan %s", c.query, c.key, plan)
		}
	}
}

func TestKafkaSinkKeepsToTheTopicsLimit(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	must(t, b.cluster.CreateTopic("small", 1, map[string]string{"max.message.bytes": "2000"}))
	must(t, b.cluster.CreateTopic("large", 1, map[string]string{"max.message.bytes": "3000000"}))
	u.run("CREATE SINK small" + b.with("small") + "AS SELECT md5(n::text) FROM generate_series(1, 300) AS n")
	u.run("CREATE SINK large" + b.with("large") + "AS SELECT repeat('x', 2000000)")
	if small, large := len(b.consume("small")), len(b.consume("large")); small != 300 || large != 1 {
		t.Errorf("the topics have %d and %d records", small, large)
	}
	u.fails("CREATE SINK over"+b.with("small")+"AS SELECT repeat('x', 2000)", "MESSAGE_TOO_LARGE")
}

func TestKafkaChangesWithNoKeyStayInOrder(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("out", 8)
	u.run("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT n, repeat('x', 1000) FROM generate_series(1, 1000) AS n")
	u.run("CREATE SINK k" + b.with("out", "format = 'debezium-json'") + "AS SELECT * FROM t")
	u.run("CREATE STREAM s (op text, p int)" + b.with("out", "partition_column = 'p'"))
	u.expect("SELECT p, count(*) FROM s GROUP BY p", "0 1000")
}

// answerFetches has the broker give answer's partition to any fetch for which that returns true.
func (b *broker) answerFetches(answer func(offset int64, p *kmsg.FetchResponseTopicPartition) bool) {
	b.cluster.ControlKey(int16(kmsg.Fetch), func(r kmsg.Request) (kmsg.Response, error, bool) {
		b.cluster.KeepControl()
		asked, response := r.(*kmsg.FetchRequest).Topics[0], r.ResponseKind().(*kmsg.FetchResponse)
		p := kmsg.NewFetchResponseTopicPartition()
		handled := answer(asked.Partitions[0].FetchOffset, &p)
		response.Topics = []kmsg.FetchResponseTopic{{Topic: asked.Topic, TopicID: asked.TopicID, Partitions: []kmsg.FetchResponseTopicPartition{p}}}
		return response, nil, handled
	})
}

// Apache Kafka gives these answers, and kfake does not.
func TestKafkaOddAnswersToFetches(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	must(t, b.cluster.CreateTopic("compacted", 1, map[string]string{"cleanup.policy": "compact"}))
	b.createTopic("plain", 1)
	b.produce("compacted", 0, `1 => {"n": 1}`, "2 => ")
	b.produce("plain", 0, `{"n": 1}`, `{"n": 2}`)
	u.run("CREATE STREAM s (n int)" + b.with("plain"))
	var refusals atomic.Int32
	var empty atomic.Bool
	b.answerFetches(func(offset int64, p *kmsg.FetchResponseTopicPartition) bool {
		if p.HighWatermark, p.LastStableOffset = 2, 2; offset < 2 && refusals.Add(-1) >= 0 {
			p.ErrorCode = kerr.OffsetOutOfRange.Code // from a replica that is behind
		}
		return p.ErrorCode != 0 || offset < 2 && empty.Load()
	})
	refusals.Store(2)
	u.expect("SELECT sum(n) FROM s", "3")
	empty.Store(true)
	u.fails("SELECT sum(n) FROM s", "08006")
	u.expect("CREATE TABLE t (n int PRIMARY KEY)"+b.with("compacted")+"; SELECT count(*) FROM t", "0")
}

func TestKafkaTopicIsCreatedAgain(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 1)
	b.produce("in", 0, `{"n": 1}`)
	u.run("CREATE STREAM s (n int)" + b.with("in") + "; CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM s")
	must(t, b.cluster.DeleteTopic("in"))
	b.createTopic("in", 1)
	b.connected().produce("in", 0, `{"n": 2}`, `{"n": 4}`)
	u.fails("FLUSH", "55000")
	u.expect("SELECT * FROM total", "1")
}

func TestKafkaSecretsAreNotShown(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t, kfake.EnableSASL(), kfake.SeedTopics(1, "t"), kfake.Superuser("PLAIN", "ann", "sesame")), newUser(t)
	registry := strings.Replace(startRegistry(t).option, "//", "//ann:sesame@", 1)
	with := b.with("t", "mechanism = 'plain', user = 'ann', password = 'sesame'", registry)
	u.run("CREATE STREAM sent (n int); CREATE SINK k" + with + "AS SELECT * FROM sent")
	u.run("CREATE STREAM s (n int)" + with + "; CREATE MATERIALIZED VIEW v AS SELECT * FROM s")
	b.stop()
	u.run("INSERT INTO sent VALUES (1)")
	u.await("SELECT a.status, b.status FROM streamsql.sources AS a, streamsql.sinks AS b", "retrying retrying")
	shown := u.run("SHOW CREATE STREAM s") + u.run("SHOW CREATE SINK k") + u.run("SELECT * FROM streamsql.sources, streamsql.sinks, streamsql.views")
	for _, failing := range []string{"FLUSH", "CREATE STREAM z (n int)" + strings.Replace(with, "http", "ftp", 1)} {
		_, err := u.conn.Exec(testContext(t), failing).ReadAll()
		refusal, is := errors.AsType[*pgconn.PgError](err)
		if !is {
			t.Fatalf("%s gave %v", failing, err)
		}
		shown += fmt.Sprintf("%#v", refusal)
	}
	if strings.Contains(shown, "sesame") || !strings.Contains(shown, "********") {
		t.Errorf("this was shown: %s", shown)
	}
}
