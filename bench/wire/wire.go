// Package wire measures a server through the PostgreSQL protocol, or HTTP. Each measurement is of a new, empty server.
package wire

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// The measurements' names.
const (
	CopyIn         = "copy-in"
	CopyOut        = "copy-out"
	PostCSV        = "post-csv"
	PostJSON       = "post-json"
	Select         = "select"
	Insert1        = "insert-1"
	Insert32       = "insert-32"
	Values         = "values"
	ValuesPrepared = "values-prepared"
	ReadTable      = "read-table"
	ReadView       = "read-view"
	Latency        = "latency"
	Subscribers    = "subscribers"
	ConsoleInsert  = "console-insert"
	ConsoleCopy    = "console-copy"
	ListRelations  = "list-relations"
	DescribeTable  = "describe-table"
	SchemaColumns  = "schema-columns"
	TableColumns   = "table-columns"
)

// Cases lists them.
var Cases = append([]string{CopyIn, CopyOut, Select, PostCSV, PostJSON, Insert1, Insert32, Values, ValuesPrepared, ReadTable, ReadView, Latency, Subscribers, ConsoleInsert, ConsoleCopy}, CatalogCases...)

// A Target is a server, and how to load it.
type Target struct {
	URL       string
	HTTP      string        // streamsql's URL for that
	Streaming bool          // streamsql, and not PostgreSQL
	Pgbench   string        // the program
	Duration  time.Duration // of a steady load, in whole seconds
}

// either picks the server's spelling.
func (t Target) either(streamsql, postgres string) string {
	if t.Streaming {
		return streamsql
	}
	return postgres
}

// open connects, and runs statements one by one.
func (t Target) open(ctx context.Context, statements ...string) (*pgconn.PgConn, error) {
	conn, err := pgconn.Connect(ctx, t.URL)
	if err != nil {
		return nil, err
	}
	for _, sql := range statements {
		if err := conn.Exec(ctx, sql).Close(); err != nil {
			_ = conn.Close(ctx)
			return nil, fmt.Errorf("%s: %w", sql, err)
		}
	}
	return conn, nil
}

func (t Target) execute(ctx context.Context, statements ...string) error {
	conn, err := t.open(ctx, statements...)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

const eventColumns = "auction bigint, bidder bigint, price bigint, channel text, ts timestamp"

// createEvents makes what the writers fill: a stream, or a table with no index.
func (t Target) createEvents() string {
	return t.either("CREATE STREAM", "CREATE TABLE") + " events (" + eventColumns + ")"
}

// createWindowed makes a stream with a windowed view on it, named totals, or a table with neither view nor index.
func (t Target) createWindowed(name, columns, eventTime string) []string {
	if !t.Streaming {
		return []string{fmt.Sprintf("CREATE TABLE %s (%s)", name, columns)}
	}
	return []string{
		fmt.Sprintf("CREATE STREAM %s (%s, WATERMARK FOR %[3]s AS %[3]s - INTERVAL '4 seconds')", name, columns, eventTime),
		fmt.Sprintf(`CREATE MATERIALIZED VIEW totals AS SELECT window_start, auction, count(*) AS bids, max(price) AS highest
			FROM TUMBLE(%s, %s, INTERVAL '10 seconds') GROUP BY window_start, auction`, name, eventTime),
	}
}
