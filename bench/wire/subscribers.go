package wire

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/streamsql/streamsql/bench/result"
)

const (
	fanOutWriters = 32
	emittedRows   = 10
)

// FanOut measures writers' one-row inserts while so many clients subscribe to a view of them that emits
// 10 rows once a second. It fails unless every subscriber gets those rows.
func (t Target) FanOut(ctx context.Context, subscribers int) (result.Figure, error) {
	if err := t.execute(ctx, t.createEvents(), fmt.Sprintf(`CREATE MATERIALIZED VIEW pulse AS
		WITH arrivals AS (SELECT auction %% %d AS shard, proctime() AS seen_at FROM events)
		SELECT window_start, shard, count(*) FROM TUMBLE(arrivals, seen_at, INTERVAL '1 second') GROUP BY window_start, shard`, emittedRows),
		// This row is each subscriber's first, and shows that it has begun.
		"INSERT INTO events (auction) VALUES (0)",
	); err != nil {
		return result.Figure{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(t.Duration+2*patience, func() { cancel(errors.New("a subscriber did not get its rows")) }).Stop()

	var begun, served sync.WaitGroup
	begun.Add(subscribers)
	served.Add(subscribers)
	for range subscribers {
		go t.subscribe(ctx, cancel, sync.OnceFunc(begun.Done), sync.OnceFunc(served.Done))
	}
	begun.Wait()
	figure, err := t.pgbench(ctx, "prepared", fanOutWriters, insertScript)
	if err == nil {
		served.Wait()
	}
	return figure, errors.Join(context.Cause(ctx), err)
}

// subscribe reads until the context ends. It reports its first row, and then the last that the writers must have caused.
func (t Target) subscribe(ctx context.Context, fail context.CancelCauseFunc, begun, served func()) {
	defer begun()
	defer served()
	conn, err := t.open(ctx)
	if err != nil {
		fail(err)
		return
	}
	defer conn.Close(ctx)
	rows := conn.ExecParams(ctx, "SUBSCRIBE pulse", nil, nil, nil, nil)
	for due := 1 + emittedRows*int(t.Duration.Seconds()); rows.NextRow(); {
		begun()
		if due--; due == 0 {
			served()
		}
	}
	_, err = rows.Close()
	fail(errors.Join(errors.New("a subscription ended"), err))
}
