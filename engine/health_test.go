package engine

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/storage"
)

func TestOnlookersChangeNoAnswer(t *testing.T) {
	r := newRig(t, 1)
	queries := []string{
		"SELECT window_end, k, count(*) FROM HOP(s, ts, INTERVAL '1 second', INTERVAL '3 seconds') GROUP BY 1, 2",
		"SELECT window_end, k, count(*) FROM SESSION(s PARTITION BY k, ts, INTERVAL '1 second') GROUP BY 1, 2",
		"SELECT window_end, ts FROM SESSION(s PARTITION BY k, ts, INTERVAL '1 second')",
		"SELECT a.ts, b.ts AS other FROM s a JOIN s b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1 second'",
		"SELECT ts, count(*) OVER (PARTITION BY k ORDER BY ts) FROM s",
		"SELECT k, max(ts) FROM s GROUP BY k",
	}
	r.run("CREATE STREAM s (k int, ts timestamp, WATERMARK FOR ts AS ts)")
	for i, query := range queries {
		r.run(fmt.Sprintf("CREATE MATERIALIZED VIEW v%d AS %s", i, query))
	}
	onlooker, err := r.engine.NewSession(nil)
	r.must(err)
	defer onlooker.Close()
	ctx, stop := context.WithCancel(t.Context())
	var looking sync.WaitGroup
	defer looking.Wait()
	defer stop()
	looking.Go(func() {
		for ctx.Err() == nil {
			if _, err := onlooker.Metrics(ctx); err != nil {
				t.Error(err)
			}
		}
	})
	for first := 0; first < 2000; first += 100 {
		r.run(fmt.Sprintf("INSERT INTO s SELECT i * i %% 23, timestamp '1999-01-01' + i * INTERVAL '70 ms' FROM generate_series(%d, %d) i", first, first+99))
	}
	r.run("FLUSH STREAM s")
	for i, query := range queries {
		if got, want := r.run(fmt.Sprintf("SELECT * FROM v%d ORDER BY 1, 2", i)), r.run(query+" ORDER BY 1, 2"); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s has %d rows as a view, and %d others as a snapshot", query, len(got), len(want))
		}
	}
	if counts := r.run("SELECT DISTINCT rows_in FROM streamsql.operators WHERE kind = 'Scan'"); !slices.Equal(counts, []string{"2000"}) {
		t.Errorf("the scans have counted %v rows", counts)
	}
}

// logLines takes a log, one line at a time.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func TestTheLogTellsOfTheDiskFloor(t *testing.T) {
	r, disk, lines := &rig{tb: t}, &smallDisk{FS: vfs.NewMem()}, make(logLines, 100)
	store, err := storage.OpenOn(disk, "data", 16<<20)
	r.must(err)
	r.engine, err = OpenStore(store, Config{})
	r.must(err)
	defer func() { r.must(r.engine.Close()) }()
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { r.engine.Watch(ctx, slog.New(slog.NewTextHandler(lines, nil))) })
	logged := func(text string) func() bool {
		return func() bool { return len(lines) > 0 && strings.Contains(<-lines, text) }
	}
	disk.others.Store(disk.free() - smallDiskBytes/8)
	r.eventually("the floor was logged", logged(`msg="writes are refused" code=53100`))
	disk.others.Store(0)
	r.eventually("the room was logged", logged("the disk has room again"))
}
