package layout

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// tableLayout aligns columns as psql does, so it holds the rows until their emission or result ends.
type tableLayout struct {
	columns    []vector.Column
	formatters []form.Formatter
	rows       [][]string
	printed    bool
}

// Table is the Maker of aligned tables.
func Table(columns []vector.Column, zone *datetime.Zone) Layout {
	return &tableLayout{columns: columns, formatters: textFormatters(columns, zone)}
}

func (l *tableLayout) AppendRows(dst []byte, b *vector.Batch) []byte {
	var text []byte
	for row := range b.Len {
		cells := make([]string, len(b.Columns))
		for i, column := range b.Columns {
			if !column.IsNull(row) {
				text = l.formatters[i](text[:0], column, row)
				cells[i] = escapeControls(string(text))
			}
		}
		l.rows = append(l.rows, cells)
	}
	return dst
}

func (l *tableLayout) AppendHeld(dst []byte, last bool) []byte {
	if len(l.rows) == 0 && (l.printed || !last) {
		return dst
	}
	names, widths, rules := make([]string, len(l.columns)), make([]int, len(l.columns)), make([]string, len(l.columns))
	for i, column := range l.columns {
		names[i] = escapeControls(column.Name)
		widths[i] = runewidth.StringWidth(names[i])
		for _, cells := range l.rows {
			widths[i] = max(widths[i], runewidth.StringWidth(cells[i]))
		}
		rules[i] = strings.Repeat("-", widths[i]+2)
	}
	dst = l.appendLine(dst, names, widths)
	dst = append(dst, strings.Join(rules, "+")+"\n"...)
	for _, cells := range l.rows {
		dst = l.appendLine(dst, cells, widths)
	}
	if len(l.rows) == 1 {
		dst = append(dst, "(1 row)\n\n"...)
	} else {
		dst = fmt.Appendf(dst, "(%d rows)\n\n", len(l.rows))
	}
	l.rows, l.printed = nil, true
	return dst
}

func (l *tableLayout) appendLine(dst []byte, cells []string, widths []int) []byte {
	for i, cell := range cells {
		if i > 0 {
			dst = append(dst, " |"...)
		}
		fill := runewidth.FillRight
		if k := l.columns[i].Type.Kind; k.IsInteger() || k.IsFloat() || k == vector.Numeric {
			fill = runewidth.FillLeft
		}
		dst = append(append(dst, ' '), fill(cell, widths[i])...)
	}
	return append(bytes.TrimRight(dst, " "), '\n')
}

// escapeControls keeps a value on its line, and from sending commands to a terminal.
func escapeControls(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func textFormatters(columns []vector.Column, zone *datetime.Zone) []form.Formatter {
	formatters := make([]form.Formatter, len(columns))
	for i, column := range columns {
		formatters[i] = form.TextFormatter(column.Type.Kind, zone)
	}
	return formatters
}
