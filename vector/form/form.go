// Package form converts values to and from PostgreSQL's text and binary forms.
//
// Each kind but the arrays has one entry in the table of kinds.go. Every function returned here is picked once for a
// column, keeps no state, and may be shared between goroutines. A JSONWriter gives any kind as JSON.
package form

import (
	"strings"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Parser reads one value and applies the type's modifier as an assignment does. It stores into dst.Data
// if it must, and never keeps text. The caller puts the word in dst.Words.
type Parser func(dst *vector.Vector, text []byte) (word int64, err error)

// A ColumnParser reads a whole column in place. On entry the words of v are spans of data, which
// has passed CheckEncoding; NULL rows are left alone. Text is not copied, so v lasts only as long as
// data does. After an error, row is the first bad one, and its word is still its span.
type ColumnParser func(v *vector.Vector, data []byte) (row int, err error)

// A Formatter appends the form of a row that is not NULL.
type Formatter func(dst []byte, v *vector.Vector, row int) []byte

// A Fitter applies a type's modifier to a row of src that is not NULL, and returns the word for it in dst.
type Fitter func(dst, src *vector.Vector, row int) (word int64, err error)

// TextParser returns the reader of a type's text form.
func TextParser(t vector.Type, zone *datetime.Zone) Parser {
	return formsOf(t.Kind).textParser(t, zone)
}

// TextColumnParser returns a faster TextParser, for many values in one buffer.
func TextColumnParser(t vector.Type, zone *datetime.Zone) ColumnParser {
	return formsOf(t.Kind).columnParser(t, zone)
}

// EachRow returns the ColumnParser that calls parse for each row.
func EachRow(parse Parser) ColumnParser {
	return func(v *vector.Vector, data []byte) (int, error) {
		for row := range v.Words {
			if err := parse.inPlace(v, row, data); err != nil {
				return row, err
			}
		}
		return 0, nil
	}
}

// inPlace replaces the span of a row that is not NULL by its value.
func (parse Parser) inPlace(v *vector.Vector, row int, data []byte) error {
	if v.IsNull(row) {
		return nil
	}
	word, err := parse(v, spanned(data, v.Words[row]))
	if err == nil {
		v.Words[row] = word
	}
	return err
}

// BinaryParser returns the reader of a type's binary form.
func BinaryParser(t vector.Type) Parser { return formsOf(t.Kind).binaryParser(t) }

// TextFormatter returns the writer of a kind's text form.
func TextFormatter(k vector.Kind, zone *datetime.Zone) Formatter {
	return formsOf(k).textFormatter(zone)
}

// BinaryFormatter returns the writer of a kind's binary form.
func BinaryFormatter(k vector.Kind) Formatter { return formsOf(k).binaryFormatter() }

// ModifierFitter returns nil if t has no modifier. An explicit cast cuts a long varchar; an assignment refuses it.
func ModifierFitter(t vector.Type, explicit bool) Fitter {
	if !t.Modified {
		return nil
	}
	return formsOf(t.Kind).fitter(t, explicit)
}

// Format returns a row's text form, or "null", for a message.
func Format(v *vector.Vector, row int, zone *datetime.Zone) string {
	if v.IsNull(row) {
		return "null"
	}
	return string(TextFormatter(v.Kind, zone)(nil, v, row))
}

// DescribeRow lists a row's values for an error's detail, and cuts those that are long.
func DescribeRow(b *vector.Batch, row int, zone *datetime.Zone) string {
	const mostBytes = 64
	values := make([]string, len(b.Columns))
	for i, column := range b.Columns {
		if values[i] = Format(column, row, zone); len(values[i]) > mostBytes {
			values[i] = strings.ToValidUTF8(values[i][:mostBytes], "") + "..."
		}
	}
	return strings.Join(values, ", ")
}
