package form

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// forms is a codec without its type parameter.
type forms interface {
	textParser(vector.Type, *datetime.Zone) Parser
	columnParser(vector.Type, *datetime.Zone) ColumnParser
	binaryParser(vector.Type) Parser
	textFormatter(*datetime.Zone) Formatter
	binaryFormatter() Formatter
	fitter(t vector.Type, explicit bool) Fitter
}

// A codec gives the forms of a kind whose values are a T in Go.
type codec[T any] struct {
	load  func(v *vector.Vector, row int) T
	store func(v *vector.Vector, value T) int64

	parse      func(text []byte, zone *datetime.Zone) (T, error)
	appendText func(dst []byte, value T, zone *datetime.Zone) []byte

	binarySize   int // zero if it varies
	parseBinary  func(b []byte) (T, error)
	appendBinary func(dst []byte, value T) []byte

	// fit is for kinds that take a modifier.
	fit func(value T, t vector.Type, explicit bool) (T, error)
	// column, if set, is faster than calling parse for each row.
	column func(t vector.Type, parse Parser) ColumnParser
	// text and binary, if set, take the place of load and an append function, and save two calls for each value.
	text, binary Formatter
}

func (c *codec[T]) textParser(t vector.Type, zone *datetime.Zone) Parser {
	return func(dst *vector.Vector, text []byte) (int64, error) {
		value, err := c.parse(text, zone)
		if err != nil {
			// The message would quote the text, and must itself be UTF-8.
			return 0, cmp.Or(CheckEncoding(text), err)
		}
		return c.assign(dst, value, t, false)
	}
}

func (c *codec[T]) columnParser(t vector.Type, zone *datetime.Zone) ColumnParser {
	if c.column != nil {
		return c.column(t, c.textParser(t, zone))
	}
	return func(v *vector.Vector, data []byte) (int, error) {
		for row, span := range v.Words {
			if v.IsNull(row) {
				continue
			}
			value, err := c.parse(spanned(data, span), zone)
			if t.Modified && err == nil {
				value, err = c.fit(value, t, false)
			}
			if err != nil {
				return row, err
			}
			v.Words[row] = c.store(v, value)
		}
		return 0, nil
	}
}

func (c *codec[T]) binaryParser(t vector.Type) Parser {
	return func(dst *vector.Vector, b []byte) (int64, error) {
		if len(b) < c.binarySize {
			return 0, errShortMessage
		}
		if c.binarySize > 0 && len(b) > c.binarySize {
			return 0, errBinaryFormat
		}
		value, err := c.parseBinary(b)
		if err != nil {
			return 0, err
		}
		return c.assign(dst, value, t, false)
	}
}

func (c *codec[T]) textFormatter(zone *datetime.Zone) Formatter {
	if c.text != nil {
		return c.text
	}
	return func(dst []byte, v *vector.Vector, row int) []byte { return c.appendText(dst, c.load(v, row), zone) }
}

func (c *codec[T]) binaryFormatter() Formatter {
	if c.binary != nil {
		return c.binary
	}
	return func(dst []byte, v *vector.Vector, row int) []byte { return c.appendBinary(dst, c.load(v, row)) }
}

func (c *codec[T]) fitter(t vector.Type, explicit bool) Fitter {
	return func(dst, src *vector.Vector, row int) (int64, error) {
		return c.assign(dst, c.load(src, row), t, explicit)
	}
}

func (c *codec[T]) assign(dst *vector.Vector, value T, t vector.Type, explicit bool) (word int64, err error) {
	if t.Modified {
		if value, err = c.fit(value, t, explicit); err != nil {
			return 0, err
		}
	}
	return c.store(dst, value), nil
}

func loadWord(v *vector.Vector, row int) int64 { return v.Words[row] }

func storeWord(_ *vector.Vector, word int64) int64 { return word }

func spanned(data []byte, span int64) []byte {
	offset, length := vector.SpanOf(span)
	return data[offset : offset+length]
}

// whitespace is what may surround a number or a boolean.
const whitespace = " \t\n\v\f\r"

var (
	errShortMessage = sqlerr.New(pgerrcode.ProtocolViolation, "insufficient data left in message")
	errBinaryFormat = sqlerr.New(pgerrcode.InvalidBinaryRepresentation, "incorrect binary data format")
)

func errSyntax(k vector.Kind, text []byte) error {
	return sqlerr.New(pgerrcode.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, k, text)
}
