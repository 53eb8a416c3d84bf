package pgcopy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A Writer turns rows into COPY's data: a header, each row, and an end. The protocol sends each as a message.
type Writer struct {
	Options
	Columns []vector.Column

	formatters []form.Formatter
	quoted     []bool    // for each column, by FORCE_QUOTE
	bare       []bool    // for each column, whether none of its values, or of those last surveyed, needs quotes or escapes
	specials   []byte    // the bytes that a field may not hold as they are
	special    [256]bool // the same, as a set
	field      []byte    // a copy of the one being escaped
	preamble   string    // of the binary format. Drivers expect it in one message with what follows.
}

// NewWriter returns a writer of rows that have the given columns.
func NewWriter(o Options, columns []vector.Column, zone *datetime.Zone) *Writer {
	w := &Writer{Options: o, Columns: columns}
	for _, column := range columns {
		formatter := form.TextFormatter(column.Type.Kind, zone)
		if o.Binary {
			formatter = form.BinaryFormatter(column.Type.Kind)
		}
		w.formatters = append(w.formatters, formatter)
		w.quoted = append(w.quoted, o.forceQuote.has(column.Name))
	}
	special := []byte{'\n', '\r', o.dialect.Quote}
	if o.dialect.Backslashes {
		special = []byte(controls + `\`)
	}
	w.specials = append(special, o.dialect.Delimiter)
	for _, c := range w.specials {
		w.special[c] = true
	}
	for i, column := range columns {
		w.bare = append(w.bare, !w.quoted[i] && w.takesAsItIs(column.Type.Kind))
	}
	if o.Binary {
		w.preamble = signature + "\x00\x00\x00\x00" + "\x00\x00\x00\x00" // no flags, and no extension
	}
	return w
}

// takesAsItIs spares looking through numbers and times, unless the dialect uses one of their characters.
func (w *Writer) takesAsItIs(kind vector.Kind) bool {
	const characters = "0123456789+-.: BCINabcdefinty"
	isSpelled := func(c rune) bool { return strings.ContainsRune(characters, c) }
	couldBeNull := w.dialect.Null != "" && strings.TrimFunc(w.dialect.Null, isSpelled) == ""
	others := []vector.Kind{vector.Bool, vector.Numeric, vector.Date, vector.Time, vector.UUID}
	return (kind.IsInteger() || kind.IsFloat() || kind.IsTimestamp() || slices.Contains(others, kind)) &&
		!w.hasSpecial([]byte(characters)) && !couldBeNull
}

func (w *Writer) hasSpecial(field []byte) bool {
	for _, c := range field {
		if w.special[c] {
			return true
		}
	}
	return false
}

// CheckColumns refuses options that name a column which is not among those copied.
func (w *Writer) CheckColumns() error { return w.forceQuote.check("FORCE_QUOTE", w.Columns) }

// AppendHeader adds the line of names, if one was asked for.
func (w *Writer) AppendHeader(dst []byte) []byte {
	if !w.header {
		return dst
	}
	for i, column := range w.Columns {
		if i > 0 {
			dst = append(dst, w.dialect.Delimiter)
		}
		dst = w.protect(append(dst, column.Name...), len(dst), false)
	}
	return append(dst, '\n')
}

// Survey may come before the rows of a batch, and must then before those of every later one. It looks through
// the text of each column at once, which is many times faster than a field at a time.
func (w *Writer) Survey(b *vector.Batch) {
	for i, column := range b.Columns {
		if kind := column.Kind; !w.Binary && !w.quoted[i] && (kind == vector.Text || kind == vector.Varchar) {
			w.bare[i] = w.isPlain(column)
		}
	}
}

func (w *Writer) isPlain(column *vector.Vector) bool {
	const slack = 64
	first, end, used := len(column.Data), 0, 0
	for row, word := range column.Words {
		offset, length := vector.SpanOf(word)
		if length == len(w.dialect.Null) || len(w.Columns) == 1 {
			if !column.IsNull(row) && w.isMistakable(column.Bytes(row)) {
				return false
			}
		}
		if length > 0 {
			first, end, used = min(first, offset), max(end, offset+length), used+length
		}
	}
	if used == 0 || end-first > 4*used+slack { // the rows are a small part of the text
		return used == 0
	}
	return !slices.ContainsFunc(w.specials, func(c byte) bool { return bytes.IndexByte(column.Data[first:end], c) >= 0 })
}

// isMistakable reports whether a field of CSV would be read as a NULL or as the end.
func (w *Writer) isMistakable(field []byte) bool {
	return !w.dialect.Backslashes && (string(field) == w.dialect.Null || len(w.Columns) == 1 && string(field) == `\.`)
}

// Form is the same for two writers of the same columns, in one zone, only if they write rows alike.
func (w *Writer) Form() string { return fmt.Sprintf("%#v", w.Options) }

// AppendRow adds one row of b.
func (w *Writer) AppendRow(dst []byte, b *vector.Batch, row int) []byte {
	if w.Binary {
		return form.AppendTuple(w.appendPreamble(dst), w.formatters, b, row)
	}
	for i, column := range b.Columns {
		if i > 0 {
			dst = append(dst, w.dialect.Delimiter)
		}
		switch {
		case column.IsNull(row):
			dst = append(dst, w.dialect.Null...)
		case w.bare[i]:
			dst = w.formatters[i](dst, column, row)
		default:
			dst = w.protect(w.formatters[i](dst, column, row), len(dst), w.quoted[i])
		}
	}
	return append(dst, '\n')
}

// AppendEnd adds what follows the last row, which may be nothing.
func (w *Writer) AppendEnd(dst []byte) []byte {
	if w.Binary {
		return append(w.appendPreamble(dst), 0xff, 0xff)
	}
	return dst
}

func (w *Writer) appendPreamble(dst []byte) []byte {
	dst, w.preamble = append(dst, w.preamble...), ""
	return dst
}

// protect escapes or quotes the field at text[start:], if it needs that.
func (w *Writer) protect(text []byte, start int, force bool) []byte {
	field := text[start:]
	if !force && !w.hasSpecial(field) && !w.isMistakable(field) {
		return text
	}
	w.field = append(w.field[:0], field...)
	if w.dialect.Backslashes {
		return w.appendEscaped(text[:start])
	}
	return w.appendQuoted(text[:start])
}

// The text format writes each of these control characters as a backslash and a letter.
const (
	controls       = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

func (w *Writer) appendEscaped(dst []byte) []byte {
	for _, c := range w.field {
		if w.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controls, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}

func (w *Writer) appendQuoted(dst []byte) []byte {
	dst = append(dst, w.dialect.Quote)
	for _, c := range w.field {
		if c == w.dialect.Quote || c == w.dialect.Escape {
			dst = append(dst, w.dialect.Escape)
		}
		dst = append(dst, c)
	}
	return append(dst, w.dialect.Quote)
}
