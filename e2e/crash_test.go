package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	kills            = 20
	rowsPerStatement = 7
)

// Each writer has a stream of its own and writes in time order, so that no row is late and every window
// can be worked out from the rows alone.
var crashWindows = map[string]string{
	"tumble":  "TUMBLE(%s, ts, INTERVAL '10 seconds')",
	"hop":     "HOP(%s, ts, INTERVAL '10 seconds', INTERVAL '30 seconds')",
	"session": "SESSION(%s, ts, INTERVAL '2 seconds')",
}

// A writer fills one stream with rows numbered from 0.
type writer struct {
	stream       string
	copies       bool
	acknowledged int // rows
}

// secondOf gives each row's time. After every fifth row comes a pause that ends a session.
func secondOf(n int) int { return n + n/5*3 }

func timestamp(second int) string {
	return time.Date(2024, 1, 1, 0, 0, second, 0, time.UTC).Format(time.DateTime)
}

func (w *writer) create(t *testing.T, conn *pgconn.PgConn) {
	query(t, conn, "CREATE STREAM "+w.stream+" (n int, ts timestamp, WATERMARK FOR ts AS ts)")
	for kind, window := range crashWindows {
		query(t, conn, fmt.Sprintf("CREATE MATERIALIZED VIEW %s_%s AS SELECT window_start, count(*), sum(n) FROM %s GROUP BY window_start, window_end",
			w.stream, kind, fmt.Sprintf(window, w.stream)))
	}
	query(t, conn, fmt.Sprintf("CREATE MATERIALIZED VIEW %[1]s_totals AS SELECT n %% 100 AS k, sum(n) FROM %[1]s GROUP BY 1", w.stream))
}

func (w *writer) write(ctx context.Context, conn *pgconn.PgConn) (err error) {
	var values, lines []string
	for n := w.acknowledged; n < w.acknowledged+rowsPerStatement; n++ {
		values = append(values, fmt.Sprintf("(%d, '%s')", n, timestamp(secondOf(n))))
		lines = append(lines, fmt.Sprintf("%d\t%s\n", n, timestamp(secondOf(n))))
	}
	if w.copies {
		_, err = conn.CopyFrom(ctx, strings.NewReader(strings.Join(lines, "")), "COPY "+w.stream+" FROM STDIN")
	} else {
		err = conn.Exec(ctx, "INSERT INTO "+w.stream+" VALUES "+strings.Join(values, ", ")).Close()
	}
	if err == nil {
		w.acknowledged += rowsPerStatement
	}
	return err
}

// check requires every acknowledged row, all or none of the statement that was cut off, and the closed windows.
func (w *writer) check(t *testing.T, conn *pgconn.PgConn) {
	rows := query(t, conn, "SELECT n FROM "+w.stream+" ORDER BY n")
	if len(rows) != w.acknowledged && len(rows) != w.acknowledged+rowsPerStatement {
		t.Fatalf("%s has %d rows, and %d were acknowledged", w.stream, len(rows), w.acknowledged)
	}
	for n, row := range rows {
		if row != strconv.Itoa(n) {
			t.Fatalf("%s has row %s in place of %d", w.stream, row, n)
		}
	}
	w.acknowledged = len(rows)
	for kind := range crashWindows {
		got, want := query(t, conn, "SELECT * FROM "+w.stream+"_"+kind+" ORDER BY 1"), closedWindows(kind, len(rows))
		if !slices.Equal(got, want) {
			same := 0
			for same < min(len(got), len(want)) && got[same] == want[same] {
				same++
			}
			t.Fatalf("%s_%s, after %d equal windows:\n got %.300s\nwant %.300s", w.stream, kind, same, fmt.Sprint(got[same:]), fmt.Sprint(want[same:]))
		}
	}
}

// closedWindows works out a view from the first so many rows.
func closedWindows(kind string, rows int) []string {
	type window struct{ start, count, sum int }
	var windows []*window
	byStart := map[int]*window{}
	watermark := secondOf(rows - 1)
	add := func(start, n int) {
		if byStart[start] == nil {
			byStart[start] = &window{start: start}
			windows = append(windows, byStart[start])
		}
		byStart[start].count++
		byStart[start].sum += n
	}
	size := map[string]int{"tumble": 10, "hop": 30}[kind]
	for n := range rows {
		if kind == "session" && n/5 < (rows-1)/5 {
			add(secondOf(n/5*5), n)
		}
		for end := secondOf(n)/10*10 + 10; end <= min(secondOf(n)+size, watermark); end += 10 {
			add(end-size, n)
		}
	}
	var lines []string
	for _, w := range windows {
		lines = append(lines, fmt.Sprintf("%s %d %d", timestamp(w.start), w.count, w.sum))
	}
	return lines
}

func TestKilledDuringWrites(t *testing.T) {
	t.Parallel()
	killDuringWrites(t, kills)
}

// killDuringWrites has a follower of each of some relations read on through every kill, and resume after it.
func killDuringWrites(t *testing.T, kills int, followed ...string) {
	var followers []*follower
	for _, relation := range followed {
		followers = append(followers, &follower{relation: relation, rows: map[string]int{}})
	}
	random, dataDir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	writers := []*writer{{stream: "a"}, {stream: "b"}, {stream: "c", copies: true}}
	for round := 0; ; round++ {
		server := startServer(t, dataDir, "--checkpoint-interval", "10ms", "--workers", strconv.Itoa(1+random.IntN(3)))
		conn := connect(t, server)
		for _, w := range writers {
			if round == 0 {
				w.create(t, conn)
			}
			w.check(t, conn)
		}
		if round == kills {
			for _, f := range followers {
				f.catchUp(t, server)
			}
			must(t, server.Stop())
			return
		}
		var warm, stopped sync.WaitGroup
		for _, f := range followers {
			conn := connect(t, server)
			stopped.Go(func() { f.follow(t, conn, func(int) bool { return false }) })
		}
		for _, w := range writers {
			ctx, conn, least := testContext(t), connect(t, server), 1+random.IntN(40)
			warm.Add(1)
			stopped.Go(func() { w.writeUntilKilled(ctx, t, conn, least, sync.OnceFunc(warm.Done)) })
		}
		warm.Wait()
		server.Kill()
		stopped.Wait()
	}
}

// writeUntilKilled calls warm after the least number of statements, and goes on writing.
func (w *writer) writeUntilKilled(ctx context.Context, t *testing.T, conn *pgconn.PgConn, least int, warm func()) {
	defer warm()
	for written := 0; ; written++ {
		if written == least {
			warm()
		}
		if err := w.write(ctx, conn); err != nil {
			if _, refused := errors.AsType[*pgconn.PgError](err); refused || written < least {
				t.Errorf("writing to %s: %v", w.stream, err)
			}
			return
		}
	}
}
