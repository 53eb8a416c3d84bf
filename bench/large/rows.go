// Package large measures streamsql on state that is larger than its memory, or too large to read at a restart.
package large

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Budget is the memory within which a server must work.
const (
	Budget      = "128MB"
	BudgetBytes = 128e6
)

// The names of the measurements that are not Jobs.
const (
	OneCopy   = "one-copy"
	Commit    = "commit"
	FirstRead = "first-read"
	// Even ends the name of one whose rows fall on all keys alike.
	Even = "-even"
)

const (
	columns   = "(k bigint, v bigint, note text)"
	noteBytes = 220
	// rowBytes is the least that a stored row with a note takes.
	rowBytes = 24 + noteBytes
)

var filler = strings.Repeat("the quick brown fox ", noteBytes/20+1)

// drawKey draws one of so many keys: evenly, or 99% of the time from 1% of them.
func drawKey(random *rand.Rand, keys int, even bool) int64 {
	k := random.Int64N(int64(keys))
	if !even && random.IntN(100) > 0 {
		k -= k % 100
	}
	return k
}

// copyRows sends n rows in one COPY. One that is noted has a note that begins with its key.
func copyRows(ctx context.Context, conn *pgx.Conn, target string, n int, noted bool, row func(i int) (k, v int64)) error {
	r, w := io.Pipe()
	defer r.Close()
	go func() {
		out := bufio.NewWriterSize(w, 256<<10)
		for i := range n {
			k, v := row(i)
			line := append(strconv.AppendInt(append(strconv.AppendInt(out.AvailableBuffer(), k, 10), ','), v, 10), ',')
			if start := len(line); noted {
				line = strconv.AppendInt(line, k, 10)
				line = append(line, filler[:noteBytes-(len(line)-start)]...)
			}
			if _, err := out.Write(append(line, '\n')); err != nil {
				break
			}
		}
		w.CloseWithError(out.Flush())
	}()
	_, err := conn.PgConn().CopyFrom(ctx, r, "COPY "+target+" FROM STDIN (FORMAT csv)")
	return err
}

// fill gives each of so many keys a noted row, whose value is 1.
func fill(ctx context.Context, conn *pgx.Conn, target string, keys int) error {
	return copyRows(ctx, conn, target, keys, true, func(i int) (k, v int64) { return int64(i), 1 })
}

func execute(ctx context.Context, conn *pgx.Conn, statements ...string) error {
	for _, sql := range statements {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}

// expect checks the one number that a query gives.
func expect(ctx context.Context, conn *pgx.Conn, sql string, want int64) error {
	var got int64
	if err := conn.QueryRow(ctx, sql).Scan(&got); err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	if got != want {
		return fmt.Errorf("%s gave %d, not %d", sql, got, want)
	}
	return nil
}

// Copy loads so many bytes of rows in one statement, into a stream with a view on it.
func Copy(ctx context.Context, conn *pgx.Conn, bytes int) error {
	rows := bytes / noteBytes
	err := execute(ctx, conn, "CREATE STREAM s "+columns, "CREATE MATERIALIZED VIEW v AS SELECT k % 1000 AS k, sum(length(note)) AS n FROM s GROUP BY 1")
	if err == nil {
		err = fill(ctx, conn, "s", rows)
	}
	if err != nil {
		return err
	}
	return expect(ctx, conn, "SELECT sum(n)::bigint FROM v", int64(rows)*noteBytes)
}
