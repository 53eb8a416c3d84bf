package record

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// A Fault is the first malformed record of a chunk.
type Fault struct {
	Err    *sqlerr.Error
	Start  int    // the record's offset
	Fields int    // how many the record has, if that is what is wrong
	Column string // the column at fault, if one is
	Value  []byte // its text, if that did not parse
}

// Malformed returns the error for input that is not in its format.
func Malformed(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.BadCopyFileFormat, format, args...)
}

// Rows gathers a chunk's records. A format appends a span or a NULL to each column, and Parse makes values of them.
type Rows struct {
	Batch  vector.Batch
	Starts []int // each row's offset

	columns []vector.Column
	parsers []form.ColumnParser
}

// AddColumn returns the vector for a column's spans.
func (r *Rows) AddColumn(column vector.Column, parser form.ColumnParser) *vector.Vector {
	v := vector.New(column.Type.Kind)
	r.Batch.Columns, r.columns, r.parsers = append(r.Batch.Columns, v), append(r.columns, column), append(r.parsers, parser)
	return v
}

// Reset starts a chunk.
func (r *Rows) Reset() {
	r.Batch.Reset()
	r.Starts = r.Starts[:0]
}

// Parse takes the text that the spans point into, and the fault that ended the cutting, if one did.
// A bad value comes before that, so it is reported instead.
func (r *Rows) Parse(text []byte, cutting *Fault) (*vector.Batch, *Fault) {
	r.Batch.Len = len(r.Starts)
	var fault *Fault
	for i, v := range r.Batch.Columns {
		row, err := r.parsers[i](v, text)
		if err != nil && (fault == nil || r.Starts[row] < fault.Start) {
			offset, length := vector.SpanOf(v.Words[row])
			fault = &Fault{Err: sqlerr.From(err), Start: r.Starts[row], Column: r.columns[i].Name, Value: text[offset : offset+length]}
		}
	}
	if fault == nil && cutting == nil {
		return &r.Batch, nil
	}
	return nil, cmp.Or(fault, cutting)
}

// Text is what a chunk's spans point into: the chunk itself until a field must be unescaped, and then
// a copy in which that field is overwritten.
type Text struct {
	Bytes  []byte
	copied []byte
}

// Reset starts a chunk.
func (t *Text) Reset(data []byte) { t.Bytes, t.copied = data, t.copied[:0] }

// Overwrite returns an empty slice at the offset, for a field that is no longer than its source.
func (t *Text) Overwrite(at int) []byte {
	if len(t.copied) == 0 {
		t.copied = append(t.copied, t.Bytes...)
		t.Bytes = t.copied
	}
	return t.Bytes[at:at]
}
