// Package crashable is a file system in memory, for tests that cut its power while it is in use.
package crashable

import (
	"io"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// An FS keeps a crash apart from three operations of Pebble's MemFS. Those take its read lock twice, and so
// deadlock with a CrashClone that comes between.
type FS struct {
	*vfs.MemFS
	nested sync.Mutex
}

// New returns an empty one.
func New() *FS { return &FS{MemFS: vfs.NewCrashableMem()} }

// Crash returns what a power cut would leave. The original goes on working.
func (f *FS) Crash(loss vfs.CrashCloneCfg) *FS {
	f.nested.Lock()
	defer f.nested.Unlock()
	return &FS{MemFS: f.CrashClone(loss)}
}

// Link implements vfs.FS.
func (f *FS) Link(old, path string) error {
	f.nested.Lock()
	defer f.nested.Unlock()
	return f.MemFS.Link(old, path)
}

// Lock implements vfs.FS.
func (f *FS) Lock(path string) (io.Closer, error) {
	f.nested.Lock()
	defer f.nested.Unlock()
	return f.MemFS.Lock(path)
}

// ReuseForWrite implements vfs.FS.
func (f *FS) ReuseForWrite(old, path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f.nested.Lock()
	defer f.nested.Unlock()
	return f.MemFS.ReuseForWrite(old, path, category)
}
