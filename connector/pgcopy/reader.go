// Package pgcopy reads and writes the data of COPY, in text, CSV or binary.
package pgcopy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

const chunkSize = 128 << 10

// A Reader turns COPY's data into batches.
type Reader interface {
	// Next returns rows that last until the next call, or io.EOF once all of the input has been read.
	Next() (*vector.Batch, error)
	// Locate says where a row of the last batch came from.
	Locate(row int) string
}

// A textReader takes text or CSV a chunk at a time.
type textReader struct {
	Options
	input   io.Reader
	table   string
	columns []vector.Column
	layout  csv.Layout
	decoder *csv.Decoder

	buf     []byte
	end     int    // buf[end:] is read, but belongs to the next chunk
	chunk   []byte // the records of buf, from the last batch's on
	records []byte // the last batch's
	// stride is how much of the chunk is decoded at once. A skipped row shortens it, as what follows is decoded again.
	stride         int
	linesBefore    int
	started, ended bool
}

// NewReader returns a reader of rows that have the given columns. The table's name is for errors.
func NewReader(r io.Reader, o Options, table string, columns []vector.Column, zone *datetime.Zone) Reader {
	if o.Binary {
		return newBinaryReader(r, table, columns)
	}
	layout := csv.InOrder(len(columns))
	decoder := csv.NewDecoder(o.dialect, columns, layout, zone)
	decoder.Forced = o.forced
	return &textReader{
		Options: o, input: r, table: table, columns: columns, layout: layout, stride: math.MaxInt32,
		decoder: decoder,
	}
}

func (r *textReader) Next() (*vector.Batch, error) {
	for !r.ended || len(r.chunk) > len(r.records) {
		r.linesBefore += r.countLines(r.records)
		if r.chunk = r.chunk[len(r.records):]; len(r.chunk) > 0 {
			r.records = r.chunk
		} else if err := r.load(); err != nil {
			return nil, err
		} else {
			r.chunk = r.records
		}
		if batch, err := r.decode(); err != nil || batch != nil && batch.Len > 0 {
			return batch, err
		}
	}
	if err := r.skipping.report(r.notify); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// decode takes some of the records from the start, and returns the rows that they give, if any.
func (r *textReader) decode() (*vector.Batch, error) {
	r.records, r.stride = r.firstRecords(r.records, r.stride), min(2*r.stride, math.MaxInt32)
	batch, fault := r.decoder.Decode(r.records, r.layout)
	switch {
	case fault == nil:
	case fault.Value == nil || !r.skipping.enabled:
		return nil, r.explain(fault)
	case fault.Start == 0:
		r.stride = 1
		return nil, r.skip(fault)
	default:
		r.stride = fault.Start
		return r.decode()
	}
	if r.decoder.Ended() { // the client may yet cancel the COPY
		r.ended, r.records = true, r.chunk
		if _, err := io.Copy(io.Discard, r.input); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

func (r *textReader) Locate(row int) string { return r.locate(r.decoder.Start(row)) }

func (r *textReader) load() (err error) {
	r.buf, r.end, err = record.Load(&r.dialect, append(r.buf[:0], r.buf[r.end:]...), r.input, chunkSize)
	r.records, r.ended = r.buf[:r.end], r.end == len(r.buf)
	if errors.Is(err, record.ErrTooLong) {
		return record.ErrTooLong.WithWhere("%s", r.locate(r.end))
	}
	if err != nil {
		return err
	}
	if r.ended && !r.dialect.Backslashes && len(r.columns) > 1 {
		r.records = trimEndMarker(r.records)
	}
	if r.started {
		return nil
	}
	r.started, r.records = true, bytes.TrimPrefix(r.records, []byte(record.ByteOrderMark))
	if r.header {
		return r.skipHeader()
	}
	return nil
}

// trimEndMarker drops the line \. that psql before version 18 sends after CSV, where it cannot be a row.
func trimEndMarker(records []byte) []byte {
	lastLine := bytes.LastIndexByte(trimLineEnd(records), '\n') + 1
	if string(trimLineEnd(records[lastLine:])) == `\.` {
		return records[:lastLine]
	}
	return records
}

func trimLineEnd(record []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(record, []byte("\n")), []byte("\r"))
}

func (r *textReader) skipHeader() error {
	header := r.record(0)
	if err := form.CheckEncoding(header); err != nil {
		return r.explain(&record.Fault{Err: sqlerr.From(err)})
	}
	names, _, err := r.dialect.Fields(header)
	if errors.Is(err, csv.ErrEndMarker) {
		return nil // the decoder meets it next
	}
	if err != nil {
		return r.explain(&record.Fault{Err: sqlerr.From(err)})
	}
	if r.matchHeader {
		if err := r.checkNames(names); err != nil {
			return r.explain(&record.Fault{Err: err, Fields: len(names)})
		}
	}
	r.linesBefore, r.records = r.countLines(header), r.records[len(header):]
	return nil
}

func (r *textReader) checkNames(names [][]byte) *sqlerr.Error {
	if len(names) != len(r.columns) {
		return sqlerr.New(pgerrcode.BadCopyFileFormat,
			"wrong number of fields in header line: got %d, expected %d", len(names), len(r.columns))
	}
	for i, column := range r.columns {
		got := fmt.Sprintf(`"%s"`, names[i])
		if names[i] == nil {
			got = fmt.Sprintf(`null value ("%s")`, r.dialect.Null)
		} else if string(names[i]) == column.Name {
			continue
		}
		return sqlerr.New(pgerrcode.BadCopyFileFormat,
			`column name mismatch in header line field %d: got %s, expected "%s"`, i+1, got, column.Name)
	}
	return nil
}

func (r *textReader) record(start int) []byte {
	return r.records[start : start+r.dialect.RecordEnd(r.records[start:], 0)]
}

// explain gives a fault PostgreSQL's context, which shows the value or else the record, if that could be read.
func (r *textReader) explain(fault *record.Fault) error {
	where := r.locate(fault.Start)
	switch {
	case fault.Value != nil:
		return fault.Err.WithWhere(`%s, column %s: "%s"`, where, fault.Column, shorten(fault.Value))
	case fault.Fields > 0:
		return fault.Err.WithWhere(`%s: "%s"`, where, shorten(trimLineEnd(r.record(fault.Start))))
	case errors.Is(fault.Err, csv.ErrUnterminated):
		return fault.Err.WithWhere(`%s: "%s"`, where, shorten(r.record(fault.Start)))
	}
	return fault.Err.WithWhere("%s", where)
}

func shorten(text []byte) string {
	const shown = 100
	if len(text) <= shown {
		return string(text)
	}
	return string(text[:form.ValidPrefix(text[:shown])]) + "..."
}

// locate names the last line of the record at start, as PostgreSQL does.
func (r *textReader) locate(start int) string {
	return fmt.Sprintf("COPY %s, line %d", r.table, r.lineOf(start))
}

func (r *textReader) lineOf(start int) int {
	end := start + len(trimLineEnd(r.record(start)))
	return r.linesBefore + r.countLines(r.records[:end]) + 1
}

// countLines counts a newline in quotes, but not one after a backslash.
func (r *textReader) countLines(records []byte) int {
	if !r.dialect.Backslashes || !bytes.Contains(records, []byte("\\\n")) {
		return bytes.Count(records, []byte{'\n'})
	}
	lines := 0
	for at := 0; at < len(records); {
		if at += r.dialect.RecordEnd(records[at:], 0); records[at-1] == '\n' {
			lines++
		}
	}
	return lines
}
