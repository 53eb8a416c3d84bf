package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/streamsql/streamsql/sqlerr"
)

// Writers stay far below these, which bound the memory that a damaged header can ask for.
const (
	maxPageSize   = 1 << 30
	maxPageValues = 1 << 27
)

// A page is where one is, and what its header says.
type page struct {
	format.PageHeader
	codec  format.CompressionCodec
	offset int64 // of its body
	count  int   // of its entries, NULLs too
}

// listPages reads the headers of a chunk. The dictionary may be nil.
func (f *File) listPages(r io.ReaderAt, group int, leaf *node) (dictionary *page, pages []*page) {
	chunk := &f.groups[group].Columns[leaf.firstLeaf]
	if chunk.FilePath != "" || chunk.EncryptedColumnMetadata != nil || chunk.CryptoMetadata.EncryptionWithFooterKey != nil {
		panic(sqlerr.Unsupported("a Parquet column that is encrypted, or in another file"))
	}
	meta := &chunk.MetaData
	at := meta.DataPageOffset
	if meta.DictionaryPageOffset > 0 && meta.DictionaryPageOffset < at {
		at = meta.DictionaryPageOffset
	}
	for left := meta.NumValues; left > 0; {
		p := f.readHeader(r, at)
		switch p.codec, at = meta.Codec, p.offset+int64(p.CompressedPageSize); p.Type {
		case format.DictionaryPage:
			dictionary = p
		case format.DataPage, format.DataPageV2:
			pages, left = append(pages, p), left-int64(p.count)
		}
	}
	return dictionary, pages
}

// readHeader reads ever more until it has all, as a header's size is not stored.
func (f *File) readHeader(r io.ReaderAt, at int64) *page {
	check(at > 0 && at < f.size, "a page is outside the file")
	for guess := int64(256); ; guess *= 16 {
		p := new(page)
		size, err := unmarshal(readAt(r, nil, at, int(min(guess, f.size-at))), &p.PageHeader)
		if err != nil && guess < min(f.size-at, 1<<24) {
			continue
		}
		p.offset = at + int64(must(size, err))
		p.count = int(p.DataPageHeader.V.NumValues) + int(p.DataPageHeaderV2.V.NumValues) + int(p.DictionaryPageHeader.V.NumValues)
		check(p.CompressedPageSize >= 0 && int64(p.CompressedPageSize) <= f.size-p.offset &&
			uint32(p.UncompressedPageSize) < maxPageSize && uint(p.count) < maxPageValues, "a page's size is out of range")
		return p
	}
}

// A pageReader has the buffers that one goroutine uses again for each page.
type pageReader struct {
	file                     io.ReaderAt
	stored, plain            []byte
	text                     []byte  // the last page's, if its values point into that; the reader does not use it again
	repetitions, definitions []int32 // empty if all are the greatest
}

// read decodes a page's levels, and returns its values as they are encoded.
// Those last only until the next call, unless they are a leaf's that has bytes and no indexes.
func (r *pageReader) read(p *page, leaf *node) (encoding format.Encoding, data []byte) {
	r.text, r.stored = nil, readAt(r.file, r.stored, p.offset, int(p.CompressedPageSize))
	check(p.CRC == 0 || uint32(p.CRC) == crc32.ChecksumIEEE(r.stored), "a page's checksum is wrong")
	var repetitions, definitions []byte
	switch v1, v2 := &p.DataPageHeader.V, &p.DataPageHeaderV2.V; p.Type {
	case format.DictionaryPage:
		return format.Plain, r.decompress(p.codec, r.stored, int(p.UncompressedPageSize), leaf, format.Plain)
	case format.DataPage:
		encoding, data = v1.Encoding, r.decompress(p.codec, r.stored, int(p.UncompressedPageSize), leaf, v1.Encoding)
		repetitions, data = cutLevels(data, leaf.repetition, v1.RepetitionLevelEncoding)
		definitions, data = cutLevels(data, leaf.definition, v1.DefinitionLevelEncoding)
	default:
		codec, levels := p.codec, int(v2.RepetitionLevelsByteLength)+int(v2.DefinitionLevelsByteLength)
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
		repetitions, definitions = r.stored[:v2.RepetitionLevelsByteLength], r.stored[v2.RepetitionLevelsByteLength:levels]
		encoding, data = v2.Encoding, r.decompress(codec, r.stored[levels:], int(p.UncompressedPageSize)-levels, leaf, v2.Encoding)
	}
	r.repetitions = decodeLevels(r.repetitions, repetitions, leaf.repetition, p.count)
	r.definitions = decodeLevels(r.definitions, definitions, leaf.definition, p.count)
	return encoding, data
}

func cutLevels(data []byte, greatest int32, encoding format.Encoding) (levels, rest []byte) {
	if greatest == 0 {
		return nil, data
	}
	if encoding != format.RLE {
		panic(sqlerr.Unsupported("Parquet's encoding %s for levels", encoding))
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

func isIndexes(encoding format.Encoding) bool {
	return encoding == format.RLEDictionary || encoding == olderDictionary
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxPageSize)))
})

func (r *pageReader) decompress(codec format.CompressionCodec, stored []byte, size int, leaf *node, encoding format.Encoding) (data []byte) {
	if kept := leaf.Type.V >= format.ByteArray || leaf.Type.V == format.Int96; kept && !isIndexes(encoding) {
		r.text = textBuffers.get(size, padding)
		data = r.text
	} else {
		r.plain = resized(r.plain, size)
		data = r.plain
	}
	got := 0
	switch {
	case size == 0:
	case codec == format.Uncompressed:
		got = copy(data, stored)
	case codec == format.Snappy:
		check(must(snappy.DecodedLen(stored)) == size, "a page has the wrong size")
		got = len(must(snappy.Decode(data, stored)))
	case codec == format.Zstd:
		got = len(must(zstdDecoder().DecodeAll(stored, data[:0])))
	case codec == format.Lz4Raw:
		got = must(lz4.UncompressBlock(stored, data))
	case codec == format.Gzip:
		got = readWhole(must(gzip.NewReader(bytes.NewReader(stored))), data)
	case codec == format.Brotli:
		got = readWhole(brotli.NewReader(bytes.NewReader(stored)), data)
	default:
		panic(sqlerr.Unsupported("Parquet's compression %s", codec))
	}
	check(got == size, "a page has the wrong size")
	return data
}

// readWhole fills data, and reads on to the end, where a checksum is. It counts a byte too many, if there is one.
func readWhole(r io.Reader, data []byte) int {
	return must(io.ReadFull(r, data)) + len(must(io.ReadAll(io.LimitReader(r, 1))))
}
