package pgcopy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// The binary format is big-endian:
//
//	signature | flags: int32 | length: int32 | extension | row ... | -1: int16
//	row = count: int16 | field ...
//	field = length: int32, -1 for NULL | value
const signature = "PGCOPY\n\xff\r\n\x00"

var errCutShort = errFormat("unexpected EOF in COPY data")

func errFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.BadCopyFileFormat, format, args...)
}

type binaryReader struct {
	input   *bufio.Reader
	unread  []byte // the end of what the input has buffered. The rest of that has been taken.
	table   string
	columns []vector.Column
	parsers []form.Parser

	batch          *vector.Batch
	long           []byte // a value that is larger than the input's buffer
	rowsBefore     int
	started, ended bool
}

func newBinaryReader(input io.Reader, table string, columns []vector.Column) *binaryReader {
	r := &binaryReader{input: bufio.NewReaderSize(input, chunkSize), table: table, columns: columns, batch: vector.NewBatch(vector.Kinds(columns))}
	for _, column := range columns {
		r.parsers = append(r.parsers, form.BinaryParser(column.Type))
	}
	return r
}

func (r *binaryReader) Next() (*vector.Batch, error) {
	if !r.started {
		r.started = true
		if err := r.readHeader(); err != nil {
			return nil, err
		}
	}
	r.rowsBefore += r.batch.Len
	r.batch.Reset()
	for bytes := 0; !r.ended && r.batch.Len < vector.BatchRows && bytes < 8*chunkSize; {
		n, err := r.readRow()
		if err != nil {
			return nil, err
		}
		bytes += n
	}
	if r.batch.Len == 0 {
		return nil, io.EOF
	}
	return r.batch, nil
}

func (r *binaryReader) Locate(row int) string {
	return fmt.Sprintf("COPY %s, line %d", r.table, r.rowsBefore+row+1)
}

func (r *binaryReader) readHeader() error {
	start, err := r.take(len(signature))
	if errors.Is(err, errCutShort) || err == nil && string(start) != signature {
		return errFormat("COPY file signature not recognized")
	}
	if err != nil {
		return err
	}
	header, err := r.take(8)
	if err != nil {
		return err
	}
	if critical := binary.BigEndian.Uint16(header); critical != 0 {
		return errFormat("unrecognized critical flags in COPY file header")
	}
	_, err = r.take(int(binary.BigEndian.Uint32(header[4:])))
	return err
}

// readRow adds a row to the batch and returns the size of its values, or finds the end.
func (r *binaryReader) readRow() (bytes int, err error) {
	count, err := r.readCount()
	if err == nil && !r.ended && count != len(r.columns) {
		err = errFormat("row field count is %d, expected %d", count, len(r.columns))
	}
	if err != nil {
		return 0, sqlerr.From(err).WithWhere("%s", r.Locate(r.batch.Len))
	}
	if r.ended {
		return 0, nil
	}
	for i, column := range r.batch.Columns {
		n, err := r.readField(column, r.parsers[i])
		if err != nil {
			return 0, sqlerr.From(err).WithWhere("%s, column %s", r.Locate(r.batch.Len), r.columns[i].Name)
		}
		bytes += n
	}
	r.batch.Len++
	return bytes, nil
}

// readCount takes the end of the input for the end of the data, with or without the marker: pgx sends none.
func (r *binaryReader) readCount() (int, error) {
	if err := r.seeEnd(); r.ended || err != nil {
		return 0, err
	}
	word, err := r.take(2)
	if err != nil {
		return 0, err
	}
	if count := int16(binary.BigEndian.Uint16(word)); count != -1 {
		return int(count), nil
	}
	if err := r.seeEnd(); r.ended || err != nil {
		return 0, err
	}
	return 0, errFormat("received copy data after EOF marker")
}

func (r *binaryReader) seeEnd() error {
	if len(r.unread) > 0 {
		return nil
	}
	r.discardTaken()
	_, err := r.input.Peek(1)
	r.unread, _ = r.input.Peek(r.input.Buffered())
	if r.ended = errors.Is(err, io.EOF); r.ended {
		return nil
	}
	return err
}

func (r *binaryReader) readField(v *vector.Vector, parse form.Parser) (bytes int, err error) {
	prefix, err := r.take(4)
	if err != nil {
		return 0, err
	}
	length := int(int32(binary.BigEndian.Uint32(prefix)))
	if length == -1 {
		v.AppendNull()
		return 0, nil
	}
	value, err := r.take(length)
	if err != nil {
		return 0, err
	}
	word, err := parse(v, value)
	v.AppendWord(word)
	return length, err
}

// take returns n bytes that last until the next read.
func (r *binaryReader) take(n int) (data []byte, err error) {
	if uint(n) > uint(len(r.unread)) {
		return r.takeMore(n)
	}
	data, r.unread = r.unread[:n], r.unread[n:]
	return data, nil
}

func (r *binaryReader) discardTaken() { _, _ = r.input.Discard(r.input.Buffered() - len(r.unread)) }

func (r *binaryReader) takeMore(n int) (data []byte, err error) {
	r.discardTaken()
	switch {
	case n < 0:
		return nil, errFormat("invalid field size")
	case n > record.MaxSize:
		return nil, sqlerr.New(pgerrcode.ProgramLimitExceeded, "field is longer than the limit of %d MB", record.MaxSize>>20)
	case n > chunkSize:
		r.long = slices.Grow(r.long[:0], n)[:n]
		data = r.long
		_, err = io.ReadFull(r.input, data)
	default:
		data, err = r.input.Peek(n)
		_, _ = r.input.Discard(len(data)) // which are buffered
	}
	r.unread, _ = r.input.Peek(r.input.Buffered())
	if err != nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		return nil, errCutShort
	}
	return data, err
}
