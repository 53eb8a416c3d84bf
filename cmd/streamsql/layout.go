package main

import (
	"bytes"
	"encoding/json"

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

// csvLayout writes as PostgreSQL's COPY does. encoding/csv could not tell NULL from an empty string.
type csvLayout struct {
	header     []byte // until it is written
	formatters []form.Formatter
}

func newCSVLayout(columns []vector.Column, zone *datetime.Zone) layout {
	var header []byte
	for i, column := range columns {
		if i > 0 {
			header = append(header, ',')
		}
		header = quoteCSV(append(header, column.Name...), len(header))
	}
	return &csvLayout{append(header, '\n'), textFormatters(columns, zone)}
}

func (l *csvLayout) appendRows(dst []byte, b *vector.Batch) []byte {
	dst = l.appendHeld(dst, false)
	for row := range b.Len {
		for i, column := range b.Columns {
			if i > 0 {
				dst = append(dst, ',')
			}
			if !column.IsNull(row) {
				dst = quoteCSV(l.formatters[i](dst, column, row), len(dst))
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

func (l *csvLayout) appendHeld(dst []byte, _ bool) []byte {
	dst, l.header = append(dst, l.header...), nil
	return dst
}

// quoteCSV quotes the field at text[start:], if it needs that.
func quoteCSV(text []byte, start int) []byte {
	field := text[start:]
	if len(field) > 0 && !bytes.ContainsAny(field, "\",\r\n") && string(field) != `\.` {
		return text
	}
	escaped := bytes.ReplaceAll(field, []byte(`"`), []byte(`""`))
	return append(append(append(text[:start], '"'), escaped...), '"')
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
