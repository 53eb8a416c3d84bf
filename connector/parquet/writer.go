package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// groupSize is how much a Writer should hold before it is drained.
const groupSize = 8 << 20

// A Codec is how pages are compressed.
type Codec struct {
	Name     format.CompressionCodec
	Compress func(dst, src []byte) []byte
}

// A Writer makes one file. Each row group has one page of plain values for each column.
type Writer struct {
	codec   Codec
	columns []*columnWriter
	rows    int // that are held
	meta    format.FileMetaData
	offset  int64
}

type columnWriter struct {
	storing
	plain, present []byte // the second has a bit for each row
	count          int    // of the values in plain
}

// NewWriter returns a writer of rows that have the given columns.
func NewWriter(columns []vector.Column, zone *datetime.Zone, codec Codec) *Writer {
	root := format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(columns)))}
	w := &Writer{codec: codec, meta: format.FileMetaData{Version: 1, CreatedBy: "streamsql", Schema: []format.SchemaElement{root}}}
	w.meta.RowGroups = []format.RowGroup{}
	for _, column := range columns {
		c := &columnWriter{storing: storingOf(column.Type, zone)}
		c.element.Name, c.element.RepetitionType = column.Name, thrift.New(format.Optional)
		w.columns, w.meta.Schema = append(w.columns, c), append(w.meta.Schema, c.element)
	}
	return w
}

// Add takes the rows in [from, limit).
func (w *Writer) Add(b *vector.Batch, from, limit int) (err error) {
	defer recoverDamage(&err)
	for i, c := range w.columns {
		for row, v := from, b.Columns[i]; row < limit; row++ {
			c.present = appendBit(c.present, w.rows+row-from, !v.IsNull(row))
			switch {
			case v.IsNull(row):
				continue
			case c.appendValue == nil:
				c.plain = appendBit(c.plain, c.count, v.Words[row] != 0)
			default:
				c.plain = c.appendValue(c.plain, v, row)
			}
			c.count++
		}
	}
	w.rows += limit - from
	return nil
}

func appendBit(bits []byte, at int, set bool) []byte {
	if at&7 == 0 {
		bits = append(bits, 0)
	}
	bits[at>>3] |= byte(vector.BoolWord(set)) << (at & 7)
	return bits
}

// Held is the memory that rows take until they are drained.
func (w *Writer) Held() (size int) {
	for _, c := range w.columns {
		size += len(c.plain) + len(c.present)
	}
	return size
}

// Full reports whether what is held makes a row group.
func (w *Writer) Full() bool { return w.Held() >= groupSize }

// Drain returns the next bytes of the file: a row group of what is held, and if it is the last, the metadata.
func (w *Writer) Drain(last bool) (out []byte, err error) {
	defer recoverDamage(&err)
	if w.offset == 0 {
		out = []byte(Magic)
	}
	if w.rows > 0 {
		group := format.RowGroup{NumRows: int64(w.rows), Ordinal: int16(len(w.meta.RowGroups))}
		for _, c := range w.columns {
			var chunk format.ColumnMetaData
			out, chunk = w.appendChunk(out, c)
			group.Columns, group.TotalByteSize = append(group.Columns, format.ColumnChunk{MetaData: chunk}), group.TotalByteSize+chunk.TotalUncompressedSize
		}
		w.meta.RowGroups, w.meta.NumRows, w.rows = append(w.meta.RowGroups, group), w.meta.NumRows+group.NumRows, 0
	}
	if last {
		meta := must(thrift.Marshal(new(thrift.CompactProtocol), &w.meta))
		out = append(binary.LittleEndian.AppendUint32(append(out, meta...), uint32(len(meta))), Magic...)
	}
	w.offset += int64(len(out))
	return out, nil
}

func (w *Writer) appendChunk(out []byte, c *columnWriter) ([]byte, format.ColumnMetaData) {
	levels := append(binary.AppendUvarint(nil, uint64(len(c.present))<<1|1), c.present...) // one bit-packed run
	body := append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(levels))), levels...), c.plain...)
	stored, statistics := w.codec.Compress(nil, body), format.Statistics{NullCount: int64(w.rows - c.count)}
	header := must(thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		UncompressedPageSize: int32(len(body)), CompressedPageSize: int32(len(stored)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(w.rows), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE, Statistics: statistics,
		}),
	}))
	chunk := format.ColumnMetaData{
		Type: c.element.Type.V, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: []string{c.element.Name},
		Codec: w.codec.Name, NumValues: int64(w.rows), DataPageOffset: w.offset + int64(len(out)), Statistics: statistics,
		TotalUncompressedSize: int64(len(header) + len(body)), TotalCompressedSize: int64(len(header) + len(stored)),
	}
	c.plain, c.present, c.count = nil, nil, 0
	return append(append(out, header...), stored...), chunk
}
