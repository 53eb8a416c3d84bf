package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// width returns the size of each of a leaf's values, or zero if that varies or is one bit.
func (n *node) width() int {
	switch n.Type.V {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return int(n.TypeLength.V)
	}
	return 0
}

// decodeValues reads so many of a leaf's values, as they are stored. They keep data, and may change it.
func decodeValues(leaf *node, encoding format.Encoding, data []byte, count int) (v values) {
	stored := leaf.Type.V
	switch {
	case count == 0:
	case encoding == format.Plain || encoding == olderDictionary:
		return decodePlain(leaf, data, count)
	case encoding == format.RLE && stored == format.Boolean:
		v.Words = widen(decodeRuns(nil, data[4:], 1, count))
	case encoding == format.ByteStreamSplit && leaf.width() > 0:
		check(len(data) == count*leaf.width(), "a page has the wrong number of values") // the size says where each stream starts
		return decodePlain(leaf, must(new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(nil, data, leaf.width())), count)
	case encoding == format.DeltaBinaryPacked && stored == format.Int32:
		v.Words = widen(must(new(delta.BinaryPackedEncoding).DecodeInt32(nil, withDeltas(data, count))))
	case encoding == format.DeltaBinaryPacked && stored == format.Int64:
		v.Words = must(new(delta.BinaryPackedEncoding).DecodeInt64(make([]int64, 0, count+1), withDeltas(data, count)))
	case encoding == format.DeltaByteArray && stored == format.FixedLenByteArray:
		return decodePlain(leaf, must(new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(nil, withDeltas(data, count), leaf.width())), count)
	case encoding == format.DeltaByteArray && stored == format.ByteArray:
		return cutAt(new(delta.ByteArrayEncoding).DecodeByteArray(nil, withDeltas(data, count), nil))
	case encoding == format.DeltaLengthByteArray && stored == format.ByteArray:
		return cutAt(new(delta.LengthByteArrayEncoding).DecodeByteArray(nil, withDeltas(data, count), nil))
	default:
		panic(sqlerr.Unsupported("Parquet's encoding %s for %s", encoding, stored))
	}
	return v
}

// withDeltas checks the count in the header of some deltas, before the library makes room for that many.
func withDeltas(data []byte, count int) []byte {
	var stated uint64
	for i, rest := 0, data; i < 3; i++ {
		var size int
		stated, size = binary.Uvarint(rest)
		rest = rest[size:]
	}
	check(stated == uint64(count), "a page has the wrong number of values")
	return data
}

func cutAt(data []byte, offsets []uint32, err error) (v values) {
	v.Data, v.Words = must(data, err), newWords(len(offsets)-1)
	for i := range v.Words {
		v.Words[i] = vector.Span(int(offsets[i]), len(data[offsets[i]:offsets[i+1]]))
	}
	return v
}

// newWords leaves room for the word that NULLs pick.
func newWords(count int) []int64 { return wordBuffers.get(count, 1) }

func widen(narrow []int32) []int64 {
	words := newWords(len(narrow))
	for i, n := range narrow {
		words[i] = int64(n)
	}
	return words
}

func decodePlain(leaf *node, data []byte, count int) (v values) {
	check(count <= 8*len(data) && count*leaf.width() <= len(data), "a page has too few values")
	switch width := leaf.width(); leaf.Type.V {
	case format.Int64, format.Double:
		v.Words = newWords(count)
		copy(unsafecast.Slice[byte](v.Words), data)
	case format.Int32:
		v.Words = widen(unsafecast.Slice[int32](data)[:count])
	case format.Float:
		v.Words = newWords(count)
		for i, f := range unsafecast.Slice[float32](data)[:count] {
			v.Words[i] = int64(math.Float64bits(float64(f)))
		}
	case format.Boolean:
		v.Words = newWords(count)
		for i := range v.Words {
			v.Words[i] = int64(data[i>>3] >> (i & 7) & 1)
		}
	case format.ByteArray:
		return cutPrefixed(data, count)
	default:
		v.Words, v.Data = newWords(count), data[:count*width]
		for i := range v.Words {
			v.Words[i] = vector.Span(i*width, width)
		}
	}
	return v
}

// cutPrefixed blanks each value's length, so that the buffer can be checked as one text.
func cutPrefixed(data []byte, count int) values {
	words, at := newWords(count), 0
	for i := range words {
		prefix := data[at : at+4]
		length := int(binary.LittleEndian.Uint32(prefix))
		binary.LittleEndian.PutUint32(prefix, 0x20202020)
		words[i], at = vector.Span(at+4, length), at+4+length
	}
	check(at <= len(data), "a page has too few values")
	return values{Vector: vector.Vector{Words: words, Data: data[:at]}, spaced: true}
}

// decodeRuns reads so many levels or dictionary indexes, which are in runs that are repeated or bit-packed.
// Padding must follow data. Unlike the library's decoder, it makes no more values than are asked for.
func decodeRuns(dst []int32, data []byte, width uint, count int) []int32 {
	check(width <= 32, "a bit width is out of range")
	dst = slices.Grow(dst[:0], count+8)[:count]
	for rest := dst; len(rest) > 0; {
		header, size := binary.Uvarint(data)
		check(size > 0 && header < 1<<32, "a page has too few values")
		n := int(header >> 1)
		if data = data[size:]; header&1 == 1 && width > 0 {
			run := rest[:min(8*n, len(rest))]
			check(bitpack.ByteCount(uint(len(run))*width) <= len(data), "a page has too few values")
			bitpack.Unpack(run, data[:cap(data)], width)
			rest, data = rest[len(run):], data[min(n*int(width), len(data)):]
			continue
		}
		var value [4]byte
		data = data[copy(value[:], data[:bitpack.ByteCount(width)]):]
		run, repeated := rest[:min(n<<(3*(header&1)), len(rest))], int32(binary.LittleEndian.Uint32(value[:]))
		for i := range run {
			run[i] = repeated
		}
		rest = rest[len(run):]
	}
	return dst
}

// decodeLevels returns none if all are the greatest, as they are in a page with no NULL.
func decodeLevels(dst []int32, data []byte, greatest int32, count int) []int32 {
	header, size := binary.Uvarint(data)
	if greatest == 0 || header&1 == 0 && header>>1 >= uint64(count) && size < len(data) && int32(data[size]) == greatest {
		return dst[:0]
	}
	return decodeRuns(dst, data, uint(bits.Len32(uint32(greatest))), count)
}

const olderDictionary = format.PlainDictionary //nolint:staticcheck // files of version 1 have it
