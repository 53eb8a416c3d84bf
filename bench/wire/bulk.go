package wire

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/bench/result"
)

const bidColumns = "auction bigint, bidder bigint, price bigint, channel text, url text, date_time timestamp, extra text"

// Bulk loads a CSV file of so many bids and reads them back twice. It returns the times of CopyIn, CopyOut and Select.
func (t Target) Bulk(ctx context.Context, path string, rows int) ([]result.Figure, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	conn, err := t.open(ctx, t.createWindowed("bids", bidColumns, "date_time")...)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)

	var figures []result.Figure
	for i, step := range []func() (pgconn.CommandTag, error){
		func() (pgconn.CommandTag, error) { return t.load(ctx, conn, file) },
		func() (pgconn.CommandTag, error) {
			return conn.CopyTo(ctx, io.Discard, "COPY bids TO STDOUT (FORMAT csv)")
		},
		func() (pgconn.CommandTag, error) {
			return conn.ExecParams(ctx, "SELECT * FROM bids", nil, nil, nil, nil).Close()
		},
	} {
		began := time.Now()
		tag, err := step()
		if err != nil {
			return nil, err
		}
		figures = append(figures, result.Figure{Value: time.Since(began).Seconds(), Unit: result.Seconds})
		if tag.RowsAffected() != int64(rows) {
			return nil, fmt.Errorf("got %q for %d rows", tag, rows)
		}
		if i == 0 && !t.Streaming {
			// Otherwise PostgreSQL's first read would pay for setting hint bits and writing pages back.
			if err := t.execute(ctx, "VACUUM bids", "CHECKPOINT"); err != nil {
				return nil, err
			}
		}
	}
	return figures, nil
}

// load returns once the view, too, has taken the rows.
func (t Target) load(ctx context.Context, conn *pgconn.PgConn, csv io.Reader) (pgconn.CommandTag, error) {
	tag, err := conn.CopyFrom(ctx, csv, "COPY bids FROM STDIN (FORMAT csv)")
	if err == nil && t.Streaming {
		err = conn.Exec(ctx, "SELECT count(*) FROM totals").Close()
	}
	return tag, err
}
