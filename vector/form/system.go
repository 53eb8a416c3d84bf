package form

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// unsignedCodec is for OID and XID. A negative number stands for the one with the same 32 bits.
func unsignedCodec(k vector.Kind) forms {
	return &codec[int64]{
		load: loadWord, store: storeWord,
		parse:        func(text []byte, _ *datetime.Zone) (int64, error) { return parseUnsigned(k, text) },
		appendText:   func(dst []byte, n int64, _ *datetime.Zone) []byte { return strconv.AppendInt(dst, n, 10) },
		binarySize:   4,
		parseBinary:  func(b []byte) (int64, error) { return int64(binary.BigEndian.Uint32(b)), nil },
		appendBinary: func(dst []byte, n int64) []byte { return appendFields(dst, n) },
	}
}

func parseUnsigned(k vector.Kind, text []byte) (int64, error) {
	kind := integerKind{k, math.MaxUint32}
	n, err := kind.parseSpan(text, 0, len(text))
	if err == nil && n < math.MinInt32 {
		err = kind.errRange(text)
	}
	return int64(uint32(n)), err
}

// bytesCodec is for a kind whose two forms are both the bytes that read returns.
func bytesCodec(read func(text []byte) ([]byte, error)) forms {
	return &codec[[]byte]{
		load: (*vector.Vector).Bytes, store: (*vector.Vector).StoreBytes,
		parse:       func(text []byte, _ *datetime.Zone) ([]byte, error) { return read(text) },
		parseBinary: read, text: appendBytes, binary: appendBytes,
	}
}

var (
	nameCodec = bytesCodec(func(text []byte) ([]byte, error) { return ClipName(text), CheckEncoding(text) })
	voidCodec = bytesCodec(func([]byte) ([]byte, error) { return nil, nil })
)

// opaqueCodec is for a kind that only the catalog makes.
func opaqueCodec(k vector.Kind) forms {
	return bytesCodec(func([]byte) ([]byte, error) {
		return nil, sqlerr.New(pgerrcode.FeatureNotSupported, "cannot accept a value of type %s", k)
	})
}

// ClipName returns as many whole characters of text as fit in a Name.
func ClipName(text []byte) []byte {
	end := min(len(text), int(vector.Name.Size())-1)
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// A "char" is empty where PostgreSQL has the byte 0. One that is not ASCII is written in octal.
var internalCharCodec = &codec[byte]{
	load:  func(v *vector.Vector, row int) byte { return firstByte(v.Bytes(row)) },
	store: func(v *vector.Vector, c byte) int64 { return v.StoreBytes([]byte{c}[:min(c, 1)]) },
	parse: func(text []byte, _ *datetime.Zone) (byte, error) {
		if len(text) == 4 && text[0] == '\\' {
			if c, err := strconv.ParseUint(string(text[1:]), 8, 8); err == nil {
				return byte(c), nil
			}
		}
		return firstByte(text), nil
	},
	appendText: func(dst []byte, c byte, _ *datetime.Zone) []byte {
		if c >= utf8.RuneSelf {
			return fmt.Appendf(dst, `\%03o`, c)
		}
		return append(dst, []byte{c}[:min(c, 1)]...)
	},
	binarySize:   1,
	parseBinary:  func(b []byte) (byte, error) { return b[0], nil },
	appendBinary: func(dst []byte, c byte) []byte { return append(dst, c) },
}

func firstByte(text []byte) byte {
	if len(text) == 0 {
		return 0
	}
	return text[0]
}

// referenceCodec reads an OID or a name, and leaves the other for the catalog to fill in.
var referenceCodec = &codec[vector.Reference]{
	load: (*vector.Vector).Reference, store: (*vector.Vector).StoreReference,
	parse: func(text []byte, _ *datetime.Zone) (vector.Reference, error) {
		switch {
		case len(text) == 0:
			return vector.Reference{}, sqlerr.New(pgerrcode.InvalidName, "invalid name syntax")
		case string(text) == "-":
			return vector.Reference{}, nil
		case len(bytes.TrimLeft(text, "0123456789")) > 0:
			return vector.Reference{Name: text}, CheckEncoding(text)
		}
		oid, err := parseUnsigned(vector.OID, text)
		return vector.Reference{OID: uint32(oid)}, err
	},
	appendText: func(dst []byte, r vector.Reference, _ *datetime.Zone) []byte {
		switch {
		case len(r.Name) > 0:
			return append(dst, r.Name...)
		case r.OID == 0:
			return append(dst, '-')
		}
		return strconv.AppendUint(dst, uint64(r.OID), 10)
	},
	binarySize: 4,
	parseBinary: func(b []byte) (vector.Reference, error) {
		return vector.Reference{OID: binary.BigEndian.Uint32(b)}, nil
	},
	appendBinary: func(dst []byte, r vector.Reference) []byte { return binary.BigEndian.AppendUint32(dst, r.OID) },
}
