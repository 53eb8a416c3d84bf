package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"github.com/spf13/cobra"
)

// Customers take turns at the orders, so that sessions end, and orders come a little out of order.
const demoStreams = `CREATE STREAM orders (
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

var demoViews = []struct{ name, title, query string }{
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

const demoWelcome = `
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

func demoCommand() *cobra.Command {
	options := serverOptions{httpAddress: "127.0.0.1:7480"}
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Serve a built-in live stream, and print its windows as they close",
		Example: "  streamsql demo\n  streamsql demo --listen 127.0.0.1:5433 --http 127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return options.open(func(s *servers) error { return demo(cmd.Context(), s) })
		},
	}
	options.addFlags(cmd, "warn")
	return cmd
}

// demo serves until ctx ends, even if a user drops what it prints.
func demo(ctx context.Context, s *servers) error {
	setup := demoStreams
	for _, view := range demoViews {
		setup += ";\nCREATE MATERIALIZED VIEW " + view.name + " AS" + view.query
	}
	err := withConsole(s.engine, newTableLayout, io.Discard, func(c *console) error { return c.run(ctx, script{"demo", setup}) })
	if err != nil {
		return err
	}
	address := s.wire.Addr().(*net.TCPAddr)
	fmt.Printf(demoWelcome, address.IP, address.Port)
	if s.http != nil {
		fmt.Printf("Or open the console in a browser:\n\n  %s\n\n", s.http.URL())
	}

	var tasks sync.WaitGroup
	defer tasks.Wait()
	start := func(out io.Writer, task func(*console) error) {
		tasks.Go(func() {
			if err := withConsole(s.engine, newTableLayout, out, task); err != nil && ctx.Err() == nil {
				fmt.Fprintln(os.Stderr, err)
			}
		})
	}
	for _, view := range demoViews {
		follow := script{view.name, "SELECT * FROM " + view.name + " EMIT ON WINDOW CLOSE"}
		start(titled(view.title), func(c *console) error { return c.run(ctx, follow) })
	}
	return s.serve(ctx)
}

// titled prints each table under a title, in one write so that those of different views do not mix.
type titled string

func (t titled) Write(table []byte) (int, error) {
	_, err := fmt.Printf("%s\n%s", t, table)
	return len(table), err
}
