package storage

import (
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/memory"
)

// openTemporary returns a store that Close removes. It is on disk, so that it can take what memory cannot.
func openTemporary(budget memory.Budget) (*Store, error) {
	dir, err := os.MkdirTemp("", "streamsql-")
	if err != nil {
		return nil, err
	}
	s, err := OpenOn(unsynced{vfs.Default}, dir, budget)
	if err != nil {
		_ = os.RemoveAll(dir) // the first error is the one to report
		return nil, err
	}
	s.temporary = dir
	return s, nil
}

// OpenInMemory returns a temporary store that has no files. Nothing is ever recovered from it, so it keeps no journal,
// and its segments stay as they are and are never sealed.
func OpenInMemory(budget memory.Budget) (*Store, error) {
	const dir = "/streamsql"
	files := vfs.NewMem()
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s, err := OpenOn(files, dir, budget)
	if err == nil {
		s.inMemory = true
	}
	return s, err
}

// unsynced is a file system for data that need not outlive the process.
type unsynced struct{ vfs.FS }

func (u unsynced) Create(name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return withoutSyncs(u.FS.Create(name, c))
}

func (u unsynced) ReuseForWrite(old, name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return withoutSyncs(u.FS.ReuseForWrite(old, name, c))
}

func (u unsynced) OpenReadWrite(name string, c vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	return withoutSyncs(u.FS.OpenReadWrite(name, c, options...))
}

func (u unsynced) OpenDir(name string) (vfs.File, error) { return withoutSyncs(u.FS.OpenDir(name)) }

func withoutSyncs(f vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return unsyncedFile{f}, nil
}

type unsyncedFile struct{ vfs.File }

func (unsyncedFile) Sync() error                { return nil }
func (unsyncedFile) SyncData() error            { return nil }
func (unsyncedFile) SyncTo(int64) (bool, error) { return true, nil }

// Fd keeps a disk.Trickle from sending to the disk what may never need to go there.
func (unsyncedFile) Fd() uintptr { return vfs.InvalidFd }

// IsTemporary reports whether Close removes the store.
func (s *Store) IsTemporary() bool { return s.temporary != "" || s.inMemory }
