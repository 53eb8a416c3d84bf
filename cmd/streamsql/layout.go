package main

import (
	"encoding/json"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A layout turns one result into text.
type layout interface {
	appendRows(dst []byte, b *vector.Batch) []byte
	// appendHeld adds whatever has been held back, at the end of each emission and of the result.
	appendHeld(dst []byte, last bool) []byte
}

type layoutMaker func([]vector.Column, *datetime.Zone) layout

var layouts = map[string]layoutMaker{
	"table": newTableLayout,
	"csv":   newCSVLayout,
	"json":  newJSONLayout,
}

func textFormatters(columns []vector.Column, zone *datetime.Zone) []form.Formatter {
	formatters := make([]form.Formatter, len(columns))
	for i, column := range columns {
		formatters[i] = form.TextFormatter(column.Type.Kind, zone)
	}
	return formatters
}

// copyLayout writes as COPY does. For CSV, encoding/csv could not tell NULL from an empty string.
type copyLayout struct {
	writer *pgcopy.Writer
	header []byte // until it is written
}

func newCopyLayout(w *pgcopy.Writer) layout { return &copyLayout{w, w.AppendHeader(nil)} }

func newCSVLayout(columns []vector.Column, zone *datetime.Zone) layout {
	return newCopyLayout(pgcopy.NewWriter(pgcopy.CSVWithHeader(), columns, zone))
}

func (l *copyLayout) appendRows(dst []byte, b *vector.Batch) []byte {
	dst = l.appendHeld(dst, false)
	for row := range b.Len {
		dst = l.writer.AppendRow(dst, b, row)
	}
	return dst
}

func (l *copyLayout) appendHeld(dst []byte, last bool) []byte {
	if dst, l.header = append(dst, l.header...), nil; last {
		return l.writer.AppendEnd(dst)
	}
	return dst
}

// jsonLayout writes JSON Lines, with each value as to_json gives it.
type jsonLayout struct {
	keys    [][]byte
	writers []*form.JSONWriter
}

func newJSONLayout(columns []vector.Column, zone *datetime.Zone) layout {
	l := &jsonLayout{}
	for _, column := range columns {
		key, _ := json.Marshal(column.Name) // a string cannot fail
		l.keys = append(l.keys, append(key, ':'))
		l.writers = append(l.writers, form.NewJSONWriter(column.Type.Kind, zone))
	}
	return l
}

func (l *jsonLayout) appendRows(dst []byte, b *vector.Batch) []byte {
	for row := range b.Len {
		dst = append(dst, '{')
		for i, column := range b.Columns {
			if i > 0 {
				dst = append(dst, ',')
			}
			start := len(dst)
			dst = l.writers[i].Append(append(dst, l.keys[i]...), column, row)
			if column.Kind.Element() == vector.JSON {
				joinLines(dst[start:])
			}
		}
		dst = append(dst, '}', '\n')
	}
	return dst
}

func (*jsonLayout) appendHeld(dst []byte, _ bool) []byte { return dst }

// joinLines blanks the line breaks that a json value keeps between its tokens.
func joinLines(text []byte) {
	for i, b := range text {
		if b == '\n' || b == '\r' {
			text[i] = ' '
		}
	}
}
