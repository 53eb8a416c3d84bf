package simulation

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage/crashable"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	seeds     = flag.Uint64("seeds", 40, "how many seeds to run")
	within    = flag.Duration("for", 0, "start no seed after this long")
	heavy     = flag.Bool("heavy", false, "give every seed enough rows, or little enough memory, to spill or compact")
	story     = flag.Bool("story", false, "print the statements, starts and faults of a seed that fails")
)

// patience is how long a seed may take before it counts as hung.
const patience = 5 * time.Minute

var totals struct{ seeds, starts, cuts, errors atomic.Int64 }

func TestSeeds(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // the faults are meant
	debug.SetGCPercent(400)
	began := time.Now()
	for seed := *firstSeed; seed < *firstSeed+*seeds && (*within == 0 || time.Since(began) < *within); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { simulate(t, seed) })
	}
	t.Logf("%d seeds: %d starts, %d cuts at file operations, %d I/O errors", totals.seeds.Load(), totals.starts.Load(), totals.cuts.Load(), totals.errors.Load())
}

// wide notes can come to more than any budget of a scale holds.
const wide = 12_000

// A scale is the size of a seed's data and of its memory.
type scale struct {
	batch   int // the most rows in a statement
	width   int // the most bytes in a note
	keys    int // the values of k
	budgets []memory.Budget
	steps   int
}

// drawScale makes most seeds small, since faults come by the step and cost comes by the row.
func drawScale(r *rand.Rand) scale {
	const ample = 1 << 26
	share := 200
	if *heavy {
		share = 16
	}
	switch n := r.IntN(share); {
	case n < 1: // packs, and commits that are staged
		return scale{batch: 300, width: wide, keys: 100, budgets: []memory.Budget{2 << 20, ample}, steps: 10}
	case n < 4: // enough retractions for compaction
		return scale{batch: 1500, width: 4, keys: pick(r, 10, 1000), budgets: []memory.Budget{512 << 10, 2 << 20, ample, ample}, steps: 20}
	case n < 16: // state and tallies on disk
		return scale{batch: 120, width: 60, keys: pick(r, 10, 200), budgets: []memory.Budget{64 << 10, 64 << 10, 256 << 10, ample}, steps: 20}
	}
	return scale{batch: pick(r, 2, 6, 20), width: 8, keys: pick(r, 3, 12), budgets: []memory.Budget{ample}, steps: 20}
}

// A world is one seed's engine, and the model of what that should hold.
type world struct {
	*testing.T
	scale
	// rand draws the steps. How many starts there are depends on timing, so they draw from a source of their own.
	rand, starts *rand.Rand
	clock        *clockwork.FakeClock
	disk         *disk
	engine       *engine.Engine
	notes        []string
	mayOutgrow   bool // in this start
	outgrown     atomic.Bool

	names     int
	tables    []*table
	views     []*view // each after those that it reads
	dropped   []string
	followers []*follower
}

func simulate(t *testing.T, seed uint64) {
	w := &world{T: t, rand: rand.New(rand.NewPCG(seed, 0)), starts: rand.New(rand.NewPCG(seed, 1)), clock: clockwork.NewFakeClockAt(firstEvent.AddDate(0, 0, 1))}
	totals.seeds.Add(1)
	w.scale = drawScale(w.rand)
	replay := fmt.Sprintf("replay with: go test ./simulation -seed %d -seeds 1 -heavy=%t -story -count 20 -failfast", seed, *heavy)
	defer time.AfterFunc(patience, func() { hung(replay) }).Stop()
	defer func() {
		if w.stop(); t.Failed() && *story {
			t.Log(strings.Join(w.notes, "\n"))
		} else if t.Failed() {
			t.Log(replay)
		}
	}()
	w.start(crashable.New())
	w.setUp()
	for i := 0; i < w.steps && !t.Failed(); i++ {
		w.step()
	}
	w.cutPower()
	w.check()
}

// hung prints the replay last, where a log that is cut short still has it.
func hung(replay string) {
	_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
	fmt.Fprintln(os.Stderr, "hung;", replay)
	os.Exit(1)
}

func (w *world) note(format string, args ...any) {
	if *story {
		w.notes = append(w.notes, fmt.Sprintf(format, args...))
	}
}

func (w *world) newName(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
