package large

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// WriteRate is the rows a second that a Load sends, in commits of a hundredth as many.
const WriteRate = 100_000

// A Load is a view with a row for each key, and a steady stream of changes to them.
type Load struct {
	// Even spreads the changes over all keys. Otherwise 99% go to 1% of them.
	Even bool

	sums   []int64 // of acknowledged rows, by key
	last   int64   // the key of the last
	random *rand.Rand
}

// NewLoad builds a view of at least so many bytes.
func NewLoad(ctx context.Context, conn *pgx.Conn, viewBytes int, seed uint64) (*Load, error) {
	l := &Load{sums: slices.Repeat([]int64{1}, viewBytes/rowBytes), random: rand.New(rand.NewPCG(seed, 0))}
	err := execute(ctx, conn, "CREATE STREAM s "+columns, "CREATE MATERIALIZED VIEW v AS "+Jobs[0].view)
	if err == nil {
		err = fill(ctx, conn, "s", len(l.sums))
	}
	if err != nil {
		return nil, err
	}
	return l, l.Check(ctx, conn)
}

// Write sends changes for some time, and returns the 99th percentile of how long a commit took.
func (l *Load) Write(ctx context.Context, conn *pgx.Conn, length time.Duration) (time.Duration, error) {
	var waits []time.Duration
	for began := time.Now(); time.Since(began) < length; {
		time.Sleep(time.Until(began.Add(time.Duration(len(waits)) * time.Second / 100)))
		sent := time.Now()
		err := copyRows(ctx, conn, "s", WriteRate/100, false, func(int) (k, v int64) {
			l.last = drawKey(l.random, len(l.sums), l.Even)
			l.sums[l.last]++
			return l.last, 1
		})
		if waits = append(waits, time.Since(sent)); err != nil {
			return 0, err
		}
	}
	if rate := float64(len(waits)) / length.Seconds(); rate < 95 {
		return 0, fmt.Errorf("the server took only %.0f commits a second", rate)
	}
	slices.Sort(waits)
	return waits[len(waits)*99/100], nil
}

// Check reads the key of the last acknowledged row.
func (l *Load) Check(ctx context.Context, conn *pgx.Conn) error {
	return expect(ctx, conn, fmt.Sprintf("SELECT v::bigint FROM v WHERE k = %d", l.last), l.sums[l.last])
}
