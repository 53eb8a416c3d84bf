package file

import (
	"bytes"
	"cmp"
	"io"
	"sync"

	"github.com/jackc/pgerrcode"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/connector/avro"
	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// writeSize repays opening a file for one write, and stays in a core's cache.
const writeSize = 256 << 10

// An encoder makes the bytes of one file.
type encoder interface {
	// Add takes the rows in [from, limit).
	Add(b *vector.Batch, from, limit int) error
	// Held is the memory that it takes, and Full says that enough of that is rows to be worth a write.
	Held() int
	Full() bool
	// Drain returns the file's next bytes, which last until the next call.
	Drain(last bool) ([]byte, error)
}

// An encoding is how one worker writes a sink's files.
type encoding struct {
	extension  string
	newEncoder func() encoder
	survey     func(*vector.Batch) // if set, it comes before the rows of each batch
}

// A compression is known to each format by another name. Its function is safe for concurrent use.
type compression struct {
	extension, avro string
	parquet         parquetformat.CompressionCodec
	compress        func(dst, src []byte) []byte
}

var compressions = map[string]compression{
	"none":   {"", "null", parquetformat.Uncompressed, func(_, src []byte) []byte { return src }},
	"gzip":   {".gz", "deflate", parquetformat.Gzip, deflating(func() deflater { return gzip.NewWriter(nil) })},
	"zstd":   {".zst", "zstandard", parquetformat.Zstd, func(dst, src []byte) []byte { return zstdEncoder().EncodeAll(src, dst) }},
	"snappy": {parquet: parquetformat.Snappy, compress: snappy.Encode},
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil) // only an option can fail
	return e
})

type deflater interface {
	io.WriteCloser
	Reset(io.Writer)
}

func deflating(newWriter func() deflater) func(dst, src []byte) []byte {
	writers := sync.Pool{New: func() any { return newWriter() }}
	return func(dst, src []byte) []byte {
		w, out := writers.Get().(deflater), bytes.NewBuffer(dst)
		defer writers.Put(w)
		w.Reset(out)
		_, _ = w.Write(src) // a buffer takes all
		_ = w.Close()
		return out.Bytes()
	}
}

var rawDeflate = deflating(func() deflater {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression) // only a level can fail
	return w
})

func (s *sink) newEncoding() (encoding, error) {
	if s.format == asParquet {
		c := compressions[cmp.Or(s.compression, "snappy")]
		return encoding{extension: ".parquet", newEncoder: func() encoder {
			return parquet.NewWriter(s.columns, s.zone, parquet.Codec{Name: c.parquet, Compress: c.compress})
		}}, nil
	}
	c := compressions[cmp.Or(s.compression, "none")]
	switch {
	case s.compression == "snappy":
		return encoding{}, sqlerr.New(pgerrcode.InvalidParameterValue, "compression \"snappy\" requires format = 'parquet'")
	case s.format == asAvro:
		return s.avroEncoding(c)
	case s.format == asJSON:
		return c.textEncoding(".jsonl", nil, jsonl.NewWriter(s.columns, s.zone).AppendRow), nil
	}
	options, err := pgcopy.ParseWriteOptions([]option.Option{
		{Name: "format", Value: "csv"}, {Name: "header", Value: "true"}, {Name: "delimiter", Value: string(csvOptions{}.dialect(s.format).Delimiter)},
	})
	w := pgcopy.NewWriter(options, s.columns, s.zone)
	e := c.textEncoding("."+string(s.format), w.AppendHeader(nil), w.AppendRow)
	e.survey = w.Survey
	return e, err
}

type rowAppender = func(dst []byte, b *vector.Batch, row int) []byte

// textEncoding compresses each write by itself, as gzip and zstd both allow.
func (c compression) textEncoding(extension string, header []byte, appendRow rowAppender) encoding {
	pack := func(rows []byte, _ int) []byte { return c.compress(nil, rows) }
	return encoding{extension: extension + c.extension, newEncoder: func() encoder {
		return &rowEncoder{appendRow: appendRow, pack: pack, buffer: bytes.Clone(header)}
	}}
}

func (s *sink) avroEncoding(c compression) (encoding, error) {
	if c.avro == "deflate" {
		c.compress = rawDeflate
	}
	w, err := avro.NewWriter(s.columns, s.zone)
	return encoding{extension: ".avro", newEncoder: func() encoder {
		header, marker := w.AppendHeader(nil, c.avro)
		return &rowEncoder{appendRow: w.AppendRow, pack: func(rows []byte, count int) (block []byte) {
			block, header = marker.AppendBlock(header, count, c.compress(nil, rows)), nil
			return block
		}}
	}}, err
}

// A rowEncoder is for a format in which rows follow each other.
type rowEncoder struct {
	appendRow rowAppender
	pack      func(rows []byte, count int) []byte
	buffer    []byte
	count     int
}

func (e *rowEncoder) Add(b *vector.Batch, from, limit int) error {
	for row := from; row < limit; row++ {
		e.buffer = e.appendRow(e.buffer, b, row)
	}
	e.count += limit - from
	return nil
}

func (e *rowEncoder) Held() int  { return cap(e.buffer) }
func (e *rowEncoder) Full() bool { return len(e.buffer) >= writeSize }

// Drain keeps the buffer only if that has been filled.
func (e *rowEncoder) Drain(bool) (data []byte, _ error) {
	if e.count > 0 {
		data = e.pack(e.buffer, e.count)
	}
	if !e.Full() {
		e.buffer = nil
	}
	e.buffer, e.count = e.buffer[:0], 0
	return data, nil
}
