package form

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
)

// arrayForms gives the forms of arrays from those of their elements.
type arrayForms struct{ element forms }

// A workspace is what converting one array needs. It is pooled because parsers and formatters keep no state.
type workspace struct {
	source, built vector.Vector
	text          []byte
	field         vector.Field
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) release() {
	w.source, w.field = vector.Vector{}, vector.Field{}
	workspaces.Put(w)
}

// buildArray stores the array of the elements that fill adds to w.built.
func buildArray(dst *vector.Vector, element vector.Kind, fill func(w *workspace) error) (int64, error) {
	w := workspaces.Get().(*workspace)
	defer w.release()
	w.built.Reset()
	w.built.Kind = element
	if err := fill(w); err != nil {
		return 0, err
	}
	return array.StoreAll(dst, &w.built)
}

func (w *workspace) add(word int64, err error) error {
	w.built.AppendWord(word)
	ceiling.Enforce(w.built.Size())
	return err
}

func (a arrayForms) textParser(t vector.Type, zone *datetime.Zone) Parser {
	parse := a.element.textParser(t.Element(), zone)
	return func(dst *vector.Vector, text []byte) (int64, error) {
		if err := CheckEncoding(text); err != nil {
			return 0, err
		}
		return buildArray(dst, t.Kind.Element(), func(w *workspace) error {
			literal := arrayLiteral{text: text, rest: text, workspace: w, parse: parse}
			return literal.read()
		})
	}
}

func (a arrayForms) columnParser(t vector.Type, zone *datetime.Zone) ColumnParser {
	return EachRow(a.textParser(t, zone))
}

func (a arrayForms) textFormatter(zone *datetime.Zone) Formatter {
	format := a.element.textFormatter(zone)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		w := workspaces.Get().(*workspace)
		defer w.release()
		if w.source = v.Elements(row); array.LowerBound(&w.source) == 0 {
			dst = fmt.Appendf(dst, "[0:%d]=", w.source.Len()-1)
		}
		dst = append(dst, '{')
		for i := range w.source.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if w.source.IsNull(i) {
				dst = append(dst, nullElement...)
				continue
			}
			w.text = format(w.text[:0], &w.source, i)
			dst = appendElement(dst, w.text)
		}
		return append(dst, '}')
	}
}

func (a arrayForms) fitter(t vector.Type, explicit bool) Fitter {
	fit := a.element.fitter(t.Element(), explicit)
	return func(dst, src *vector.Vector, row int) (int64, error) {
		return buildArray(dst, t.Kind.Element(), func(w *workspace) error {
			w.source = src.Elements(row)
			for i := range w.source.Len() {
				if w.source.IsNull(i) {
					w.built.AppendNull()
				} else if err := w.add(fit(&w.built, &w.source, i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// The binary form is in fields of 32 bits. An empty array has no dimensions, and a NULL has the length -1.
//
//	dimensions | has NULLs | element OID | for each dimension: count, lower bound | for each element: length, bytes
const fieldSize = 4

func (a arrayForms) binaryFormatter() Formatter {
	format := a.element.binaryFormatter()
	return func(dst []byte, v *vector.Vector, row int) []byte {
		w := workspaces.Get().(*workspace)
		defer w.release()
		w.source = v.Elements(row)
		n, isVector := int64(w.source.Len()), !v.Kind.IsArray() // even an empty int2vector has a dimension
		dst = appendFields(dst, vector.BoolWord(n > 0 || isVector), vector.BoolWord(w.source.Nulls.Any()), int64(w.source.Kind.OID()))
		if isVector {
			dst = appendFields(dst, n, 0)
		} else if n > 0 {
			dst = appendFields(dst, n, array.LowerBound(&w.source))
		}
		for i := range w.source.Len() {
			dst = appendSized(dst, format, &w.source, i)
		}
		return dst
	}
}

// appendSized appends a row's length and form.
func appendSized(dst []byte, format Formatter, v *vector.Vector, row int) []byte {
	if dst = appendFields(dst, -1); !v.IsNull(row) {
		start := len(dst)
		dst = format(dst, v, row)
		binary.BigEndian.PutUint32(dst[start-fieldSize:], uint32(len(dst)-start))
	}
	return dst
}

func appendFields(dst []byte, fields ...int64) []byte {
	for _, field := range fields {
		dst = binary.BigEndian.AppendUint32(dst, uint32(field))
	}
	return dst
}

func readField(b []byte, i int) int64 { return readSigned(b[i*fieldSize:][:fieldSize]) }

func (a arrayForms) binaryParser(t vector.Type) Parser {
	parse := a.element.binaryParser(t.Element())
	return func(dst *vector.Vector, b []byte) (int64, error) {
		count, elements, err := readArrayHeader(b, t.Kind.Element(), 1)
		if err != nil {
			return 0, err
		}
		return buildArray(dst, t.Kind.Element(), func(w *workspace) error { return w.readElements(elements, count, parse) })
	}
}

func readArrayHeader(b []byte, element vector.Kind, lowerBound int64) (count int64, rest []byte, err error) {
	if len(b) < 3*fieldSize {
		return 0, nil, errShortMessage
	}
	switch dimensions, oid := readField(b, 0), uint32(readField(b, 2)); {
	case dimensions < 0:
		return 0, nil, sqlerr.New(pgerrcode.InvalidBinaryRepresentation, "invalid number of dimensions: %d", dimensions)
	case oid != element.OID():
		return 0, nil, sqlerr.New(pgerrcode.DatatypeMismatch,
			"binary data has array element type %d instead of expected %d (%s)", oid, element.OID(), element)
	case dimensions == 0:
		return 0, b[3*fieldSize:], nil
	case dimensions > 1:
		return 0, nil, array.ErrDimensions
	case len(b) < 5*fieldSize:
		return 0, nil, errShortMessage
	}
	switch count = readField(b, 3); {
	case count < 0:
		return 0, nil, errBinaryFormat
	case count > 0 && readField(b, 4) != lowerBound:
		return 0, nil, array.ErrLowerBound
	}
	return count, b[5*fieldSize:], nil
}

func (w *workspace) readElements(b []byte, count int64, parse Parser) error {
	for range count {
		if len(b) < fieldSize {
			return errShortMessage
		}
		length := readField(b, 0)
		switch b = b[fieldSize:]; {
		case length == -1:
			w.built.AppendNull()
			continue
		case length < 0 || length > int64(len(b)):
			return sqlerr.New(pgerrcode.InvalidBinaryRepresentation, "insufficient data left in message")
		}
		if err := w.add(parse(&w.built, b[:length])); err != nil {
			return err
		}
		b = b[length:]
	}
	if len(b) > 0 {
		return errBinaryFormat
	}
	return nil
}
