package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// BenchmarkKafkaWindowedCount reads one topic of JSON with a bare consumer and with a view, in turn. The broker is in this process.
func BenchmarkKafkaWindowedCount(b *testing.B) {
	const partitions, rows = 4, 2_000_000
	broker := startBroker(b)
	broker.createTopic("bids", partitions)
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for n := range rows {
		ts := start.Add(time.Duration(n) * time.Millisecond).Format("2006-01-02T15:04:05.000")
		value := fmt.Appendf(nil, `{"auction":%d,"bidder":%d,"price":%d,"channel":"channel-%d","ts":%q}`, n/100+n%13, n*7%10007, n*31%1000003, n%97, ts)
		broker.client.Produce(b.Context(), &kgo.Record{Topic: "bids", Partition: int32(n % partitions), Value: value}, nil)
	}
	must(b, broker.client.Flush(b.Context()))
	conn := connect(b, startServer(b, b.TempDir()))
	query(b, conn, "CREATE STREAM bids (auction bigint, bidder bigint, price bigint, channel text, ts timestamp, WATERMARK FOR ts AS ts)"+broker.with("bids"))

	var bare, view time.Duration
	for b.Loop() {
		began := time.Now()
		consumer := broker.newClient(kgo.ConsumeTopics("bids"), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
		for read := 0; read < rows; {
			fetches := consumer.PollFetches(b.Context())
			must(b, fetches.Err())
			read += fetches.NumRecords()
		}
		bare += time.Since(began)
		consumer.Close()

		began = time.Now()
		query(b, conn, "CREATE MATERIALIZED VIEW counts AS SELECT window_start, count(*) FROM TUMBLE(bids, ts, INTERVAL '10 seconds') GROUP BY window_start")
		view += time.Since(began)
		if closed := query(b, conn, "SELECT sum(count) FROM counts")[0]; closed != fmt.Sprint(rows-10_000) {
			b.Fatalf("the closed windows have %s rows", closed)
		}
		query(b, conn, "DROP MATERIALIZED VIEW counts")
	}
	b.ReportMetric(float64(b.N*rows)/bare.Seconds(), "bare-rows/s")
	b.ReportMetric(float64(b.N*rows)/view.Seconds(), "view-rows/s")
	b.ReportMetric(100*bare.Seconds()/view.Seconds(), "%-of-bare")
}
