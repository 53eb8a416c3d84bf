package streamsql_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/streamsql/streamsql"
)

type sale struct {
	Auction, Bidder, Price int64
	Channel                string
	TS                     time.Time
}

const (
	salesCount  = 4_000_000
	salesStream = `CREATE STREAM sales (auction bigint, bidder bigint, price bigint, channel text, ts timestamp,
		WATERMARK FOR ts AS ts - INTERVAL '4 seconds')`
	salesView = `; CREATE MATERIALIZED VIEW v AS SELECT window_start, auction, count(*) AS sales, max(price)
		FROM TUMBLE(sales, ts, INTERVAL '10 seconds') GROUP BY window_start, auction`
)

// BenchmarkIngest times the same rows from a new engine to the last window of the same view. The plain file source,
// which reads CSV from the page cache, is the only way in that stores no rows. On a disk the others write and sync all.
func BenchmarkIngest(b *testing.B) {
	files, sales := b.TempDir(), randomSales(salesCount)
	writeCSV(b, filepath.Join(files, "sales.csv"), sales)
	reading := func(options string) func(rig) {
		return func(db rig) {
			db.exec(salesStream + " WITH (" + options + ")" + salesView)
			must(db.t, db.Wait(db.t.Context()))
		}
	}
	appending := func(size int) func(rig) {
		return func(db rig) {
			db.exec(salesStream + salesView)
			batch := make([]sale, 0, size)
			for s := range sales.all {
				if batch = append(batch, s); len(batch) == size {
					must(db.t, streamsql.Append(db.t.Context(), db.DB, "sales", batch))
					batch = batch[:0]
				}
			}
			db.exec(`FLUSH STREAM sales`)
		}
	}
	for _, place := range []string{"memory", "disk"} {
		measure := func(name string, ingest func(rig)) {
			b.Run(place+"/"+name, func(b *testing.B) {
				var cpu time.Duration
				for b.Loop() {
					cpu += ingestOnce(b, place == "disk", ingest, streamsql.Files(files), streamsql.Source("sales", sales.all))
				}
				b.ReportMetric(float64(b.N)*salesCount/b.Elapsed().Seconds(), "rows/s")
				b.ReportMetric(float64(cpu)/float64(b.N)/salesCount, "cpu-ns/row")
			})
		}
		measure("file", reading(`connector = 'file', path = 'sales.csv'`))
		measure("stored-file", reading(`connector = 'file', path = 'sales.csv', retention = '1 day'`))
		for _, size := range []int{10_000, 100_000, 1_000_000} {
			measure(fmt.Sprint("append-", size), appending(size))
		}
		measure("sequence", reading(`connector = 'go', name = 'sales'`))
	}
}

// ingestOnce returns the CPU time that it has timed.
func ingestOnce(b *testing.B, onDisk bool, ingest func(rig), options ...streamsql.Option) time.Duration {
	b.StopTimer()
	defer b.StartTimer()
	var db *streamsql.DB
	var err error
	if onDisk {
		db, err = streamsql.Open(b.TempDir(), options...)
	} else {
		db, err = streamsql.OpenInMemory(options...)
	}
	must(b, err)
	runtime.GC() // of the run before
	before := cpuTime(b)
	b.StartTimer()
	ingest(rig{db, b})
	rig{db, b}.expect(`SELECT sum(sales) FROM v`, fmt.Sprint(salesCount))
	b.StopTimer()
	spent := cpuTime(b) - before
	must(b, db.Close())
	return spent
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// packedSales have no pointers, so that the collector does not scan the input, as it does not a file.
type packedSales []struct{ auction, bidder, price, channel, millis int32 }

// randomSales come 10,000 a second, a little out of order, for auctions that come and go.
func randomSales(count int32) packedSales {
	random, sales := rand.New(rand.NewPCG(1, 1)), make(packedSales, count)
	for i := range count {
		s := &sales[i]
		s.auction, s.bidder, s.price = i/1000+random.Int32N(1000), random.Int32N(1e6), random.Int32N(1e6)
		s.channel, s.millis = random.Int32N(4), i/10-random.Int32N(1000)
	}
	return sales
}

func (sales packedSales) all(yield func(sale) bool) {
	start, channels := at(0).UnixMilli(), [4]string{"web", "phone", "partner", "in person"}
	for _, s := range sales {
		if !yield(sale{int64(s.auction), int64(s.bidder), int64(s.price), channels[s.channel], time.UnixMilli(start + int64(s.millis))}) {
			return
		}
	}
}

func writeCSV(b *testing.B, path string, sales packedSales) {
	var text bytes.Buffer
	for s := range sales.all {
		fmt.Fprintf(&text, "%d,%d,%d,%s,%s\n", s.Auction, s.Bidder, s.Price, s.Channel, s.TS.UTC().Format("2006-01-02 15:04:05.000"))
	}
	must(b, os.WriteFile(path, text.Bytes(), 0o600))
}
