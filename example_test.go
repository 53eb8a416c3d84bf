package streamsql_test

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"slices"
	"time"

	"github.com/streamsql/streamsql"
)

type Bid struct {
	Auction int
	Price   int
	TS      time.Time
}

// at returns a time so many seconds after a noon.
func at(second int) time.Time { return time.Date(2024, 1, 1, 12, 0, second, 0, time.UTC) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	db, err := streamsql.OpenInMemory()
	check(err)
	defer db.Close()

	_, err = db.Exec(ctx, `CREATE STREAM bids (auction int, price int, ts timestamptz, WATERMARK FOR ts AS ts)`)
	check(err)
	check(streamsql.Append(ctx, db, "bids", []Bid{{1, 100, at(1)}, {1, 120, at(6)}, {1, 150, at(13)}}))

	type Window struct {
		WindowStart time.Time
		Highest     int
	}
	for w, err := range streamsql.Query[Window](ctx, db, `
		SELECT window_start, max(price) AS highest FROM TUMBLE(bids, ts, $1)
		GROUP BY window_start EMIT ON WINDOW CLOSE`, 10*time.Second) {
		check(err)
		fmt.Println(w.WindowStart.Format(time.TimeOnly), w.Highest)
		break // the next window would come when a later bid closed it
	}
	// Output: 12:00:00 120
}

func ExampleSubscribe() {
	ctx := context.Background()
	db, err := streamsql.OpenInMemory()
	check(err)
	defer db.Close()
	_, err = db.Exec(ctx, `
		CREATE TABLE votes (who text);
		CREATE MATERIALIZED VIEW tally AS SELECT count(*) FROM votes`)
	check(err)

	var last streamsql.Epoch // a program would store this
	for _, who := range []string{"ann", "bob"} {
		_, err = db.Exec(ctx, `INSERT INTO votes VALUES ($1)`, who)
		check(err)
		for changes, err := range streamsql.Subscribe[int](ctx, db, "tally", last) {
			check(err)
			fmt.Println("removed", changes.Removed, "added", changes.Added)
			last = changes.Epoch
			break
		}
	}
	// Output:
	// removed [] added [1]
	// removed [1] added [2]
}

func ExampleFunction() {
	db, err := streamsql.OpenInMemory(streamsql.Function("unescape", url.QueryUnescape))
	check(err)
	defer db.Close()

	for _, text := range []string{"caf%C3%A9", "100%"} {
		fmt.Println(streamsql.Collect(streamsql.Query[string](context.Background(), db, `SELECT unescape($1)`, text)))
	}
	// Output:
	// [café] <nil>
	// [] Go function "unescape" failed: invalid URL escape "%" (SQLSTATE 38000)
}

func ExampleAggregate() {
	runnerUp := func(ascending []int) (int, error) { return ascending[max(0, len(ascending)-2)], nil }
	db, err := streamsql.OpenInMemory(streamsql.Aggregate("runner_up", runnerUp))
	check(err)
	defer db.Close()

	fmt.Println(streamsql.Collect(streamsql.Query[int](context.Background(), db,
		`SELECT runner_up(price) FROM (VALUES (120), (150), (100)) AS bids (price)`)))
	// Output: [120] <nil>
}

func ExampleReducer() {
	type Trade struct{ Price, Volume int64 }
	type Sums struct{ Turnover, Volume int64 }
	db, err := streamsql.OpenInMemory(streamsql.Reducer("vwap",
		func(s Sums, t Trade, times int64) Sums {
			return Sums{s.Turnover + times*t.Price*t.Volume, s.Volume + times*t.Volume}
		},
		func(a, b Sums) Sums { return Sums{a.Turnover + b.Turnover, a.Volume + b.Volume} },
		func(s Sums) (float64, error) { return float64(s.Turnover) / float64(s.Volume), nil },
	))
	check(err)
	defer db.Close()

	fmt.Println(streamsql.Collect(streamsql.Query[float64](context.Background(), db,
		`SELECT vwap(price, volume) FROM (VALUES (10, 3), (20, 1)) AS trades (price, volume)`)))
	// Output: [12.5] <nil>
}

func ExampleFlow() {
	ctx := context.Background()
	bids := slices.Values([]Bid{{1, 100, at(1)}, {1, 5, at(2)}, {1, 120, at(6)}, {2, 150, at(13)}})
	db, err := streamsql.OpenInMemory(streamsql.Source("bids", bids))
	check(err)
	defer db.Close()
	_, err = db.Exec(ctx, `CREATE STREAM bids (auction int, price int, ts timestamptz, WATERMARK FOR ts AS ts)
		WITH (connector = 'go', name = 'bids')`)
	check(err)

	serious := streamsql.Flow{}.Where("price >= $1", 10)
	counted := streamsql.Flow{}.Tumble("ts", 10*time.Second).GroupBy("window_start", "auction").Select("count(*) AS bids")

	type Count struct {
		WindowStart   time.Time
		Auction, Bids int
	}
	for c, err := range streamsql.Run[Count](ctx, db, "bids", serious.Then(counted)) { // until the source ends
		check(err)
		fmt.Println(c.WindowStart.Format(time.TimeOnly), c.Auction, c.Bids)
	}
	// Output:
	// 12:00:00 1 2
	// 12:00:10 2 1
}

func ExampleDB_Attach() {
	ctx := context.Background()
	db, err := streamsql.OpenInMemory(
		streamsql.Source("bids", slices.Values([]Bid{{1, 100, at(1)}, {1, 5, at(2)}, {2, 9000, at(13)}})),
		streamsql.Sink("pager", func(_ context.Context, d streamsql.Delivery[Bid]) error {
			for _, bid := range d.Added {
				fmt.Println("alert: auction", bid.Auction)
			}
			return nil
		}))
	check(err)
	defer db.Close()
	_, err = db.Exec(ctx, `CREATE STREAM bids (auction int, price int, ts timestamptz) WITH (connector = 'go', name = 'bids')`)
	check(err)

	var rows streamsql.Flow
	check(db.Attach(ctx, "bids", rows.Where("price >= 10").View("serious",
		rows.Select("sum(price)").View("turnover"),
		rows.Where("price > $1", 1000).Sink("alerts", "pager"),
	)))
	check(db.Wait(ctx))
	fmt.Println(streamsql.Collect(streamsql.Query[int](ctx, db, `TABLE turnover`)))
	// Output:
	// alert: auction 2
	// [9100] <nil>
}
