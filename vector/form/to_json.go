package form

import (
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// A JSONWriter gives the values of one kind as to_json does; StoreJSONB makes a jsonb of what it wrote.
// It is for one goroutine.
type JSONWriter struct {
	kind     vector.Kind // never an array's
	plain    Formatter   // the JSON text, less any quotes and escapes
	scratch  []byte
	elements vector.Vector

	zone   *datetime.Zone
	field  vector.Field
	byKind map[vector.Kind]*JSONWriter // for the fields of records
}

// NewJSONWriter returns the writer for a kind.
func NewJSONWriter(k vector.Kind, zone *datetime.Zone) *JSONWriter {
	k = k.Element().AsArray().Element()
	w := &JSONWriter{kind: k, plain: TextFormatter(k, zone), zone: zone}
	switch {
	case w.kind == vector.Bool:
		w.plain = func(dst []byte, v *vector.Vector, row int) []byte { return strconv.AppendBool(dst, v.Words[row] != 0) }
	case w.kind.IsTimestamp():
		if w.kind == vector.Timestamp {
			zone = nil
		}
		w.plain = func(dst []byte, v *vector.Vector, row int) []byte {
			return datetime.AppendJSONTimestamp(dst, v.Words[row], zone)
		}
	}
	return w
}

// Append appends a row as JSON text. A NULL is null.
func (w *JSONWriter) Append(dst []byte, v *vector.Vector, row int) []byte {
	switch k := v.Kind; {
	case v.IsNull(row):
		return append(dst, "null"...)
	case k.AsArray().IsArray():
		return w.AppendArray(dst, v, row, ",")
	case k == vector.Record:
		return w.AppendRecord(dst, v, row, ",")
	case k.IsText():
		return jsonb.AppendQuoted(dst, v.Bytes(row))
	case k.IsInteger() || k == vector.Bool || k == vector.JSON || k == vector.JSONB:
		return w.plain(dst, v, row)
	}
	w.scratch = w.plain(w.scratch[:0], v, row)
	// NaN and the infinities, which end in a letter, are strings.
	if (w.kind.IsFloat() || w.kind == vector.Numeric) && w.scratch[len(w.scratch)-1] <= '9' {
		return append(dst, w.scratch...)
	}
	return jsonb.AppendQuoted(dst, w.scratch)
}

// AppendArray appends an array that is not NULL, with the separator between its elements.
func (w *JSONWriter) AppendArray(dst []byte, v *vector.Vector, row int, separator string) []byte {
	dst, w.elements = append(dst, '['), v.Elements(row)
	each := w
	if w.elements.Kind != w.kind {
		each = w.writerOf(w.elements.Kind)
	}
	for i := range w.elements.Len() {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = each.Append(dst, &w.elements, i)
	}
	return append(dst, ']')
}

// AppendRecord appends a record that is not NULL as an object, with the separator between its fields.
func (w *JSONWriter) AppendRecord(dst []byte, v *vector.Vector, row int, separator string) []byte {
	dst = append(dst, '{')
	for fields := v.Fields(row); fields.Next(&w.field); {
		dst = append(jsonb.AppendQuoted(dst, w.field.Name), ':')
		if dst = w.writerOf(w.field.Value.Kind).Append(dst, &w.field.Value, 0); len(fields) > 0 {
			dst = append(dst, separator...)
		}
	}
	return append(dst, '}')
}

// writerOf returns the writer for a part of w's values.
func (w *JSONWriter) writerOf(k vector.Kind) *JSONWriter {
	if w.byKind == nil {
		w.byKind = map[vector.Kind]*JSONWriter{}
	}
	if w.byKind[k] == nil {
		w.byKind[k] = NewJSONWriter(k, w.zone)
	}
	return w.byKind[k]
}

// AppendKey appends a row that is not NULL as the quoted key of an object.
func (w *JSONWriter) AppendKey(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	if v.Kind.AsArray().IsArray() || v.Kind == vector.Record || v.Kind == vector.JSON || v.Kind == vector.JSONB {
		return dst, sqlerr.New(pgerrcode.InvalidParameterValue, "key value must be scalar, not array, composite, or json")
	}
	w.scratch = w.plain(w.scratch[:0], v, row)
	return jsonb.AppendQuoted(dst, w.scratch), nil
}
