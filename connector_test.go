package streamsql_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/streamsql/streamsql"
)

const perWindow = `CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM TUMBLE(bids, ts, '10 s') GROUP BY window_start`

func TestSourceAcrossRestarts(t *testing.T) {
	dir, given, never := t.TempDir(), make(chan struct{}), make(chan struct{})
	defer close(never)
	db := open(t, dir, streamsql.Source("bids", func(yield func(Bid) bool) {
		_ = yield(Bid{1, 1, at(1)}) && yield(Bid{2, 1, at(11)}) && yield(Bid{3, 1, at(2)})
		close(given)
		<-never
	}))
	db.exec(`CREATE STREAM bids ` + bidColumns + fromGo + ";" + perWindow)
	fails(t, db.try(`CREATE STREAM again `+bidColumns+fromGo), "55006")
	fails(t, db.try(`CREATE STREAM other (auction int)`+fromGo), "42703")
	<-given
	must(t, db.Close())

	_, err := streamsql.Open(dir)
	fails(t, err, "42704", `stream bids: the Go source "bids" is not registered`)
	more := streamsql.Source("bids", slices.Values([]Bid{{4, 1, at(3)}, {5, 1, at(12)}}))
	for range 2 { // the second time, it has ended
		db = open(t, dir, more)
		must(t, db.Wait(t.Context()))
		db.expect(`SELECT auction, _late FROM bids`, "1 false; 2 false; 3 true; 4 true; 5 false")
		db.expect(`TABLE v EMIT FINAL`, "1; 2")
		must(t, db.Close())
	}
}

func TestTimeMovesWhileASourceIsSilent(t *testing.T) {
	bids := make(chan Bid, 1)
	defer close(bids)
	db := open(t, "", streamsql.Source("bids", func(yield func(Bid) bool) {
		for bid := range bids {
			if !yield(bid) {
				return
			}
		}
	}))
	db.exec(`CREATE STREAM bids ` + bidColumns + ` WITH (connector = 'go', name = 'bids', idle_timeout = '200 ms'); ` +
		perWindow + ` EMIT ON WINDOW CLOSE ALLOWED LATENESS INTERVAL '36500 days'`) // so that a slow start changes nothing
	db.exec(`FLUSH STREAM bids TO $1`, at(5))
	bids <- Bid{1, 1, at(1)}
	db.expect(`SELECT _late FROM bids LIMIT 1 EMIT FINAL`, "true")
	db.expect(`TABLE v LIMIT 1 EMIT CHANGES`, "+ 1")
}

func TestCloseStoresWhatASourceHasGiven(t *testing.T) {
	dir, given, stopped := t.TempDir(), 0, make(chan struct{})
	db := open(t, dir, streamsql.Source("bids", func(yield func(int) bool) {
		defer close(stopped)
		for yield(given) {
			given++
		}
	}))
	db.exec(`CREATE STREAM s (n bigint)` + fromGo)
	must(t, db.Close())
	<-stopped
	db = open(t, dir, streamsql.Source("bids", slices.Values([]int{})))
	db.expect(`SELECT count(*) = $1 FROM s`, "true", given)
}

func TestBadRowStopsItsSourceAlone(t *testing.T) {
	for code, last := range map[string]func() *string{
		"23502": func() *string { return nil }, "22P02": func() *string { return new("x") },
		"22021": func() *string { return new("\xff") }, "38000": func() *string { panic("oops") },
	} {
		created := make(chan struct{})
		db := open(t, "", streamsql.Source("bids", func(yield func(*string) bool) {
			<-created
			_ = yield(new("1")) && yield(new("2")) && yield(last()) && yield(new("4"))
		}))
		db.exec(`CREATE STREAM s (n int NOT NULL)` + fromGo)
		close(created)
		fails(t, db.Wait(t.Context()), code, `Go source "bids"`)
		db.expect(`TABLE s`, "1; 2")
	}
}

func TestResumableSourceStoresEachRowOnce(t *testing.T) {
	const rows = 3000
	var failed atomic.Bool
	upTo := func(end int64) streamsql.Option {
		return streamsql.ResumableSource("bids", func(ctx context.Context, stored int64) iter.Seq2[Bid, error] {
			return func(yield func(Bid, error) bool) {
				for n := stored; n < end; n++ {
					var err error
					if n == 1000 && !failed.Swap(true) {
						err = errors.New("a hiccup")
					}
					if !yield(Bid{int(n % 2), int(n), at(int(n))}, err) {
						return
					}
				}
				if end < rows {
					<-ctx.Done()
				}
			}
		})
	}
	dir := t.TempDir()
	db := open(t, dir, upTo(2000))
	db.exec(`CREATE STREAM bids ` + bidColumns + fromGo)
	must(t, errorOf[int](db, `SELECT price FROM bids WHERE price = 1999 LIMIT 1 EMIT FINAL`))

	db = open(t, crashed(t, dir), upTo(rows))
	db.exec(`CREATE TABLE latest (auction int PRIMARY KEY, price int, ts timestamp)` + fromGo)
	must(t, db.Wait(t.Context()))
	db.expect(`SELECT count(*), count(DISTINCT price) FROM bids`, "3000 3000")
	db.expect(`SELECT auction, price FROM latest ORDER BY 1`, "0 2998; 1 2999")
}

// A recorder is a sink that fails while it is told to.
type recorder struct {
	broken     atomic.Bool
	deliveries []streamsql.Delivery[int]
}

func (r *recorder) sink() streamsql.Option {
	return streamsql.Sink("recorder", func(_ context.Context, d streamsql.Delivery[int]) error {
		if r.broken.Load() {
			panic("broken")
		}
		d.Origin = ""
		r.deliveries = append(r.deliveries, d)
		return nil
	})
}

func TestSinkMissesNothing(t *testing.T) {
	dir, r := t.TempDir(), new(recorder)
	db := open(t, dir, r.sink())
	db.exec(`CREATE TABLE t (n int); INSERT INTO t VALUES (1); CREATE SINK s WITH (connector = 'go', name = 'recorder') AS TABLE t`)
	fails(t, db.try(`CREATE SINK wide WITH (connector = 'go', name = 'recorder') AS SELECT n, n AS m FROM t`), "42804")
	r.broken.Store(true)
	db.exec(`UPDATE t SET n = 2`)
	fails(t, db.try(`FLUSH`), "38000", "broken")
	must(t, db.Close())

	r.broken.Store(false)
	open(t, dir, r.sink()).exec(`FLUSH`)
	equal(t, r.deliveries, []streamsql.Delivery[int]{{Number: 1, Added: []int{1}}, {Number: 2, Removed: []int{1}, Added: []int{2}}})
}
