package streamsql_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/streamsql/streamsql"
)

type sale struct {
	Auction, Bidder, Price int64
	Channel                string
	TS                     time.Time
}

// BenchmarkIngest times the same rows from the same declaration to the last window of the same view, each in a new
// data directory. Only a file's rows are not stored again.
func BenchmarkIngest(b *testing.B) {
	const (
		count   = 4_000_000
		columns = `CREATE STREAM sales (auction bigint, bidder bigint, price bigint, channel text, ts timestamp,
			WATERMARK FOR ts AS ts - INTERVAL '4 seconds')`
		view = `; CREATE MATERIALIZED VIEW v AS SELECT window_start, auction, count(*) AS sales, max(price)
			FROM TUMBLE(sales, ts, INTERVAL '10 seconds') GROUP BY window_start, auction`
	)
	files, sales := b.TempDir(), randomSales(count)
	writeCSV(b, filepath.Join(files, "sales.csv"), sales)
	measure := func(name string, ingest func(rig)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				dir := b.TempDir()
				db := open(b, dir, streamsql.Files(files), streamsql.Source("sales", slices.Values(sales)))
				b.StartTimer()
				ingest(db)
				db.expect(`SELECT sum(sales) FROM v`, fmt.Sprint(count))
				b.StopTimer()
				must(b, db.Close())
				must(b, os.RemoveAll(dir))
				b.StartTimer()
			}
			b.ReportMetric(float64(b.N)*count/b.Elapsed().Seconds(), "rows/s")
		})
	}
	measure("file", func(db rig) { db.exec(columns + ` WITH (connector = 'file', path = 'sales.csv')` + view) })
	for _, size := range []int{10_000, 100_000, 1_000_000} {
		measure(fmt.Sprint("append-", size), func(db rig) {
			db.exec(columns + view)
			for batch := range slices.Chunk(sales, size) {
				must(db.t, streamsql.Append(db.t.Context(), db.DB, "sales", batch))
			}
			db.exec(`FLUSH STREAM sales`)
		})
	}
	measure("sequence", func(db rig) {
		db.exec(columns + ` WITH (connector = 'go', name = 'sales')` + view)
		must(db.t, db.Wait(db.t.Context()))
	})
}

// randomSales come 10,000 a second, a little out of order, for auctions that come and go.
func randomSales(count int) []sale {
	random, channels := rand.New(rand.NewPCG(1, 1)), []string{"web", "phone", "partner", "in person"}
	sales := make([]sale, count)
	for i := range sales {
		ts := at(0).Add(time.Duration(i/10-random.IntN(1000)) * time.Millisecond)
		sales[i] = sale{int64(i/1000 + random.IntN(1000)), random.Int64N(1e6), random.Int64N(1e6), channels[random.IntN(len(channels))], ts}
	}
	return sales
}

func writeCSV(b *testing.B, path string, sales []sale) {
	var text bytes.Buffer
	for _, s := range sales {
		fmt.Fprintf(&text, "%d,%d,%d,%s,%s\n", s.Auction, s.Bidder, s.Price, s.Channel, s.TS.Format("2006-01-02 15:04:05.000"))
	}
	must(b, os.WriteFile(path, text.Bytes(), 0o600))
}
