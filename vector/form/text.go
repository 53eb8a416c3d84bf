package form

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

var textCodec = &codec[[]byte]{
	load: (*vector.Vector).Bytes, store: (*vector.Vector).StoreBytes,
	parse:       func(text []byte, _ *datetime.Zone) ([]byte, error) { return text, CheckEncoding(text) },
	parseBinary: func(text []byte) ([]byte, error) { return text, CheckEncoding(text) },
	text:        appendBytes, binary: appendBytes,
	fit:    fitVarchar,
	column: textColumnParser,
}

func appendBytes(dst []byte, v *vector.Vector, row int) []byte { return append(dst, v.Bytes(row)...) }

func textColumnParser(t vector.Type, _ Parser) ColumnParser {
	return func(v *vector.Vector, data []byte) (int, error) {
		v.Borrow(data)
		if !t.Modified {
			return 0, nil
		}
		for row, span := range v.Words {
			text, err := fitVarchar(v.Bytes(row), t, false)
			if err != nil {
				return row, err
			}
			offset, _ := vector.SpanOf(span)
			v.Words[row] = vector.Span(offset, len(text))
		}
		return 0, nil
	}
}

// fitVarchar returns a prefix of text. Even an assignment may cut spaces.
func fitVarchar(text []byte, t vector.Type, explicit bool) ([]byte, error) {
	if len(text) <= int(t.Precision) {
		return text, nil
	}
	end := 0
	for range t.Precision {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	if !explicit && len(bytes.TrimLeft(text[end:], " ")) > 0 {
		return nil, sqlerr.New(pgerrcode.StringDataRightTruncationDataException, "value too long for type %s", t)
	}
	return text[:end], nil
}

// ValidPrefix returns how many bytes at the start of text are UTF-8 with no NUL.
func ValidPrefix(text []byte) int {
	if nul := bytes.IndexByte(text, 0); nul >= 0 {
		text = text[:nul]
	}
	if utf8.Valid(text) {
		return len(text)
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}

// CheckEncoding refuses text that is not UTF-8, or has a NUL.
func CheckEncoding(text []byte) error {
	bad := text[ValidPrefix(text):]
	if len(bad) == 0 {
		return nil
	}
	// The message shows as many bytes as the first one announces.
	size := bits.LeadingZeros8(^bad[0])
	if size < 2 || size > utf8.UTFMax {
		size = 1
	}
	return sqlerr.New(pgerrcode.CharacterNotInRepertoire,
		`invalid byte sequence for encoding "UTF8": % #x`, bad[:min(size, len(bad))])
}
