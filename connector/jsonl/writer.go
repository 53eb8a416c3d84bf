package jsonl

import (
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// A Writer turns rows into lines, with each value as to_json gives it. One goroutine uses it.
type Writer struct {
	keys   [][]byte
	values []*form.JSONWriter
}

// NewWriter returns a writer of rows that have the given columns.
func NewWriter(columns []vector.Column, zone *datetime.Zone) *Writer {
	w := new(Writer)
	for _, column := range columns {
		w.keys = append(w.keys, append(jsonb.AppendQuoted(nil, []byte(column.Name)), ':'))
		w.values = append(w.values, form.NewJSONWriter(column.Type.Kind, zone))
	}
	return w
}

// AppendRow adds one row of b.
func (w *Writer) AppendRow(dst []byte, b *vector.Batch, row int) []byte {
	dst = append(dst, '{')
	for i, column := range b.Columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		start := len(dst)
		dst = w.values[i].Append(append(dst, w.keys[i]...), column, row)
		if column.Kind.Element() == vector.JSON {
			JoinLines(dst[start:])
		}
	}
	return append(dst, '}', '\n')
}

// JoinLines blanks the line breaks that a json value keeps between its tokens.
func JoinLines(text []byte) {
	for i, b := range text {
		if b == '\n' || b == '\r' {
			text[i] = ' '
		}
	}
}
