// Package demo has the streams and views of `streamsql demo`, which are plain SQL, and prints their results.
package demo

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/script"
	"github.com/streamsql/streamsql/script/layout"
)

// Customers take turns at the orders, so that sessions end, and orders come a little out of order.
const streams = `CREATE STREAM orders (
  id bigint, arrived timestamp,
  customer text GENERATED ALWAYS AS ((ARRAY['ada', 'bo', 'chen', 'dara', 'eli'])[1 + (id / 125 % 5)::int]),
  item text GENERATED ALWAYS AS ((ARRAY['coffee', 'tea', 'cake'])[1 + (id * id % 101 % 3)::int]),
  price numeric(6, 2) GENERATED ALWAYS AS (2 + id * id % 601 / 100.0),
  ts timestamp GENERATED ALWAYS AS (arrived - id * 97 % 300 * INTERVAL '1 millisecond'),
  WATERMARK FOR ts AS ts - INTERVAL '500 milliseconds'
) WITH (connector = 'counter', rate = 50, retention = '1 hour');

CREATE STREAM auction_bids (
  auction bigint, bidder bigint, price bigint, channel text, date_time timestamp,
  WATERMARK FOR date_time AS date_time - INTERVAL '3 seconds'
) WITH (connector = 'nexmark', table = 'bid', rate = 1000)`

var views = []struct{ name, title, query string }{
	{"sales", "TUMBLE: each item's sales, every 3 seconds", `
		SELECT window_start, window_end, item, count(*) AS orders, sum(price) AS revenue
		FROM TUMBLE(orders, ts, INTERVAL '3 seconds')
		GROUP BY window_start, window_end, item`},
	{"trend", "HOP: the last 20 seconds, every 5 seconds", `
		SELECT window_start, window_end, count(*) AS orders, max(price) AS dearest
		FROM HOP(orders, ts, INTERVAL '5 seconds', INTERVAL '20 seconds')
		GROUP BY window_start, window_end`},
	{"visits", "SESSION: a customer's orders, until a pause of 1 second", `
		SELECT window_start, window_end, customer, count(*) AS orders, sum(price) AS spent
		FROM SESSION(orders PARTITION BY customer, ts, INTERVAL '1 second')
		GROUP BY window_start, window_end, customer`},
}

const welcome = `
Orders flow into the stream "orders", and the views "sales", "trend" and "visits"
are printed below as their windows close. Nothing is stored. Ctrl-C stops the demo.
The stream "auction_bids" has the bids of the Nexmark benchmark, for queries of your own.

To try it yourself, connect from another terminal:

  psql -h %s -p %d

and paste:

  SELECT window_start, count(*), sum(price)
  FROM TUMBLE(orders, ts, INTERVAL '2 seconds')
  GROUP BY window_start
  EMIT ON WINDOW CLOSE;

`

// Create makes the streams and views.
func Create(ctx context.Context, e *engine.Engine) error {
	setup := streams
	for _, view := range views {
		setup += ";\nCREATE MATERIALIZED VIEW " + view.name + " AS" + view.query
	}
	return run(ctx, e, script.Script{Name: "demo", SQL: setup}, io.Discard)
}

// Welcome says what is shown, and how to reach the server at an address.
func Welcome(address *net.TCPAddr) string { return fmt.Sprintf(welcome, address.IP, address.Port) }

// Print prints the windows of each view as they close, until ctx ends or a user drops the view.
func Print(ctx context.Context, e *engine.Engine) {
	var followers sync.WaitGroup
	defer followers.Wait()
	for _, view := range views {
		followers.Go(func() {
			follow := script.Script{Name: view.name, SQL: "SELECT * FROM " + view.name + " EMIT ON WINDOW CLOSE"}
			if err := run(ctx, e, follow, titled(view.title)); err != nil && ctx.Err() == nil {
				fmt.Fprintln(os.Stderr, err)
			}
		})
	}
}

func run(ctx context.Context, e *engine.Engine, s script.Script, out io.Writer) error {
	return script.Config{Layout: layout.Table, Out: out}.With(e, func(c *script.Client) error { return c.Run(ctx, s) })
}

// titled prints each table under a title, in one write so that those of different views do not mix.
type titled string

func (t titled) Write(table []byte) (int, error) {
	_, err := fmt.Printf("%s\n%s", t, table)
	return len(table), err
}
