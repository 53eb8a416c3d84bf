package builtin

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func defineByteas(s *kernel.Set) {
	s.Define("||(bytea, bytea) bytea", "Concatenation.", 0, kernel.Texts(concatenate))
	s.Define("length(bytea) int4", "The number of bytes.", kernel.Trivial, kernel.Words(countBytes))
	s.Define("substring substr(bytea, int4, int4?) bytea", "So many bytes from a position, which counts from 1, or all the rest.", 0, kernel.Parts(subrange))
	s.Define("overlay(bytea, bytea, int4, int4?) bytea", "Puts the second argument in place of so many bytes from a position.", 0,
		overlay(func(b []byte) int { return len(b) }, skipBytes))
	s.Define("position(bytea, bytea) int4", "Where the second argument first occurs in the first, from 1, or 0.", kernel.Safe,
		kernel.Words(func(c *kernel.Call) (int64, error) { return int64(bytes.Index(c.Text(0), c.Text(1)) + 1), nil }))
	s.Define("reverse(bytea) bytea", "The bytes in reverse order.", kernel.Safe, mapTexts(func(dst, b []byte) []byte {
		dst = append(dst, b...)
		slices.Reverse(dst[len(dst)-len(b):])
		return dst
	}))
	s.Define("btrim(bytea, bytea) bytea", "Drops the given bytes from both ends.", kernel.Safe, trimBytes(true, true))
	s.Define("ltrim(bytea, bytea) bytea", "Drops the given bytes from the start.", kernel.Safe, trimBytes(true, false))
	s.Define("rtrim(bytea, bytea) bytea", "Drops the given bytes from the end.", kernel.Safe, trimBytes(false, true))
	s.Define("get_byte(bytea, int4) int4", "The byte at an offset, from 0.", 0, kernel.Words(getByte))
	s.Define("set_byte(bytea, int4, int4) bytea", "Replaces the byte at an offset, from 0.", 0, kernel.Texts(setByte))
	s.Define("bit_count(bytea) int8", "The number of bits that are set.", kernel.Safe, kernel.Words(func(c *kernel.Call) (count int64, _ error) {
		for _, b := range c.Text(0) {
			count += int64(bits.OnesCount8(b))
		}
		return count, nil
	}))
	defineDigests(s)
}

func defineDigests(s *kernel.Set) {
	s.Define("sha224(bytea) bytea", "The SHA-224 hash.", kernel.Safe, digest(sha256.New224))
	s.Define("sha256(bytea) bytea", "The SHA-256 hash.", kernel.Safe, digest(sha256.New))
	s.Define("sha384(bytea) bytea", "The SHA-384 hash.", kernel.Safe, digest(sha512.New384))
	s.Define("sha512(bytea) bytea", "The SHA-512 hash.", kernel.Safe, digest(sha512.New))
	s.Define("crc32(bytea) int8", "The CRC-32 checksum.", kernel.Safe, checksum(crc32.IEEE))
	s.Define("crc32c(bytea) int8", "The CRC-32C checksum.", kernel.Safe, checksum(crc32.Castagnoli))
}

func digest(newHash func() hash.Hash) kernel.Kernel {
	return kernel.Once(func(*kernel.Call) kernel.Kernel {
		h := newHash()
		return mapTexts(func(dst, b []byte) []byte {
			h.Reset()
			h.Write(b)
			return h.Sum(dst)
		})
	})
}

func checksum(polynomial uint32) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		return int64(crc32.Checksum(c.Text(0), crc32.MakeTable(polynomial))), nil
	})
}

func countBytes(c *kernel.Call) (int64, error) { return int64(len(c.Text(0))), nil }

func skipBytes(b []byte, n int64) int { return int(min(max(n, 0), int64(len(b)))) }

func subrange(b []byte, c *kernel.Call) (start, end int, err error) {
	switch skipped := c.Int(1) - 1; {
	case !c.Has(2):
		return skipBytes(b, skipped), len(b), nil
	case c.Int(2) < 0:
		return 0, 0, errNegativeLength
	default:
		return skipBytes(b, skipped), skipBytes(b, skipped+c.Int(2)), nil
	}
}

func trimBytes(left, right bool) kernel.Kernel {
	return kernel.Parts(func(b []byte, c *kernel.Call) (start, end int, err error) {
		for end = len(b); right && end > 0 && slices.Contains(c.Text(1), b[end-1]); {
			end--
		}
		for left && start < end && slices.Contains(c.Text(1), b[start]) {
			start++
		}
		return start, end, nil
	})
}

func getByte(c *kernel.Call) (int64, error) {
	b, i := c.Text(0), int(c.Int(1))
	if i < 0 || i >= len(b) {
		return 0, sqlerr.New(pgerrcode.ArraySubscriptError, "index %d out of valid range, 0..%d", i, len(b)-1)
	}
	return int64(b[i]), nil
}

func setByte(dst []byte, c *kernel.Call) ([]byte, error) {
	if _, err := getByte(c); err != nil {
		return nil, err
	}
	changed := append(dst, c.Text(0)...)
	changed[len(dst)+int(c.Int(1))] = byte(c.Int(2))
	return changed, nil
}

// An integer's bytes are big-endian, in two's complement.
func (t castTable) defineByteaCasts() {
	t.define(integers, kinds{vector.Bytea}, Explicit, kernel.Safe, kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
		size := int(c.Args[0].Kind.Size())
		return binary.BigEndian.AppendUint64(dst, uint64(c.Int(0))<<(64-8*size))[:len(dst)+size], nil
	}))
	t.define(kinds{vector.Bytea}, integers, Explicit, 0, kernel.Words(func(c *kernel.Call) (n int64, _ error) {
		size := int(c.Type.Kind.Size())
		if len(c.Text(0)) > size {
			return 0, errOutOfRange(c.Type.Kind)
		}
		for _, b := range c.Text(0) {
			n = n<<8 | int64(b)
		}
		return n << (64 - 8*size) >> (64 - 8*size), nil
	}))
}
