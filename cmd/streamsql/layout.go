package main

import (
	"github.com/streamsql/streamsql/connector/jsonl"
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
	l.writer.Survey(b)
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

type jsonLayout struct{ writer *jsonl.Writer }

func newJSONLayout(columns []vector.Column, zone *datetime.Zone) layout {
	return jsonLayout{jsonl.NewWriter(columns, zone)}
}

func (l jsonLayout) appendRows(dst []byte, b *vector.Batch) []byte {
	for row := range b.Len {
		dst = l.writer.AppendRow(dst, b, row)
	}
	return dst
}

func (jsonLayout) appendHeld(dst []byte, _ bool) []byte { return dst }
