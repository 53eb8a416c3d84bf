package form

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

const hexPrefix = `\x`

var byteaCodec = &codec[[]byte]{
	load: (*vector.Vector).Bytes, store: (*vector.Vector).StoreBytes,
	parse: func(text []byte, _ *datetime.Zone) ([]byte, error) {
		if digits, ok := bytes.CutPrefix(text, []byte(hexPrefix)); ok {
			return DecodeHex(make([]byte, 0, len(digits)/2), digits)
		}
		return DecodeEscapes(make([]byte, 0, len(text)), text)
	},
	appendText:   func(dst, b []byte, _ *datetime.Zone) []byte { return hex.AppendEncode(append(dst, hexPrefix...), b) },
	parseBinary:  func(b []byte) ([]byte, error) { return b, nil },
	appendBinary: func(dst, b []byte) []byte { return append(dst, b...) },
}

// DecodeHex appends the bytes that pairs of digits give. There may be spaces between pairs.
func DecodeHex(dst, text []byte) ([]byte, error) {
	if decoded, err := hex.AppendDecode(dst, text); err == nil {
		return decoded, nil
	}
	var pending, digits uint64
	for i, c := range text {
		if digitValue(c) < 16 {
			if pending, digits = pending<<4|digitValue(c), digits+1; digits%2 == 0 {
				dst = append(dst, byte(pending))
			}
		} else if digits%2 == 1 || strings.IndexByte(" \t\n\r", c) < 0 {
			r, _ := utf8.DecodeRune(text[i:])
			return nil, sqlerr.New(pgerrcode.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
		}
	}
	if digits%2 == 1 {
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return dst, nil
}

// DecodeEscapes appends the bytes of a text in which a backslash is followed by another, or by three octal digits.
func DecodeEscapes(dst, text []byte) ([]byte, error) {
	for {
		plain, rest, found := bytes.Cut(text, []byte(`\`))
		if dst = append(dst, plain...); !found {
			return dst, nil
		}
		if len(rest) > 0 && rest[0] == '\\' {
			dst, text = append(dst, '\\'), rest[1:]
			continue
		}
		b, err := strconv.ParseUint(string(rest[:min(len(rest), 3)]), 8, 8)
		if err != nil || len(rest) < 3 {
			return nil, sqlerr.New(pgerrcode.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		dst, text = append(dst, byte(b)), rest[3:]
	}
}
