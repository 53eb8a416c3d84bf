package wal

import (
	"errors"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A sync that only overwrites has no size or extent to record as well, which is much of its cost if the record is small.
// So once a file has had manyRecords, the next is filled with zeros in the background.
const (
	manyRecords = 256
	spareName   = "spare"
)

var zeros [256 << 10]byte

// A spare is a file of zeros. Its file is nil if it could not be made: the log then does without.
type spare struct {
	file vfs.File
	size int64
}

// prepareSpare starts on one that has at least the given size.
func (l *Log) prepareSpare(size int64) {
	made := make(chan spare, 1)
	l.spare = made
	go func() { made <- makeSpare(l.files, l.sparePath(), size) }()
}

func (l *Log) sparePath() string { return l.files.PathJoin(l.dir, spareName) }

func makeSpare(files vfs.FS, path string, size int64) (s spare) {
	file, err := files.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return spare{}
	}
	for ; err == nil && s.size < size; s.size += int64(len(zeros)) {
		_, err = file.WriteAt(zeros[:], s.size)
		if err == nil && s.size%(1<<20) == 0 { // so that no commit's sync waits behind much
			err = file.SyncData()
		}
	}
	if errors.Join(err, file.SyncData()) != nil {
		_ = errors.Join(file.Close(), files.Remove(path))
		return spare{}
	}
	s.file = file
	return s
}

// takeSpare returns the spare if it is ready.
func (l *Log) takeSpare() (s spare) {
	select {
	case s = <-l.spare:
		l.spare = nil
	default:
	}
	return s
}

func (l *Log) dropSpare() error {
	if l.spare == nil {
		return nil
	}
	s := <-l.spare
	if l.spare = nil; s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), l.files.Remove(l.sparePath()))
}
