//go:build long

package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
)

// Everything in the schema is bounded: by its keys, a watermark or a retention.
const schema = `
	CREATE TABLE accounts (id int PRIMARY KEY, balance int, note text) WITH (change_retention = '5 seconds');
	INSERT INTO accounts SELECT n, 0, '' FROM generate_series(0, 999) n;
	CREATE STREAM events (account int, note text, ts timestamptz, WATERMARK FOR ts AS ts - INTERVAL '1 second') WITH (retention = '5 seconds');
	CREATE MATERIALIZED VIEW totals WITH (change_retention = '5 seconds') AS SELECT id / 4 AS branch, sum(balance) FROM accounts GROUP BY 1;
	CREATE MATERIALIZED VIEW richest WITH (change_retention = '5 seconds') AS SELECT * FROM totals ORDER BY sum DESC LIMIT 10;
	CREATE MATERIALIZED VIEW rates WITH (retention = '5 seconds') AS
		SELECT window_end, account, count(*) FROM TUMBLE(events, ts, INTERVAL '2 seconds') GROUP BY 1, 2`

// A role is what some clients do at each turn.
type role struct {
	name    string
	clients int
	rests   time.Duration // between turns, in paces
	turn    func(*client, context.Context) error
}

var roles = []role{
	{"updater", 30, 1, (*client).update},
	{"appender", 30, 1, (*client).append},
	{"reader", 60, 1, (*client).read},
	{"follower", 20, 1, (*client).follow},
	{"stalled subscriber", 20, 1, (*client).stall},
	{"canceller", 20, 3, (*client).cancel},
	{"quitter", 10, 3, (*client).quit},
	{"definer", 10, 4, (*client).define},
}

type client struct {
	id   int
	url  string
	rand *rand.Rand
	conn *pgconn.PgConn
}

func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (c *client) play(ctx context.Context, r role, turns *atomic.Int64) error {
	err := c.connect(ctx)
	defer c.hangUp()
	for err == nil && rest(ctx, time.Duration(c.rand.Int64N(int64(2*r.rests**pace)))) {
		err = r.turn(c, ctx)
		turns.Add(1)
	}
	return err
}

// connect drops any connection that there was, with no goodbye.
func (c *client) connect(ctx context.Context) (err error) {
	c.hangUp()
	c.conn, err = pgconn.Connect(ctx, c.url)
	return err
}

func (c *client) hangUp() {
	if c.conn != nil {
		_ = c.conn.Conn().Close()
	}
}

func (c *client) run(ctx context.Context, sql string) error { return c.conn.Exec(ctx, sql).Close() }

// unless returns an error that has none of some codes.
func unless(err error, codes ...string) error {
	if refusal, is := errors.AsType[*pgconn.PgError](err); is && slices.Contains(codes, refusal.Code) {
		return nil
	}
	return err
}

func (c *client) pick(choices ...string) string { return choices[c.rand.IntN(len(choices))] }

func (c *client) update(ctx context.Context) error {
	return c.run(ctx, fmt.Sprintf("UPDATE accounts SET balance = (balance + id) %% 1000, note = md5('%d') WHERE id / 25 = %d", c.rand.Int(), c.rand.IntN(40)))
}

func (c *client) append(ctx context.Context) error {
	var lines strings.Builder
	for range 20 {
		fmt.Fprintf(&lines, "%d\t%0200x\t%s\n", c.rand.IntN(1000), c.rand.Int(), time.Now().Format(time.RFC3339Nano))
	}
	_, err := c.conn.CopyFrom(ctx, strings.NewReader(lines.String()), "COPY events FROM STDIN")
	return err
}

func (c *client) read(ctx context.Context) error {
	return c.run(ctx, fmt.Sprintf(c.pick(
		"SELECT * FROM accounts WHERE id = %d",
		"SELECT * FROM totals WHERE branch = %d",
		"SELECT sum AS c%d FROM richest",
		"SELECT count(*) FROM rates JOIN accounts ON id = account WHERE balance > %d",
	), c.rand.IntN(1000)))
}

// follow reads some rows and goes away.
func (c *client) follow(ctx context.Context) error {
	ctx, release := context.WithCancel(ctx) // or else it would keep every abandoned result in the heap that is measured
	defer release()
	result := c.conn.ExecParams(ctx, "SUBSCRIBE "+c.pick("totals", "richest", "rates")+" WITH (progress)", nil, nil, nil, nil)
	for range c.rand.IntN(1000) {
		if !result.NextRow() {
			_, err := result.Close()
			return fmt.Errorf("the subscription ended: %w", err)
		}
	}
	return c.connect(ctx)
}

// stall asks for rows and reads none. Half of those that do so stay to the end.
func (c *client) stall(ctx context.Context) error {
	c.conn.Exec(context.Background(), []string{"SUBSCRIBE events", "SUBSCRIBE accounts", "TABLE accounts EMIT CHANGES", "SUBSCRIBE events", "DECLARE c CURSOR WITH HOLD FOR TABLE totals EMIT CHANGES"}[c.id%5])
	if c.id%2 == 0 {
		<-ctx.Done()
	}
	rest(ctx, *length/20)
	return c.connect(ctx)
}

func (c *client) cancel(ctx context.Context) error {
	result := c.conn.Exec(ctx, c.pick("SELECT account, count(*) FROM events GROUP BY 1 EMIT CHANGES", "SUBSCRIBE totals", "SELECT pg_sleep(1000)"))
	ended := make(chan error, 1)
	go func() { ended <- result.Close() }()
	for { // a request that overtakes its statement does nothing
		select {
		case err := <-ended:
			return unless(err, pgerrcode.QueryCanceled)
		case <-time.After(300 * time.Millisecond):
			if err := c.conn.CancelRequest(ctx); err != nil {
				return errors.Join(err, <-ended)
			}
		}
	}
}

// quit leaves a temporary table, a prepared statement and a transaction for the server to clear away.
func (c *client) quit(ctx context.Context) error {
	err := c.run(ctx, `BEGIN; CREATE TEMPORARY TABLE mine AS TABLE totals; COMMIT; PREPARE p AS TABLE mine;
		BEGIN; INSERT INTO events SELECT id, note, now() FROM accounts; SAVEPOINT s; DECLARE c CURSOR FOR TABLE accounts; FETCH c`)
	return errors.Join(err, c.connect(ctx))
}

func (c *client) define(ctx context.Context) error {
	for _, sql := range []string{
		"CREATE TABLE t%d AS SELECT id, note FROM accounts WHERE id < 200",
		"CREATE MATERIALIZED VIEW v%[1]d AS SELECT id, sum FROM t%[1]d JOIN totals ON id = branch",
		"CREATE INDEX ON t%d (id)",
		"ALTER TABLE t%d ADD COLUMN more int DEFAULT 1",
		"CREATE OR REPLACE MATERIALIZED VIEW v%[1]d AS SELECT id, sum + more AS sum FROM t%[1]d JOIN totals ON id = branch",
		"DROP TABLE t%d CASCADE",
	} {
		if err := c.run(ctx, fmt.Sprintf(sql, c.id)); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
		rest(ctx, *pace/4)
	}
	return nil
}
