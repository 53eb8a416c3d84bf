// Package wal is a write-ahead log: records with consecutive numbers, each synced before the next is written.
//
// It writes and syncs on its caller's goroutine. Pebble's own log hands each write to another goroutine and back,
// which doubles the time of a lone commit.
//
// A file is named by the number of its first record, and is never added to after a restart. An empty one says that all
// earlier records were durable, so that their loss, or that of the checkpoint that replaced them, is noticed. Words are little-endian:
//
//	file   = record ... | zeros
//	record = CRC-32C of the rest: 32 bits | length of the payload: 32 bits | number: 64 bits | payload
package wal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/storage/disk"
)

const (
	// HeaderSize is the room that a record needs before its payload.
	HeaderSize = 16
	// MaxRecord is the size of the largest record.
	MaxRecord = math.MaxInt32

	fileBytes = 8 << 20
	nameForm  = "%020d.wal"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Log is the files of one directory. It is safe for concurrent use.
type Log struct {
	files vfs.FS
	dir   string

	mu        sync.Mutex
	firsts    []uint64   // of each file, in order
	last      uint64     // the latest record that has been replayed or appended
	file      vfs.File   // the last, if it takes records
	end, size int64      // of its records, and of its zeros
	records   int        // in it
	spare     chan spare // if set, it will give the next file
}

// Open opens a directory, making it if need be. Replay must follow before anything is appended.
func Open(files vfs.FS, dir string) (*Log, error) {
	l := &Log{files: files, dir: dir}
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	names, err := files.List(dir)
	for _, name := range names {
		var first uint64
		if _, err := fmt.Sscanf(name, nameForm, &first); err == nil {
			l.firsts = append(l.firsts, first)
		}
	}
	slices.Sort(l.firsts)
	return l, errors.Join(err, disk.SyncDir(files, files.PathDir(dir)), disk.SyncDir(files, dir))
}

func (l *Log) path(first uint64) string { return l.files.PathJoin(l.dir, fmt.Sprintf(nameForm, first)) }

// Append makes the next record durable, and fills in its first HeaderSize bytes. After an error the record
// may or may not survive, so the log must not be used again.
func (l *Log) Append(number uint64, record []byte) error {
	binary.LittleEndian.PutUint32(record[4:], uint32(len(record)-HeaderSize))
	binary.LittleEndian.PutUint64(record[8:], number)
	binary.LittleEndian.PutUint32(record, crc32.Checksum(record[4:], castagnoli))
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.makeRoom(number, len(record)); err != nil {
		return err
	}
	if _, err := l.file.WriteAt(record, l.end); err != nil {
		return err
	}
	l.last, l.end = number, l.end+int64(len(record))
	if l.records++; l.records == manyRecords && l.spare == nil {
		l.prepareSpare(min(2*max(l.end, l.size), fileBytes))
	}
	return l.file.SyncData()
}

// makeRoom lets a file grow past its zeros only while there is no spare.
func (l *Log) makeRoom(number uint64, bytes int) error {
	if l.end+int64(bytes) <= l.size {
		return nil
	}
	if next := l.takeSpare(); next.file != nil || l.file == nil || l.end >= fileBytes {
		return l.startFile(number, next)
	}
	return nil
}

func (l *Log) startFile(first uint64, next spare) (err error) {
	if err := l.closeFile(); err != nil {
		return err
	}
	if l.file, l.size = next.file, next.size; l.file != nil {
		err = l.files.Rename(l.sparePath(), l.path(first))
	} else {
		l.file, err = l.files.Create(l.path(first), vfs.WriteCategoryUnspecified)
	}
	if err != nil {
		return err
	}
	if !slices.Contains(l.firsts, first) { // a crash may have left the file, with its first record torn
		l.firsts = append(l.firsts, first)
	}
	return disk.SyncDir(l.files, l.dir)
}

func (l *Log) closeFile() (err error) {
	if l.file != nil {
		err = l.file.Close()
	}
	l.file, l.end, l.size, l.records = nil, 0, 0, 0
	return err
}

// Truncate removes the files that have no record after the given one.
func (l *Log) Truncate(through uint64) (err error) {
	l.mu.Lock()
	var dead []uint64
	for len(l.firsts) > 1 && l.firsts[1] <= through+1 {
		dead, l.firsts = append(dead, l.firsts[0]), l.firsts[1:]
	}
	if len(l.firsts) == 1 && l.firsts[0] <= through && l.last <= through {
		if err = errors.Join(l.closeFile(), l.markEnd(through)); err == nil {
			dead, l.firsts = append(dead, l.firsts[0]), l.firsts[1:]
		}
	}
	l.mu.Unlock() // removing can be slow
	for _, first := range dead {
		err = errors.Join(err, l.files.Remove(l.path(first)))
	}
	return err
}

// markEnd makes the empty file that follows a record.
func (l *Log) markEnd(last uint64) error {
	l.last = last
	return errors.Join(l.startFile(last+1, spare{}), l.closeFile())
}

// Close closes the log.
func (l *Log) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		if err = l.file.SyncData(); err == nil {
			err = l.markEnd(l.last)
		}
	}
	return errors.Join(err, l.closeFile(), l.dropSpare())
}
