package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/pgwire"
)

const demoStream = `CREATE STREAM orders (
  customer text, item text, price numeric(6, 2), ts timestamp,
  WATERMARK FOR ts AS ts - INTERVAL '500 milliseconds'
)`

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

To try it yourself, connect from another terminal:

  psql -h %s -p %d

and paste:

  SELECT window_start, count(*), sum(price)
  FROM TUMBLE(orders, ts, INTERVAL '2 seconds')
  GROUP BY window_start
  EMIT ON WINDOW CLOSE;

`

func demoCommand() *cobra.Command {
	var options serverOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a built-in live stream, and print its windows as they close",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return options.open(func(listener net.Listener, e *engine.Engine) error {
				return demo(cmd.Context(), listener, e, options.access.wire)
			})
		},
	}
	options.addFlags(cmd)
	return cmd
}

// demo serves until ctx ends, even if a user drops what it feeds or prints.
func demo(ctx context.Context, listener net.Listener, e *engine.Engine, wire pgwire.Config) error {
	setup := demoStream
	for _, view := range demoViews {
		setup += ";\nCREATE MATERIALIZED VIEW " + view.name + " AS" + view.query
	}
	err := withConsole(e, newTableLayout, io.Discard, func(c *console) error { return c.run(ctx, script{"demo", setup}) })
	if err != nil {
		return err
	}
	address := listener.Addr().(*net.TCPAddr)
	fmt.Printf(demoWelcome, address.IP, address.Port)

	var tasks sync.WaitGroup
	defer tasks.Wait()
	start := func(out io.Writer, task func(*console) error) {
		tasks.Go(func() {
			if err := withConsole(e, newTableLayout, out, task); err != nil && ctx.Err() == nil {
				fmt.Fprintln(os.Stderr, err)
			}
		})
	}
	start(io.Discard, func(c *console) error { return feedOrders(ctx, c) })
	for _, view := range demoViews {
		follow := script{view.name, "SELECT * FROM " + view.name + " EMIT ON WINDOW CLOSE"}
		start(titled(view.title), func(c *console) error { return c.run(ctx, follow) })
	}
	return wire.Serve(ctx, listener, e)
}

// titled prints each table under a title, in one write so that those of different views do not mix.
type titled string

func (t titled) Write(table []byte) (int, error) {
	_, err := fmt.Printf("%s\n%s", t, table)
	return len(table), err
}

// feedOrders has customers take turns, so that sessions end. Orders come a little out of order.
func feedOrders(ctx context.Context, c *console) error {
	const tick, ordersPerTick, visit, disorder = 100 * time.Millisecond, 5, 2500 * time.Millisecond, 300 * time.Millisecond
	customers := []string{"ada", "bo", "chen", "dara", "eli"}
	items := []string{"coffee", "tea", "cake"}
	start, ticks := time.Now(), time.Tick(tick)
	for {
		customer := customers[int(time.Since(start)/visit)%len(customers)]
		rows := make([]string, ordersPerTick)
		for i := range rows {
			at := time.Now().UTC().Add(-rand.N(disorder)).Format(time.DateTime + ".000")
			rows[i] = fmt.Sprintf("('%s', '%s', %.2f, '%s')", customer, items[rand.N(len(items))], 2+6*rand.Float64(), at)
		}
		if err := c.run(ctx, script{"orders", "INSERT INTO orders VALUES " + strings.Join(rows, ", ")}); err != nil {
			return err
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
	}
}
