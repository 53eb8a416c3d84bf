package avro

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/google/uuid"
	"github.com/hamba/avro/v2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
)

// Magic starts a container file. A map of metadata and a Marker follow, and then blocks: each is a count of records,
// their size, the records and the marker.
const Magic = "Obj\x01"

// A Marker is random, and ends each block of a file.
type Marker [16]byte

var errDamaged = record.Malformed("the Avro file is damaged")

// A Container reads the records of a file.
type Container struct {
	schema *avro.RecordSchema
	reader *Reader
	in     *bufio.Reader
	codec  string
	marker Marker

	block []byte // what is left of it
	left  int64
}

// OpenContainer reads the header.
func OpenContainer(in *bufio.Reader) (c *Container, err error) {
	defer sqlerr.Recover(&err)
	c = &Container{in: in}
	c.take(int64(len(Magic)))
	meta := map[string]string{}
	for count := c.long(); count != 0; count = c.long() {
		if count < 0 {
			count, _ = -count, c.long()
		}
		for range count {
			key := string(c.take(c.long()))
			meta[key] = string(c.take(c.long()))
		}
	}
	c.codec, c.marker = meta["avro.codec"], Marker(c.take(int64(len(c.marker))))
	schema, err := parseForReading(meta["avro.schema"], new(avro.SchemaCache))
	if err != nil {
		return nil, errDamaged.WithDetail("Its schema cannot be read: %v.", err)
	}
	if c.schema, _ = schema.(*avro.RecordSchema); c.schema == nil {
		return nil, record.Malformed("the values of the Avro file are not records")
	}
	c.reader = NewReader(schema)
	return c, nil
}

func (c *Container) fail(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		panic(record.ErrCutShort)
	}
	if err != nil {
		panic(errDamaged.WithDetail("Reading it gave: %v.", err))
	}
}

func (c *Container) long() int64 {
	n, err := binary.ReadVarint(c.in)
	c.fail(err)
	return n
}

func (c *Container) take(n int64) []byte {
	if n < 0 || n > 2*record.MaxSize {
		panic(errDamaged.WithDetail("It has a block of %d bytes, and the limit is %d MB.", n, 2*record.MaxSize>>20))
	}
	data := make([]byte, n)
	_, err := io.ReadFull(c.in, data)
	c.fail(err)
	return data
}

// AppendJSON adds the next record as an object, or returns io.EOF.
func (c *Container) AppendJSON(dst []byte) (_ []byte, err error) {
	defer sqlerr.Recover(&err)
	for c.left == 0 {
		if len(c.block) > 0 {
			return nil, errMalformed
		}
		if _, err := c.in.Peek(1); err != nil {
			return nil, err
		}
		c.left = c.long()
		stored := c.take(c.long())
		if Marker(c.take(int64(len(c.marker)))) != c.marker || c.left < 0 {
			return nil, errDamaged
		}
		c.block, err = c.decompress(stored)
		c.fail(err)
	}
	c.left--
	dst, c.block, err = c.reader.AppendJSON(dst, c.block)
	return dst, err
}

func (c *Container) decompress(stored []byte) ([]byte, error) {
	const limit = 4 * record.MaxSize // a block that is cut there does not fit its count
	switch c.codec {
	case "", "null":
		return stored, nil
	case "deflate":
		return io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(stored)), limit))
	case "zstandard":
		d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(limit))
		c.fail(err)
		defer d.Close()
		return d.DecodeAll(stored, nil)
	case "snappy":
		end := max(len(stored)-crc32.Size, 0)
		if size, err := snappy.DecodedLen(stored[:end]); err != nil || size > limit {
			return nil, snappy.ErrCorrupt
		}
		block, err := snappy.Decode(nil, stored[:end])
		if err == nil && crc32.ChecksumIEEE(block) != binary.BigEndian.Uint32(stored[end:]) {
			err = errors.New("wrong checksum")
		}
		return block, err
	}
	panic(sqlerr.Unsupported("Avro's codec %q", c.codec))
}

// AppendHeader starts a container file of the writer's records.
func (w *Writer) AppendHeader(dst []byte, codec string) ([]byte, Marker) {
	dst = binary.AppendVarint(append(dst, Magic...), 2)
	for _, text := range []string{"avro.schema", w.Schema, "avro.codec", codec} {
		dst = appendSized(dst, []byte(text))
	}
	marker := Marker(uuid.New())
	return append(append(dst, 0), marker[:]...), marker
}

// AppendBlock adds so many records, which have been compressed, to a container file.
func (m Marker) AppendBlock(dst []byte, count int, records []byte) []byte {
	return append(appendSized(binary.AppendVarint(dst, int64(count)), records), m[:]...)
}
