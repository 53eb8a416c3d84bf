package builtin

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

func defineRecords(s *kernel.Set) {
	defineKeyword(s, Row, "(any...?) any", kernel.SeesNulls, kernel.Once(func(c *kernel.Call) kernel.Kernel {
		w := newRecordWriter(c.Type)
		return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return w.append(dst, c.Args, c.Row) })
	}))
	defineKeyword(s, Zip, "(any...) any", 0, kernel.Once(zip))
	defineKeyword(s, Field, "(record, int4) any", 0, kernel.Once(selectField))
	defineKeyword(s, NullFields, "(record, bool) bool", kernel.Safe|kernel.SeesNulls, kernel.Bools(hasNullFields))

	s.Define("row_to_json(record, bool?) json", "The row as a JSON object; if true, with a line for each field.", 0,
		composeJSON(func(dst []byte, j *jsonComposer) ([]byte, error) {
			return j.writers[0].AppendRecord(dst, j.Args[0], j.Row, j.separator()), nil
		}))
	expanded := s.DefineRows("information_schema._pg_expandarray(anyarray) anyarray", "A row for each element, with its place from 1.", kernel.Trivial, identity)
	s.Column(expanded, "x", "anyarray", identity)
	s.Column(expanded, "n", "_int4", kernel.Arrays(func(dst *vector.Vector, c *kernel.Call) error {
		for i := range cardinality(c) {
			dst.AppendWord(i + 1)
		}
		return nil
	}))
}

// A recordWriter makes the records of one type.
type recordWriter struct {
	fields []vector.Column
	value  []byte
}

func newRecordWriter(t vector.Type) *recordWriter {
	fields, _ := t.Shape.Fields()
	return &recordWriter{fields: fields}
}

func (w *recordWriter) append(dst []byte, columns []*vector.Vector, row int) ([]byte, error) {
	for i, column := range columns {
		if nesting(column, row) >= maxNesting {
			return nil, sqlerr.New(pgerrcode.ProgramLimitExceeded, "rows and their arrays can be nested at most %d deep", maxNesting)
		}
		w.value = array.Append(w.value[:0], column, []int32{int32(row)})
		dst = vector.AppendField(dst, w.fields[i].Type.Kind, w.fields[i].Name, w.value)
		ceiling.Enforce(len(dst))
	}
	return dst, nil
}

// maxNesting bounds a record's text, whose quotes double at each level.
const maxNesting = 12

// nesting counts the levels of records, and of arrays of them, in a value.
func nesting(v *vector.Vector, row int) (deepest int) {
	switch v.Kind {
	case vector.Record:
		for fields, f := v.Fields(row), (vector.Field{}); fields.Next(&f); {
			deepest = max(deepest, nesting(&f.Value, 0))
		}
	case vector.Record.Array():
		elements := v.Elements(row)
		for i := range elements.Len() {
			deepest = max(deepest, nesting(&elements, i))
		}
	default:
		return 0
	}
	return deepest + 1
}

// zip takes arrays of one length.
func zip(c *kernel.Call) kernel.Kernel {
	w, columns := newRecordWriter(c.Type), make([]*vector.Vector, len(c.Args))
	for i := range columns {
		columns[i] = new(vector.Vector)
	}
	var record []byte
	return kernel.Arrays(func(dst *vector.Vector, c *kernel.Call) (err error) {
		for i, column := range columns {
			*column = c.Elements(i)
		}
		for row := range columns[0].Len() {
			if record, err = w.append(record[:0], columns, row); err != nil {
				return err
			}
			dst.AppendBytes(record)
		}
		return nil
	})
}

func selectField(*kernel.Call) kernel.Kernel {
	var f vector.Field
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		fields, found := c.Args[0].Fields(c.Row), true
		for range c.Int(1) + 1 {
			found = fields.Next(&f)
		}
		if !found || f.Value.Kind != c.Type.Kind {
			return 0, sqlerr.New(pgerrcode.DatatypeMismatch, "attribute %d of type record has wrong type", c.Int(1)+1)
		}
		return unlessNull(c, c.Out.Store(&f.Value, 0), !f.Value.IsNull(0)), nil
	})
}

func hasNullFields(c *kernel.Call) bool {
	anyField := c.Int(1) != 0
	for fields, f := c.Args[0].Fields(c.Row), (vector.Field{}); fields.Next(&f); {
		if f.Value.IsNull(0) == anyField {
			return anyField
		}
	}
	return !anyField || c.IsNull(0)
}
