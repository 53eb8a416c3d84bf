package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// A chunk is the records that a reader last loaded. The search for a malformed one fetches parts of it.
type chunk struct {
	*content
	partition string
	handle    *handle

	buf, loaded   []byte
	offset, limit int64
	atEnd         bool  // no more of the file will be wanted
	lines         int64 // of a stream, before offset
}

type reader struct {
	*source
	needed []int
	chunk

	ahead   []byte // in buf, from the offset aheadAt
	aheadAt int64
	aheadOf string // the partition

	from, next int64 // of the last fetch
	records    []byte

	json    *jsonl.Decoder
	text    *lineDecoder
	tables  map[byte]*tableDecoder // by delimiter
	parquet *parquet.Reader
	starts  func(row int) int
}

func (r *reader) Fetch(_ context.Context, partition string, from, limit int64) (next int64, err error) {
	if r.records = nil; partition != r.partition || from < r.offset || limit > r.limit {
		if err := r.load(partition, from, limit); err != nil {
			r.partition = ""
			return 0, err
		}
	}
	if r.from, r.next = max(from, r.start), max(limit, r.start); r.scan != nil || r.from >= limit {
		return r.next, nil
	}
	rest := r.loaded[r.from-max(r.offset, r.start):]
	if r.records = rest; limit < r.limit {
		r.records = rest[:r.framing().RecordEnd(rest, int(limit-r.from-1))]
	}
	switch r.next = r.from + int64(len(r.records)); {
	case r.atEnd && r.stream != nil && !r.follow && len(r.records) == len(rest):
		return exec.Unmeasured, nil
	case r.next < limit:
		return 0, errShrunk(r.handle.path, limit)
	}
	return r.next, nil
}

// Anticipate implements exec.Anticipator, for a plain file that the reader has open.
func (r *reader) Anticipate(partition string, near, limit int64) {
	if partition != r.partition || r.stream != nil || r.scan != nil || r.follow {
		return
	}
	size := int(limit-near) + record.FirstSlack
	r.buf = slices.Grow(r.buf[:0], size)[:size]
	n, _ := r.handle.from(near).ReadAt(r.buf, 0) // the fetch reads what is missing, and meets any error
	r.ahead, r.aheadAt, r.aheadOf, r.partition = r.buf[:n], near, partition, ""
}

func errShrunk(path string, size int64) error {
	return exec.Gone(`file "%s" has shrunk`, path).WithDetail("It had at least %d bytes.", size).
		WithHint("Restore the file, or create what reads it again.")
}

// load opens the file each time, so any number of them needs one descriptor, and one that has moved is found.
func (r *reader) load(partition string, from, limit int64) (err error) {
	ahead := r.ahead
	r.handle.close()
	r.ahead, r.chunk = nil, chunk{partition: partition, buf: r.buf, offset: from, limit: limit}
	if r.handle, err = r.open(partition); err != nil {
		return err
	}
	if r.content, err = r.contents.get(partition, func() (*content, error) { return r.inspect(r.handle) }); err != nil {
		return err
	}
	if !r.follow && r.info != nil && !os.SameFile(r.info, r.handle.info) || r.scan != nil && limit > r.rows {
		return exec.Gone(`file "%s" has been replaced`, r.handle.path)
	}
	switch from = max(from, r.start); {
	case r.scan != nil:
		r.progress.advance(int64(float64(r.handle.size) * float64(limit-from) / float64(r.rows)))
		r.atEnd = limit == r.rows
	case from >= limit:
	case r.stream != nil:
		err = r.stream.load(r.source, &r.chunk, from, int(limit-from))
	default:
		data, end := r.buf[:0], 0
		if skipped := from - r.aheadAt; partition == r.aheadOf && skipped >= 0 && skipped < int64(len(ahead)) {
			data = ahead[skipped:]
		}
		if data, end, err = record.Load(r.framing(), data, r.handle.from(from+int64(len(data))), int(limit-from)); cap(data) > cap(r.buf) {
			r.buf = data
		}
		r.loaded, r.atEnd = data[:end], !r.follow && r.info != nil && from+int64(end) == r.handle.size
		r.progress.advance(from - r.offset + int64(end))
	}
	if r.handle.verify != nil && !r.handle.verify() {
		r.contents.forget(partition)
		return r.load(partition, r.offset, limit)
	}
	if r.atEnd {
		r.contents.forget(partition)
	}
	if errors.Is(err, record.ErrTooLong) {
		return record.ErrTooLong.WithWhere("%s", r.place(from+int64(len(r.loaded))))
	}
	return r.handle.explain(err)
}

func (r *reader) Decode(context.Context) (*vector.Batch, error) {
	batch, fault := r.decode()
	if fault == nil {
		return batch, nil
	}
	err := fault.Err.WithWhere("%s", r.place(r.from+int64(fault.Start)))
	if fault.Column != "" {
		err = err.WithWhere("%s, column %s", err.Where, fault.Column)
	}
	const skipCure = "To set such records aside, declare the file in CREATE STREAM with on_error = 'skip'."
	switch {
	case r.scan != nil:
	case err.Code == pgerrcode.CharacterNotInRepertoire:
		err = err.WithHint("%s %s", encodingCure, skipCure)
	case err.Code == pgerrcode.BadCopyFileFormat && err.Hint == "" && r.table == nil:
		err = err.WithHint(skipCure)
	}
	return nil, err
}

func (r *reader) decode() (*vector.Batch, *record.Fault) {
	switch {
	case r.scan != nil:
		if r.parquet == nil {
			r.parquet = parquet.NewReader(r.columns, r.needed)
		}
		return r.parquet.Read(r.scan, r.handle.file, r.from, r.next)
	case r.table != nil:
		if r.tables == nil {
			r.tables = map[byte]*tableDecoder{}
		}
		if r.tables[r.table.Delimiter] == nil {
			r.tables[r.table.Delimiter] = newTableDecoder(r.table, r.needed, r.spelling)
		}
		d := r.tables[r.table.Delimiter]
		r.starts = d.Start
		return d.decode(r.table, r.records, r.from == r.start)
	case r.plain:
		if r.text == nil {
			r.text = newLineDecoder(r.columns[0], len(r.needed) > 0, r.spelling)
		}
		r.starts = r.text.start
		return r.text.decode(r.records)
	case r.json == nil:
		r.json = jsonl.NewDecoder(r.columns, r.needed, r.spelling.Zone)
		r.json.Accept(r.spelling)
	}
	r.starts = r.json.Start
	return r.json.Decode(r.records)
}

func (r *reader) Locate(row int) string {
	if r.scan == nil {
		row = r.starts(row)
	}
	return r.place(r.from + int64(row))
}

// place words an offset in the chunk.
func (r *reader) place(offset int64) string {
	unit, before := "line", offset
	switch {
	case r.scan != nil:
		unit = "row"
	case r.stream != nil:
		before = r.lines + int64(bytes.Count(r.loaded[:offset-max(r.offset, r.start)], newline))
	default:
		before = r.content.lines.before(r.handle, offset)
	}
	if r.unlined {
		unit = "record"
	}
	return fmt.Sprintf(`file "%s", %s %d`, r.handle.path, unit, before+1)
}

func (r *reader) Fetched() []byte { return r.records }

func (r *reader) Close() error {
	r.handle.close()
	r.chunk = chunk{}
	return nil
}
