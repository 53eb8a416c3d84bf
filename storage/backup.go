package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// BackupMark owns an empty checkpoint in a backup, for whoever opens that to Discard.
const BackupMark = 2

// Backup makes a data directory at a path that is not taken, with all that had been journaled at the call.
// It is built under another name, so it is whole or absent. Nothing that writes waits for it.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.inMemory {
		return sqlerr.Unsupported("BACKUP of an engine in memory")
	}
	if _, err := s.files.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return sqlerr.New(pgerrcode.DuplicateFile, "cannot back up to %q, which already exists", path)
	}
	partial := path + ".partial-" + rand.Text()[:8]
	err := s.copyTo(partial)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err == nil {
		err = renameDurably(s.files.FS, partial, path)
	}
	if err == nil {
		return nil
	}
	_ = s.files.RemoveAll(partial) // the first error is the one to report
	switch cause, fromSystem := errors.AsType[syscall.Errno](err); {
	case cause == syscall.ENOSPC:
		return sqlerr.New(pgerrcode.DiskFull, "cannot back up to %q: %v", path, cause)
	case fromSystem:
		return sqlerr.New(pgerrcode.IOError, "cannot back up to %q: %v", path, cause)
	}
	return err
}

// copyTo leaves what a crash would: the checkpoints of one moment, the journal after them, and all blocks that those name.
func (s *Store) copyTo(dir string) error {
	files := s.files.FS
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	checkpoints, journaled, err := s.copyJournal(files.PathJoin(dir, journalDir))
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(journaled)
	if err := s.data.Checkpoint(files.PathJoin(dir, dataDir), pebble.WithFlushedWAL()); err != nil {
		return err
	}
	o := options(files, 0)
	o.DisableAutomaticCompactions = true
	copied, err := openPebble(files.PathJoin(dir, dataDir), o)
	if err != nil {
		return err
	}
	checkpoints[BackupMark] = NewCheckpoint(0)
	if err := errors.Join(s.replaceCheckpoints(copied, checkpoints), copied.Close()); err != nil {
		return err
	}
	return markFormat(files, dir)
}

// copyJournal returns the checkpoints that the copy follows, and the staged segments that it names.
func (s *Store) copyJournal(dir string) (checkpoints map[uint64]*Checkpoint, journaled []*Segment, err error) {
	s.truncating.RLock()
	defer s.truncating.RUnlock()
	s.mu.Lock()
	checkpoints = maps.Clone(s.checkpoints)
	s.mu.Unlock()
	err = s.journal.CopyTo(dir)
	s.mu.Lock()
	defer s.mu.Unlock()
	return checkpoints, slices.Clone(s.journaled), err
}

// replaceCheckpoints undoes, in a copy, those that were saved while it was made.
func (s *Store) replaceCheckpoints(copied *pebble.DB, checkpoints map[uint64]*Checkpoint) error {
	err := scan(copied, checkpointPrefix, func(owner uint64, _ []byte) error {
		return copied.Delete(key(checkpointPrefix, owner), pebble.NoSync)
	})
	if err != nil {
		return err
	}
	for owner, c := range checkpoints {
		if err := s.write(copied, owner, c, pebble.NoSync); err != nil {
			return err
		}
	}
	return copied.Flush()
}
