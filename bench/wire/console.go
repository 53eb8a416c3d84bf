package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/streamsql/streamsql/bench/result"
)

// consolePolls are the console's own scripts, at the pace of its poll.js. No one page runs them all.
var consolePolls = map[string]time.Duration{
	"status": 2 * time.Second, "views": 2 * time.Second, "dataflow": 2 * time.Second, "objects": 10 * time.Second, "definition": 10 * time.Second,
}

var consoleObject = strings.NewReplacer(":schema", "'public'", ":name", "'totals'", ":relation", "totals")

const (
	liveQuery = "SELECT window_start, count(*), max(price) FROM TUMBLE(events, ts, INTERVAL '1 second') GROUP BY window_start EMIT ON WINDOW CLOSE"
	copyRows  = 100_000
)

// A Console says what a browser is doing to the server.
type Console struct{ Polls, Watches bool }

// UnderConsole measures rows a second into a stream with a windowed view, by ConsoleInsert or ConsoleCopy.
func (t Target) UnderConsole(ctx context.Context, name string, console Console) (figure result.Figure, err error) {
	if err := t.execute(ctx, t.createWindowed("events", eventColumns, "ts")...); err != nil {
		return figure, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if console.Polls {
		for script, period := range consolePolls {
			go func() { cancel(t.poll(ctx, script, period)) }()
		}
	}
	if console.Watches {
		go func() { cancel(cmp.Or(t.runScript(ctx, liveQuery), errors.New("the live query ended"))) }()
	}
	if name == ConsoleInsert {
		figure, err = t.pgbench(ctx, "prepared", fanOutWriters, insertScript)
	} else {
		figure, err = t.copySteadily(ctx)
	}
	return figure, cmp.Or(context.Cause(ctx), err)
}

// copySteadily repeats a COPY, with later times, for the Duration.
func (t Target) copySteadily(ctx context.Context) (figure result.Figure, err error) {
	conn, err := t.open(ctx)
	if err != nil {
		return figure, err
	}
	defer conn.Close(ctx)
	var rows []byte
	clock := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range copyRows {
		rows = fmt.Appendf(rows, "%d,%d,%d,mobile,%s\n", i%1000, i, i*7919%1_000_000, clock.Format(time.DateTime))
	}
	began, copied := time.Now(), 0
	for ; time.Since(began) < t.Duration; copied += copyRows {
		next := clock.Add(time.Second)
		rows, clock = bytes.ReplaceAll(rows, []byte(clock.Format(time.DateTime)), []byte(next.Format(time.DateTime))), next
		if _, err := conn.CopyFrom(ctx, bytes.NewReader(rows), "COPY events FROM STDIN (FORMAT csv)"); err != nil {
			return figure, err
		}
	}
	err = conn.Exec(ctx, "FLUSH").Close()
	return result.Figure{Value: float64(copied) / time.Since(began).Seconds(), Unit: result.PerSecond}, err
}

// poll runs a script that it has from the server, until that fails or the context ends.
func (t Target) poll(ctx context.Context, script string, period time.Duration) error {
	sql, err := t.request(ctx, http.MethodGet, "/console/sql/"+script+".sql", "")
	for err == nil {
		if err = t.runScript(ctx, consoleObject.Replace(string(sql))); err == nil {
			time.Sleep(period)
		}
	}
	return err
}

func (t Target) runScript(ctx context.Context, sql string) error {
	reply, err := t.request(ctx, http.MethodPost, "/v1/script", sql)
	if _, failure, failed := bytes.Cut(reply, []byte(`{"error":`)); failed {
		return fmt.Errorf("%s: %s", sql, failure)
	}
	return err
}

func (t Target) request(ctx context.Context, method, path, sql string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, t.HTTP+path, strings.NewReader(sql))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/sql")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", path, reply.Status)
	}
	return io.ReadAll(reply.Body)
}
