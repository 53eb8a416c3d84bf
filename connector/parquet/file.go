// Package parquet reads Parquet files into vectors, and writes them.
//
// A file is row groups; each has a chunk for every leaf of the schema, and a chunk is pages. Workers take stretches of
// rows in turn, so they share a Scan: whoever first needs a page decodes it into a piece, and all copy their words
// from that. A dictionary is checked and converted once, and text is not copied. A list, map or struct is rewritten
// as JSON, and so meets its column by the rules of every other format.
//
// Metadata, bit unpacking and the rarer encodings are left to parquet-go.
package parquet

import (
	"encoding/binary"
	"errors"
	"io"
	"runtime"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Magic starts and ends a file.
const Magic = "PAR1"

// trailerSize is that of the metadata's length, and the Magic.
const trailerSize = 8

// ErrUnfinished is for a file that was cut short, or is still being written.
var ErrUnfinished = record.Malformed("the file does not end as a Parquet file does").
	WithHint("It may be cut short, or still being written.")

// A File is the metadata of one. It never changes.
type File struct {
	Rows int64

	size   int64
	fields []*node
	groups []format.RowGroup
	starts []int64 // each group's first row, and then Rows
}

// Open reads the metadata.
func Open(r io.ReaderAt, size int64) (_ *File, err error) {
	defer recoverDamage(&err)
	if size < int64(len(Magic)+trailerSize) {
		return nil, ErrUnfinished
	}
	trailer := readAt(r, nil, size-trailerSize, trailerSize)
	length := int64(binary.LittleEndian.Uint32(trailer))
	switch {
	case string(trailer[4:]) == "PARE":
		return nil, sqlerr.Unsupported("an encrypted Parquet file")
	case string(trailer[4:]) != Magic || length > size-trailerSize:
		return nil, ErrUnfinished
	}
	var meta format.FileMetaData
	if _, err := unmarshal(readAt(r, nil, size-trailerSize-length, int(length)), &meta); err != nil {
		return nil, damaged(err)
	}
	schema := schemaReader{elements: meta.Schema}
	f := &File{size: size, fields: schema.read(nil, 0).children, groups: meta.RowGroups}
	for _, group := range f.groups {
		check(len(group.Columns) == schema.leaves && group.NumRows >= 0 && group.NumRows < 1<<31, "a row group does not fit the schema")
		f.starts, f.Rows = append(f.starts, f.Rows), f.Rows+group.NumRows
	}
	f.starts = append(f.starts, f.Rows)
	return f, nil
}

// Columns returns the file's, with the types that are nearest theirs.
func (f *File) Columns() (columns []vector.Column) {
	for _, field := range f.fields {
		columns = append(columns, vector.Column{Name: field.Name, Type: field.sqlType()})
	}
	return columns
}

func damaged(cause any) *sqlerr.Error {
	return record.Malformed("the Parquet file is damaged: %v", cause)
}

func check(sound bool, problem string) {
	if !sound {
		panic(damaged(problem))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(damaged(err))
	}
	return value
}

// recoverDamage ends the decoding, which leaves lengths and indexes that are out of range to Go's own checks.
func recoverDamage(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *sqlerr.Error:
		*err = cause
	case runtime.Error:
		*err = damaged("a length or an index is out of range").WithDetail("%v.", cause)
	default:
		panic(cause)
	}
}

// padding follows each buffer, as bit unpacking reads past the end.
const padding = 32

// resized returns a buffer of n bytes, which is buf if that has room.
func resized(buf []byte, n int) []byte {
	if cap(buf) < n+padding {
		return make([]byte, n, n+padding)
	}
	return buf[:n]
}

func readAt(r io.ReaderAt, buf []byte, offset int64, n int) []byte {
	buf = resized(buf, n)
	if read, err := r.ReadAt(buf, offset); read < n {
		check(!errors.Is(err, io.EOF), "it ends too soon")
		panic(sqlerr.From(err))
	}
	return buf
}

// unmarshal reads the structure that data starts with, and returns its size. What it reads points into data.
func unmarshal(data []byte, into any) (size int, err error) {
	r := boundedReader{new(thrift.CompactProtocol).NewReaderFromBytes(data), len(data)}
	err = thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

// A boundedReader refuses a list that is longer than its input, for which the library would make room.
type boundedReader struct {
	thriftReader
	size int
}

type thriftReader = thrift.Reader

func (r boundedReader) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if err == nil && int(list.Size) > r.size-r.BytesRead() {
		err = io.ErrUnexpectedEOF
	}
	return list, err
}
