package large

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Job is a view of the stream s, and perhaps of d, whose state has a row for each key.
type Job struct {
	Name         string
	view, filled string
	// worth is what the values that a key has had, the first of which came with its note, add up to in the view's column v.
	worth func(values) int64
}

type values struct{ count, sum, first, second int64 } // the last two are the greatest

func (s *values) add(v int64) {
	*s = values{s.count + 1, s.sum + v, max(s.first, v), max(s.second, min(s.first, v))}
}

// Jobs lists them.
var Jobs = []Job{
	{"aggregate", "SELECT k, sum(v) AS v, max(note) AS note FROM s GROUP BY k", "s", func(s values) int64 { return s.sum }},
	{"join", "SELECT s.k, s.v + d.v AS v, d.note FROM s JOIN d ON s.k = d.k", "d", func(s values) int64 { return s.sum - 1 + s.count - 1 }},
	{
		"top-n", "SELECT k, v, note FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY v DESC) AS n FROM s) WHERE n <= 2", "s",
		func(s values) int64 { return s.first + s.second },
	},
}

// JobNames returns their names.
func JobNames() (names []string) {
	for _, job := range Jobs {
		names = append(names, job.Name)
	}
	return names
}

// Skewed builds so many bytes of state, and then sends as many rows as there are keys, 99% of them to 1% of the keys.
// It returns how many of those the view took a second, once it has checked the view.
func (j Job) Skewed(ctx context.Context, conn *pgx.Conn, stateBytes int, seed uint64, awaitIdle func() error) (rate float64, err error) {
	const rowsAtOnce = 100_000
	keys := make([]values, stateBytes/rowBytes)
	for k := range keys {
		keys[k].add(1)
	}
	err = execute(ctx, conn, "CREATE STREAM s "+columns, "CREATE STREAM d "+columns, "CREATE MATERIALIZED VIEW v AS "+j.view)
	if err == nil {
		err = fill(ctx, conn, j.filled, len(keys))
	}
	random := rand.New(rand.NewPCG(seed, 0))
	send := func(rows int) {
		for ; err == nil && rows > 0; rows -= rowsAtOnce {
			err = copyRows(ctx, conn, "s", min(rows, rowsAtOnce), false, func(int) (k, v int64) {
				k, v = drawKey(random, len(keys), false), random.Int64N(1e6)
				keys[k].add(v)
				return k, v
			})
		}
		if err == nil {
			err = execute(ctx, conn, "FLUSH")
		}
	}
	if send(0); err == nil {
		err = awaitIdle()
	}
	began := time.Now()
	if send(len(keys)); err != nil {
		return 0, err
	}
	return float64(len(keys)) / time.Since(began).Seconds(), j.check(ctx, conn, keys)
}

// check weighs each row by its key, so that a value under the wrong key shows.
func (j Job) check(ctx context.Context, conn *pgx.Conn, keys []values) error {
	var want int64
	for k, seen := range keys {
		want += j.worth(seen) * int64(1+k%997)
	}
	return expect(ctx, conn, fmt.Sprintf("SELECT sum(v * (1 + k %% 997))::bigint FROM v WHERE note IS NULL OR length(note) = %d", noteBytes), want)
}
