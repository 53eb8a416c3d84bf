package form

import (
	"bytes"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
)

// vectorForms are those of int2vector and oidvector: arrays from 0 with no NULLs, written with spaces between.
type vectorForms struct{ arrayForms }

func (f vectorForms) textParser(t vector.Type, zone *datetime.Zone) Parser {
	element := t.Kind.AsArray().Element()
	parse := f.element.textParser(element.Type(), zone)
	return func(dst *vector.Vector, text []byte) (int64, error) {
		w := workspace{built: vector.Vector{Kind: element}}
		for number := range bytes.FieldsSeq(text) {
			if err := w.add(parse(&w.built, number)); err != nil {
				return 0, err
			}
		}
		return array.StoreFrom(0, dst, &w.built)
	}
}

func (f vectorForms) columnParser(t vector.Type, zone *datetime.Zone) ColumnParser {
	return EachRow(f.textParser(t, zone))
}

func (f vectorForms) binaryParser(t vector.Type) Parser {
	element := t.Kind.AsArray().Element()
	parse := f.element.binaryParser(element.Type())
	return func(dst *vector.Vector, b []byte) (int64, error) {
		count, elements, err := readArrayHeader(b, element, 0)
		if err != nil {
			return 0, err
		}
		w := workspace{built: vector.Vector{Kind: element}}
		if err := w.readElements(elements, count, parse); err != nil {
			return 0, err
		}
		if w.built.Nulls.Any() {
			return 0, errBinaryFormat
		}
		return array.StoreFrom(0, dst, &w.built)
	}
}

func (f vectorForms) textFormatter(zone *datetime.Zone) Formatter {
	format := f.element.textFormatter(zone)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		w := workspaces.Get().(*workspace)
		defer w.release()
		w.source = v.Elements(row)
		for i := range w.source.Len() {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = format(dst, &w.source, i)
		}
		return dst
	}
}
