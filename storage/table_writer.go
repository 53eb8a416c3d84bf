package storage

import (
	"bufio"
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/storage/disk"
)

type tableWriter struct {
	*sstable.Writer
	id     uint64
	path   string
	pages  uint32
	filter pebble.FilterWriter
}

// ingest makes a table durable and readable.
func (s *Store) ingest(t *tableWriter) (*table, error) {
	err := t.Close()
	if err == nil {
		err = s.orExit(func() error { return s.data.Ingest(context.Background(), []string{t.path}) })
	}
	if err != nil {
		_ = s.files.Remove(t.path) // or else the next Open does
		return nil, err
	}
	return s.trackTable(t.id), nil
}

// abandon follows an error, which is the one to report.
func (s *Store) abandon(t *tableWriter) { _ = errors.Join(t.Close(), s.files.Remove(t.path)) }

// wholeSeparators indexes a block by its last key. Pebble's shorter one would send most searches to the block before, first.
var wholeSeparators = func() *pebble.Comparer {
	c := *pebble.DefaultComparer
	c.Separator = func(dst, last, _ []byte) []byte { return append(dst, last...) }
	return &c
}()

func (s *Store) newTableWriter() (*tableWriter, error) {
	id := s.lastBlock.Add(1)
	path := s.files.PathJoin(s.incoming, strconv.FormatUint(id, 10))
	file, err := s.files.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	// A block has one value. The newer, columnar formats would allocate it afresh, and take longer to open it.
	options := sstable.WriterOptions{
		TableFormat: sstable.TableFormatPebblev2, Comparer: wholeSeparators, BlockSize: pageBytes / 2, Compression: sstable.NoCompression,
		IndexBlockSize: 32 << 10, // smaller ones are each used too seldom to outlast the pages in the cache
	}
	w := sstable.NewWriter(newWritable(file), options)
	return &tableWriter{Writer: w, id: id, path: path, filter: filterPolicy.NewWriter(pebble.TableFilter)}, nil
}

// A writable is a file for an sstable. Pebble's own makes a system call for every page.
type writable struct {
	file   vfs.File
	buffer *bufio.Writer
}

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 128<<10) }}

func newWritable(file vfs.File) writable {
	w := writable{file, writeBuffers.Get().(*bufio.Writer)}
	w.buffer.Reset(disk.Trickle{File: file})
	return w
}

func (w writable) Write(p []byte) error {
	_, err := w.buffer.Write(p)
	return err
}

func (w writable) Finish() error {
	defer writeBuffers.Put(w.buffer)
	return errors.Join(w.buffer.Flush(), w.file.Sync(), w.file.Close())
}

func (w writable) Abort() { _ = w.file.Close() } // the caller has an error to report
