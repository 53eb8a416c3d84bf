package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/streamsql/streamsql/storage/crashable"
)

// A fault comes at a file operation.
type fault struct {
	path   string // only operations on paths that contain it count
	reads  bool   // reads count, and not writes
	after  int    // how many pass first
	errors int    // how many then fail; with none, the power is cut
}

func (f fault) String() string {
	return fmt.Sprintf("%d errors after %d operations on %q, reads: %t", f.errors, f.after, f.path, f.reads)
}

// drawFault aims at commits, checkpoints, packs and runs, Pebble's flushes and compactions, or anything.
func drawFault(r *rand.Rand) fault {
	f := fault{path: pick(r, "", "", "", "journal", "journal", ".log", "incoming", ".sst", "MANIFEST"), after: r.IntN(pick(r, 4, 12, 50))}
	if r.IntN(3) == 0 {
		f.errors, f.reads = pick(r, 1, 1, 3), r.IntN(3) == 0
	}
	return f
}

// A disk serves one start of the engine. A cut copies what would survive it. The engine is left to run on, so that
// it can be closed, but from then on nothing that it does or says counts.
type disk struct {
	vfs.FS
	files      *crashable.FS
	cut, erred atomic.Bool

	mu       sync.Mutex
	loss     vfs.CrashCloneCfg
	fault    *fault
	survivor *crashable.FS
}

func newDisk(files *crashable.FS, r *rand.Rand) *disk {
	d := &disk{files: files, loss: vfs.CrashCloneCfg{UnsyncedDataPercent: pick(r, 0, 0, 30, 70, 100), RNG: rand.New(rand.NewPCG(r.Uint64(), 0))}}
	d.FS = errorfs.Wrap(files, errorfs.InjectorFunc(d.inject))
	return d
}

func (d *disk) arm(f fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault = &f
}

func (d *disk) inject(op errorfs.Op) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.fault
	if f == nil || d.cut.Load() || f.reads != (op.Kind.ReadOrWrite() == errorfs.OpIsRead) || !strings.Contains(op.Path, f.path) {
		return nil
	}
	if f.after--; f.after >= 0 {
		return nil
	}
	if f.errors == 0 || isVital(op) {
		d.cutPower()
		totals.cuts.Add(1)
		return nil
	}
	if f.errors--; f.errors == 0 {
		d.fault = nil
	}
	d.erred.Store(true)
	totals.errors.Add(1)
	return errorfs.ErrInjected
}

// isVital reports whether Pebble would end the process if an operation failed, with locks held that Close needs.
// Those are the writes of its log and manifest, and the syncs of their directory. A cut takes the error's place.
func isVital(op errorfs.Op) bool {
	return op.Kind.ReadOrWrite() == errorfs.OpIsWrite &&
		(strings.HasSuffix(op.Path, ".log") || strings.Contains(strings.ToUpper(op.Path), "MANIFEST") || op.Path == dataDir+"/data")
}

// Exit implements storage.Exiter.
func (d *disk) Exit() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cutPower()
}

func (d *disk) cutPower() {
	if !d.cut.Swap(true) {
		d.survivor = d.files.Crash(d.loss)
	}
}

// remains returns the files for the next start, once the engine is closed.
func (d *disk) remains() *crashable.FS {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.fault = nil; d.survivor != nil {
		return d.survivor
	}
	return d.files
}
