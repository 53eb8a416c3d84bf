package aggregate

import (
	"iter"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// repeated yields each row's number as many times as its weight.
func repeated(rows *vector.Batch) iter.Seq[int] {
	return func(yield func(int) bool) {
		for row, weight := range rows.Weights {
			for range weight {
				if !yield(row) {
					return
				}
			}
		}
	}
}

func joinStrings(Spec) finisher {
	return func(out *vector.Vector, rows *vector.Batch) (int64, bool, error) {
		values, delimiters := rows.Columns[0], rows.Columns[1]
		start, begun := len(out.Data), false
		for row := range repeated(rows) {
			if values.IsNull(row) {
				continue
			}
			if begun {
				out.Data = append(out.Data, delimiters.Bytes(row)...)
			}
			if out.Data, begun = append(out.Data, values.Bytes(row)...), true; vector.IsTooLong(len(out.Data) - start) {
				break
			}
		}
		word, err := out.SpanFrom(start)
		return word, begun, err
	}
}

func joinArray(Spec) finisher {
	var picked []int32
	return func(out *vector.Vector, rows *vector.Batch) (int64, bool, error) {
		picked = picked[:0]
		for row := range repeated(rows) {
			picked = append(picked, int32(row))
		}
		word, err := array.Store(out, rows.Columns[0], picked)
		return word, true, err
	}
}

// A jsonJoiner makes a JSON array of one argument, or an object of two.
type jsonJoiner struct {
	keys, values *form.JSONWriter
	text         []byte
}

func joinJSON(s Spec) finisher {
	zone := datetime.UTC
	if named, err := datetime.LoadZone(s.Zone); err == nil {
		zone = named
	}
	j := &jsonJoiner{keys: form.NewJSONWriter(s.Args[0], zone), values: form.NewJSONWriter(s.Args[len(s.Args)-1], zone)}
	write := j.writeArray
	if len(s.Args) == 2 {
		write = j.writeObject
	}
	return func(out *vector.Vector, rows *vector.Batch) (word int64, ok bool, err error) {
		if err := write(rows, out.Kind); err != nil {
			return 0, false, err
		}
		if out.Kind == vector.JSONB {
			word, err = form.StoreJSONB(out, j.text)
		} else {
			out.Data = append(out.Data, j.text...)
			word, err = out.SpanFrom(len(out.Data) - len(j.text))
		}
		return word, true, err
	}
}

func (j *jsonJoiner) writeArray(rows *vector.Batch, _ vector.Kind) error {
	values, separator := rows.Columns[0], "["
	j.text = j.text[:0]
	for row := range repeated(rows) {
		j.text = append(j.text, separator...)
		if separator != "[" && (values.Kind.AsArray().IsArray() || values.Kind == vector.Record) && !values.IsNull(row) {
			j.text = append(j.text, "\n "...)
		}
		j.text, separator = j.values.Append(j.text, values, row), ", "
		ceiling.Enforce(len(j.text))
	}
	j.text = append(j.text, ']')
	return nil
}

func (j *jsonJoiner) writeObject(rows *vector.Batch, result vector.Kind) (err error) {
	keys, values, separator := rows.Columns[0], rows.Columns[1], "{ "
	switch hasNull := keys.Nulls.Any(); {
	case hasNull && result == vector.JSON:
		return sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "null value not allowed for object key")
	case hasNull:
		return sqlerr.New(pgerrcode.InvalidParameterValue, "field name must not be null")
	}
	j.text = j.text[:0]
	for row := range repeated(rows) {
		if j.text, err = j.keys.AppendKey(append(j.text, separator...), keys, row); err != nil {
			return err
		}
		j.text, separator = j.values.Append(append(j.text, " : "...), values, row), ", "
		ceiling.Enforce(len(j.text))
	}
	j.text = append(j.text, " }"...)
	return nil
}
