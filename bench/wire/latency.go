package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/streamsql/streamsql/bench/result"
)

// OtherInput is the rows a second that arrive, by COPY, while latency is measured.
const OtherInput = 100_000

const (
	chunkRows = 1000
	maxPause  = 4 * time.Millisecond // between probes; random, so that they keep no step with the chunks
	patience  = 30 * time.Second     // for rows that should have come
)

// Latency returns the 99th percentile of the time from sending an insert to another connection's hearing of it.
// In streamsql the insert closes a window, whose row a subscriber gets. In PostgreSQL it notifies a listener.
func (t Target) Latency(ctx context.Context) (result.Figure, error) {
	if err := t.execute(ctx, t.createWindowed("events", eventColumns, "ts")...); err != nil {
		return result.Figure{}, err
	}
	end := time.Now().Add(2 * t.Duration) // a percentile needs more samples than a mean
	ctx, cancel := context.WithDeadline(ctx, end.Add(patience))
	defer cancel()
	figure := result.Figure{Unit: result.Milliseconds}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		figure.InputRate, err = t.feed(ctx, end)
		return err
	})
	group.Go(func() error {
		delays, err := t.probe(ctx, end)
		if err == nil {
			slices.Sort(delays)
			figure.Value = delays[len(delays)*99/100].Seconds() * 1000
		}
		return err
	})
	err := group.Wait()
	return figure, err
}

// feed sends the other input, catching up when it falls behind, and returns the rate that the server took.
func (t Target) feed(ctx context.Context, end time.Time) (float64, error) {
	conn, err := t.open(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	var chunk []byte
	began, rows := time.Now(), 0
	for time.Now().Before(end) {
		stamp := time.Now().UTC().Format("2006-01-02 15:04:05.000")
		chunk = chunk[:0]
		for range chunkRows {
			for _, limit := range [...]int64{1000, 100_000, 1_000_000} {
				chunk = append(strconv.AppendInt(chunk, rand.Int64N(limit), 10), ',')
			}
			chunk = append(append(append(chunk, "mobile,"...), stamp...), '\n')
		}
		if _, err := conn.CopyFrom(ctx, bytes.NewReader(chunk), "COPY events FROM STDIN (FORMAT csv)"); err != nil {
			return 0, err
		}
		rows += chunkRows
		time.Sleep(time.Until(began.Add(time.Duration(rows) * time.Second / OtherInput)))
	}
	return float64(rows) / time.Since(began).Seconds(), nil
}

// probe inserts ticks one at a time, each a second of event time after the last, and times each until it is heard.
func (t Target) probe(ctx context.Context, end time.Time) ([]time.Duration, error) {
	writer, writerErr := pgx.Connect(ctx, t.URL)
	listener, listenerErr := pgx.Connect(ctx, t.URL)
	if err := errors.Join(writerErr, listenerErr); err != nil {
		return nil, err
	}
	defer writer.Close(ctx)
	defer listener.Close(ctx)
	listen, insert := t.listen, "WITH added AS (INSERT INTO ticks VALUES ($1) RETURNING ts) SELECT pg_notify('ticks', ts::text) FROM added"
	if t.Streaming {
		listen, insert = t.subscribeToWindows, "INSERT INTO ticks VALUES ($1)"
	}
	hear, err := listen(ctx, listener)
	if err != nil {
		return nil, err
	}
	var delays []time.Duration
	for tick := firstTick.Add(2 * time.Second); len(delays) == 0 || time.Now().Before(end); tick = tick.Add(time.Second) {
		time.Sleep(rand.N(maxPause))
		sent, written := time.Now(), make(chan error, 1)
		go func() {
			_, err := writer.Exec(ctx, insert, tick)
			written <- err
		}()
		heard, err := hear()
		delays = append(delays, time.Since(sent))
		if err := errors.Join(<-written, err); err != nil {
			return nil, err
		}
		if !heard.Equal(tick) {
			return nil, fmt.Errorf("sent %v and heard of %v", tick, heard)
		}
	}
	return delays, nil
}

var firstTick = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// A hearer waits for word of the next tick.
type hearer func() (time.Time, error)

func (t Target) listen(ctx context.Context, conn *pgx.Conn) (hearer, error) {
	_, err := conn.Exec(ctx, "CREATE TABLE ticks (ts timestamp); LISTEN ticks")
	return func() (time.Time, error) {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return time.Time{}, err
		}
		return time.Parse(time.DateTime, notification.Payload)
	}, err
}

// subscribeToWindows closes one window and hears of it, which shows that the subscription has begun.
func (t Target) subscribeToWindows(ctx context.Context, conn *pgx.Conn) (hearer, error) {
	if err := t.execute(ctx,
		"CREATE STREAM ticks (ts timestamp, WATERMARK FOR ts AS ts)",
		"CREATE MATERIALIZED VIEW closed AS SELECT window_end, count(*) FROM TUMBLE(ticks, ts, INTERVAL '1 second') GROUP BY window_end",
		fmt.Sprintf("INSERT INTO ticks VALUES ('%s'), ('%s')", firstTick.Format(time.DateTime), firstTick.Add(time.Second).Format(time.DateTime)),
	); err != nil {
		return nil, err
	}
	rows, err := conn.Query(ctx, "SUBSCRIBE closed")
	if err != nil {
		return nil, err
	}
	hear := func() (windowEnd time.Time, err error) {
		if !rows.Next() {
			return windowEnd, errors.Join(errors.New("the subscription ended"), rows.Err())
		}
		err = rows.Scan(nil, nil, &windowEnd, nil)
		return windowEnd, err
	}
	_, err = hear()
	return hear, err
}
