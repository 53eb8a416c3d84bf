package disk

import (
	"errors"
	"log/slog"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	retryEvery = 100 * time.Millisecond
	// compaction is Pebble's name for the files that one writes.
	compaction vfs.DiskWriteCategory = "pebble-compaction"
)

func (g *Guard) guards(path string) bool { return g.PathDir(g.PathDir(path)) == g.dir }

// patiently repeats an operation on a path for as long as it finds no space.
func (g *Guard) patiently(path string, operation func() error) error {
	for told := false; ; {
		err := operation()
		if err == nil || !errors.Is(err, syscall.ENOSPC) || !g.guards(path) {
			return err
		}
		if g.free.Store(0); g.dropBallast() {
			continue
		}
		if !told {
			told = true
			slog.Warn("the disk is full, and a write is waiting for space", "file", path)
		}
		time.Sleep(retryEvery)
	}
}

// Create implements vfs.FS.
func (g *Guard) Create(path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return g.open(path, category, func() (vfs.File, error) { return g.FS.Create(path, category) })
}

// ReuseForWrite implements vfs.FS.
func (g *Guard) ReuseForWrite(old, path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return g.open(path, category, func() (vfs.File, error) { return g.FS.ReuseForWrite(old, path, category) })
}

// Rename implements vfs.FS.
func (g *Guard) Rename(old, path string) error {
	return g.patiently(path, func() error { return g.FS.Rename(old, path) })
}

func (g *Guard) open(path string, category vfs.DiskWriteCategory, open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	err := g.patiently(path, func() (err error) {
		file, err = open()
		return err
	})
	switch {
	case err != nil || !g.guards(path):
		return file, err
	case category == compaction:
		return &yieldingFile{file, g}, nil
	}
	return &patientFile{file, g, path}, nil
}

type patientFile struct {
	vfs.File
	guard *Guard
	path  string
}

func (f *patientFile) Write(p []byte) (written int, err error) {
	f.guard.free.Add(-int64(len(p)))
	err = f.guard.patiently(f.path, func() error {
		n, err := f.File.Write(p[written:])
		written += n
		return err
	})
	return written, err
}

func (f *patientFile) WriteAt(p []byte, offset int64) (written int, err error) {
	f.guard.free.Add(-int64(len(p)))
	err = f.guard.patiently(f.path, func() (err error) {
		written, err = f.File.WriteAt(p, offset)
		return err
	})
	return written, err
}

// Preallocate is only a hint, and is not taken from the last of the space.
func (f *patientFile) Preallocate(offset, length int64) error {
	if hasRoom := f.guard.require(f.guard.floor+length) == nil; !hasRoom {
		return nil
	}
	f.guard.free.Add(-length)
	return f.File.Preallocate(offset, length)
}

// A yieldingFile fails rather than take the last of the space. Pebble then removes it, and tries again at once.
type yieldingFile struct {
	vfs.File
	guard *Guard
}

func (f *yieldingFile) Write(p []byte) (int, error) {
	err := f.guard.require(f.guard.floor / 16)
	if err != nil && f.guard.dropBallast() { // it may be the compaction that frees what has been dropped
		err = f.guard.require(f.guard.floor / 16)
	}
	if err != nil {
		time.Sleep(time.Second)
		return 0, err
	}
	f.guard.free.Add(-int64(len(p)))
	return f.File.Write(p)
}
