// Package layout writes results as text: an aligned table, CSV or JSON Lines. It does no I/O.
package layout

import (
	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Layout turns one result into text.
type Layout interface {
	AppendRows(dst []byte, b *vector.Batch) []byte
	// AppendHeld adds whatever has been held back, at the end of each emission and of the result.
	AppendHeld(dst []byte, last bool) []byte
}

// A Maker returns the layout of a new result.
type Maker func([]vector.Column, *datetime.Zone) Layout

// ByName has the layouts that a user can choose.
var ByName = map[string]Maker{
	"table": Table,
	"csv":   newCSVLayout,
	"json":  newJSONLayout,
}

// copyLayout writes as COPY does. For CSV, encoding/csv could not tell NULL from an empty string.
type copyLayout struct {
	writer *pgcopy.Writer
	header []byte // until it is written
}

// Copy is the layout of a COPY TO STDOUT.
func Copy(w *pgcopy.Writer) Layout { return &copyLayout{w, w.AppendHeader(nil)} }

func newCSVLayout(columns []vector.Column, zone *datetime.Zone) Layout {
	return Copy(pgcopy.NewWriter(pgcopy.CSVWithHeader(), columns, zone))
}

func (l *copyLayout) AppendRows(dst []byte, b *vector.Batch) []byte {
	dst = l.AppendHeld(dst, false)
	l.writer.Survey(b)
	for row := range b.Len {
		dst = l.writer.AppendRow(dst, b, row)
	}
	return dst
}

func (l *copyLayout) AppendHeld(dst []byte, last bool) []byte {
	if dst, l.header = append(dst, l.header...), nil; last {
		return l.writer.AppendEnd(dst)
	}
	return dst
}

type jsonLayout struct{ writer *jsonl.Writer }

func newJSONLayout(columns []vector.Column, zone *datetime.Zone) Layout {
	return jsonLayout{jsonl.NewWriter(columns, zone)}
}

func (l jsonLayout) AppendRows(dst []byte, b *vector.Batch) []byte {
	for row := range b.Len {
		dst = l.writer.AppendRow(dst, b, row)
	}
	return dst
}

func (jsonLayout) AppendHeld(dst []byte, _ bool) []byte { return dst }
