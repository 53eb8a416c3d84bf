//go:build long

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestKafkaSurvivesKills(t *testing.T) {
	const partitions, rowsPerStep, keys = 3, 20, 7
	const columns = "(n int, ts timestamp, WATERMARK FOR ts AS ts)"
	b := startBroker(t)
	for _, topic := range []string{"in", "appended", "upserted"} {
		b.createTopic(topic, partitions)
	}
	// What the views say of arrival depends on timing, so it would show if a replay differed.
	const windows = " AS SELECT window_start, count(*), first(n), last(n) FROM TUMBLE(%s, ts, INTERVAL '100 seconds') GROUP BY window_start"
	u, steps := trial{
		setup: strings.Join([]string{
			"CREATE STREAM direct " + columns + b.with("in"),
			"CREATE STREAM stored " + columns + b.with("in", "retention = '9999 days'"),
			"CREATE MATERIALIZED VIEW of_direct" + fmt.Sprintf(windows, "direct"),
			"CREATE MATERIALIZED VIEW of_stored" + fmt.Sprintf(windows, "stored"),
			"CREATE SINK appending" + b.with("appended", "format = 'csv'") + "AS SELECT n FROM direct",
			"CREATE SINK upserting" + b.with("upserted", "format = 'csv'", "key = 'k'") + fmt.Sprintf("AS SELECT n %% %d AS k, count(*) FROM stored GROUP BY k", keys),
			"CREATE TABLE counts (k int PRIMARY KEY, c int)" + b.with("upserted", "format = 'csv'"),
		}, ";"),
		step: func(step int) {
			var messages []string
			for n := step * rowsPerStep; n < (step+1)*rowsPerStep; n++ {
				messages = append(messages, fmt.Sprintf(`{"n": %d, "ts": %q}`, n, timestamp(n)))
			}
			b.produce("in", int32(step%partitions), messages...)
		},
		interrupt: func(meanwhile func()) {
			b.stop()
			meanwhile()
			b.start()
		},
		shown: "SELECT 'direct', * FROM of_direct UNION ALL SELECT 'stored', * FROM of_stored",
	}.survive(t)

	rows := steps * rowsPerStep
	u.expect("SELECT count(*), count(DISTINCT n) FROM stored", fmt.Sprint(rows, rows))
	u.expect("SELECT DISTINCT count FROM (TABLE of_direct UNION ALL TABLE of_stored) AS closed", "100")
	u.expect("SELECT (SELECT count(*) FROM of_direct), count(*) FROM of_stored", fmt.Sprint((rows-2*rowsPerStep-1)/100, (rows-2*rowsPerStep-1)/100))
	u.expect("FLUSH; SELECT count(*), sum(c) FROM counts", fmt.Sprint(keys, rows))
	for _, topic := range []string{"appended", "upserted"} { // a key's count only grows, so no message may repeat
		messages, distinct := b.consume(topic), map[string]bool{}
		for _, message := range messages {
			distinct[message] = true
		}
		if len(distinct) != len(messages) || topic == "appended" && len(messages) != rows {
			t.Errorf("of %d rows, topic %s has %d messages, and %d distinct ones such as %q", rows, topic, len(messages), len(distinct), slices.Collect(maps.Keys(distinct))[:1])
		}
	}
}
