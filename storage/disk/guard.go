// Package disk keeps a data directory from running its file system dry, and alive if something else does.
//
// As free space falls, work is refused in turn with 53100:
//
//	below the floor    new rows
//	below half of it   whatever else would write much: spills, merges, and the output and checkpoints of views
//	below a sixteenth  Pebble's compactions
//
// The journal and Pebble cannot survive a failed write. So a write that finds no space at all takes that of a
// ballast file, which is enough to drop something, and otherwise waits.
package disk

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dustin/go-humanize"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

const (
	highestFloor = 512 << 20
	ballastName  = "ballast"

	// A measurement serves for this long, less what has been written since, unless that is much: others may be writing too.
	freshFor = 50 * time.Millisecond
)

// A Guard is the file system of one data directory. It is safe for concurrent use.
type Guard struct {
	vfs.FS
	dir   string
	floor int64 // zero if the file system does not tell its size

	free       atomic.Int64
	staleBelow atomic.Int64 // of free
	measured   atomic.Pointer[time.Time]
	ballast    sync.Mutex
}

// NewGuard returns one for a directory that exists. It guards the files in that directory's own directories.
func NewGuard(files vfs.FS, dir string) *Guard {
	g := &Guard{FS: files, dir: files.PathJoin(dir)}
	if usage, err := files.GetDiskUsage(dir); err == nil {
		g.floor = int64(min(usage.TotalBytes/4, highestFloor))
	}
	g.measure()
	return g
}

// Unwrap implements vfs.FS.
func (g *Guard) Unwrap() vfs.FS { return g.FS }

// IsBounded reports whether the file system can fill.
func (g *Guard) IsBounded() bool { return g.floor > 0 }

func (g *Guard) measure() int64 {
	free := int64(math.MaxInt64)
	if usage, err := g.GetDiskUsage(g.dir); err == nil {
		free = int64(min(usage.AvailBytes, math.MaxInt64))
	}
	g.free.Store(free)
	g.staleBelow.Store(free - g.floor/16)
	g.measured.Store(new(time.Now()))
	return free
}

func (g *Guard) require(bytes int64) error {
	if !g.IsBounded() || g.free.Load() >= max(bytes, g.staleBelow.Load()) && time.Since(*g.measured.Load()) < freshFor {
		return nil
	}
	free := g.measure()
	if free >= bytes {
		return nil
	}
	return sqlerr.New(pgerrcode.DiskFull, "the disk is nearly full").
		WithDetail("The data directory's file system has %s free, and writes need %s.", humanize.IBytes(uint64(free)), humanize.IBytes(uint64(g.floor))).
		WithHint("Free some space, or DROP or TRUNCATE something. Writes then resume by themselves.")
}

// Room returns how many bytes are free now, and the floor.
func (g *Guard) Room() (free, floor int64) { return g.measure(), g.floor }

// CheckFloor fails if there is no room for new rows.
func (g *Guard) CheckFloor() error { return g.require(g.floor) }

// CheckRoom fails if there is none for the work that follows from rows that have been accepted.
func (g *Guard) CheckRoom() error { return g.require(g.floor / 2) }

// IsFull reports whether an error is a refusal for lack of space.
func IsFull(err error) bool { return err != nil && sqlerr.From(err).Code == pgerrcode.DiskFull }

// KeepBallast makes the ballast file, if it is missing and there is room to spare.
func (g *Guard) KeepBallast() error {
	g.ballast.Lock()
	defer g.ballast.Unlock()
	path, size := g.PathJoin(g.dir, ballastName), g.floor/4
	if _, missing := g.Stat(path); missing == nil || g.measure() < g.floor+2*size {
		return nil
	}
	file, err := g.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	return errors.Join(file.Preallocate(0, size), file.Close())
}

func (g *Guard) dropBallast() (dropped bool) {
	g.ballast.Lock()
	defer g.ballast.Unlock()
	return g.Remove(g.PathJoin(g.dir, ballastName)) == nil
}
