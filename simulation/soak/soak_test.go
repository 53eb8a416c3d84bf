//go:build long

// Package soak keeps a server busy for a long time, and fails if what it holds goes on growing.
// The server is in the test's own process, so that its goroutines and heap can be counted.
package soak

import (
	"context"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/pgwire"
)

var (
	length = flag.Duration("length", 3*time.Minute, "how long the soak lasts")
	pace   = flag.Duration("pace", 4*time.Second, "how long a client rests between turns, on average")
)

const samples = 180

// A gauge is something that must not grow. Its median in the last third of the soak may exceed that in the
// middle third by a tenth, and by slack. The first third is left to caches.
type gauge struct {
	name     string
	slack    int64
	read     func() int64
	readings []int64
}

func TestSoak(t *testing.T) {
	dir := t.TempDir()
	url := serve(t, dir)
	first := &client{url: url}
	must(t, first.connect(t.Context()))
	must(t, first.run(t.Context(), schema))
	first.hangUp()

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	var turns atomic.Int64
	id := 0
	for _, r := range roles {
		for range r.clients {
			id++
			c := &client{id: id, url: url, rand: rand.New(rand.NewPCG(uint64(id), 0))}
			running.Go(func() {
				if err := c.play(ctx, r, &turns); ctx.Err() == nil {
					t.Errorf("%s %d: %v", r.name, c.id, err)
					stop()
				}
			})
		}
	}
	gauges := []*gauge{
		{name: "live heap, KiB", slack: 2 << 10, read: liveHeap},
		{name: "resident memory, KiB", slack: 16 << 10, read: resident},
		{name: "goroutines", slack: 10, read: func() int64 { return int64(runtime.NumGoroutine()) }},
		{name: "disk, KiB", slack: 8 << 10, read: func() int64 { return diskUsed(dir) }},
	}
	for i := 0; i < samples && rest(ctx, *length/samples); i++ {
		for _, g := range gauges {
			g.readings = append(g.readings, g.read())
		}
	}
	stop()
	running.Wait()
	t.Logf("%d clients took %d turns", id, turns.Load())
	if !t.Failed() {
		for _, g := range gauges {
			g.judge(t)
		}
	}
}

func (g *gauge) judge(t *testing.T) {
	medians := func(parts int) (each []int64) {
		for part := range slices.Chunk(g.readings, samples/parts) {
			each = append(each, slices.Sorted(slices.Values(part))[len(part)/2])
		}
		return each
	}
	t.Logf("%s: medians %v, peak %d", g.name, medians(6), slices.Max(g.readings))
	if thirds := medians(3); thirds[2] > thirds[1]+thirds[1]/10+g.slack {
		t.Errorf("%s grew from %d to %d", g.name, thirds[1], thirds[2])
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve returns the URL of a server that lasts as long as the test.
func serve(t *testing.T, dir string) string {
	e, err := engine.Open(engine.Config{DataDir: dir, Memory: memory.Least, CheckpointInterval: *pace})
	must(t, err)
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(t, err)
	served := make(chan error)
	go func() { served <- pgwire.Config{}.Serve(t.Context(), listener, e) }()
	t.Cleanup(func() {
		must(t, <-served)
		must(t, e.Close())
	})
	return "postgres://test@" + listener.Addr().String() + "/test?sslmode=disable"
}

// liveHeap forces no collection, which would free disk sooner than a server does.
func liveHeap() int64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return int64(live[0].Value.Uint64() >> 10)
}

// resident counts what Pebble and the grammar hold outside the heap. It is zero on a system with no /proc.
func resident() int64 {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0
	}
	pages, _ := strconv.ParseInt(strings.Fields(string(statm))[1], 10, 64)
	return pages * int64(os.Getpagesize()) >> 10
}

func diskUsed(dir string) (kib int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // files come and go
			kib += info.Size() >> 10
		}
		return nil
	})
	return kib
}
