package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// maxOpenFiles is how many files a reader keeps open between fetches.
const maxOpenFiles = 8

type openFile struct {
	*os.File
	path   string
	layout csv.Layout // for CSV
	start  int64      // where the records start, after any header
	hint   string     // what may be wrong if the first of them is malformed
}

type reader struct {
	*source
	decoder decoder
	files   map[string]*openFile

	buf     []byte
	file    *openFile // the last fetch's
	from    int64
	records []byte
}

func (r *reader) Fetch(_ context.Context, partition string, from, limit int64) (next int64, err error) {
	r.records = nil
	if r.file, err = r.open(partition); err != nil {
		return 0, err
	}
	if r.from = max(from, r.file.start); r.from >= limit {
		return r.from, nil
	}
	var end int
	if r.buf, end, err = r.file.load(r.format, r.buf[:0], r.from, int(limit-r.from)); err != nil {
		return 0, err
	}
	if next = r.from + int64(end); next < limit {
		return 0, exec.Gone(`file "%s" has shrunk`, partition).
			WithDetail("It had at least %d bytes.", limit).
			WithHint("Restore the file, or create what reads it again.")
	}
	r.records = r.buf[:end]
	return next, nil
}

func (r *reader) Decode(context.Context) (*vector.Batch, error) {
	batch, fault := r.decoder.decode(r.file, r.records, r.from)
	if fault != nil {
		return nil, r.explain(fault)
	}
	return batch, nil
}

func (r *reader) Locate(row int) string { return r.file.locate(r.from + int64(r.decoder.Start(row))) }

func (r *reader) Fetched() []byte { return r.records }

func (r *reader) Close() (err error) {
	for _, f := range r.files {
		err = errors.Join(err, f.Close())
	}
	clear(r.files)
	return err
}

func (r *reader) open(path string) (*openFile, error) {
	if f, ok := r.files[path]; ok {
		return f, nil
	}
	if len(r.files) == maxOpenFiles {
		if err := r.Close(); err != nil {
			return nil, err
		}
	}
	handle, _, err := r.access.open(path)
	if err != nil {
		return nil, errRead(path, err)
	}
	f := &openFile{File: handle, path: path}
	if err := r.readHead(f); err != nil {
		f.Close()
		return nil, err
	}
	r.files[path] = f
	return f, nil
}

func (r *reader) explain(fault *record.Fault) error {
	err := fault.Err.WithWhere("%s", r.file.locate(r.from+int64(fault.Start)))
	if fault.Column != "" {
		err = err.WithWhere("%s, column %s", err.Where, fault.Column)
	}
	if err.Code == pgerrcode.CharacterNotInRepertoire {
		return err.WithHint(encodingCure)
	}
	return err
}

// load reads the records that start in the size bytes at from. They are data[:end].
func (f *openFile) load(framing record.Framing, buf []byte, from int64, size int) (data []byte, end int, err error) {
	data, end, err = record.Load(framing, buf, io.NewSectionReader(f, from, math.MaxInt64-from), size)
	if errors.Is(err, record.ErrTooLong) {
		return data, 0, record.ErrTooLong.WithWhere("%s", f.locate(from+int64(end)))
	}
	return data, end, errRead(f.path, err)
}

// locate reads the file up to offset, so that lines are counted only when something is wrong.
func (f *openFile) locate(offset int64) string {
	var newlines newlineCounter
	if _, err := io.CopyN(&newlines, io.NewSectionReader(f, 0, offset), offset); err != nil {
		return fmt.Sprintf(`file "%s", byte %d`, f.path, offset)
	}
	return fmt.Sprintf(`file "%s", line %d`, f.path, newlines+1)
}

type newlineCounter int

func (n *newlineCounter) Write(p []byte) (int, error) {
	*n += newlineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}
