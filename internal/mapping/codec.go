// Package mapping moves rows between Go values and column batches.
//
// Each Go type has one SQL kind, which a codec reads and writes a column at a time. Everything else is left to the
// engine's own casts, so ranges, modifiers and time zones follow SQL's rules. Reflection runs once for a type, and
// leaves offsets: no row goes through it, unless it has a type with methods or is read as an interface.
package mapping

import (
	"encoding"
	"encoding/json"
	"reflect"
	"time"
	"unsafe"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

// A codec is the SQL form of one Go type.
type codec struct {
	kind vector.Kind
	// nullable says that nil is NULL. Otherwise get must be given none.
	nullable bool
	// put appends values. After an error, dst has gained those before the bad one.
	put func(dst *vector.Vector, values cells) error
	// get sets values, which are zero, from the rows of src that start at first.
	get func(src *vector.Vector, first int, values cells) error
}

// cells are n values of one type, stride bytes apart: one field of each struct in a slice.
type cells struct {
	start  unsafe.Pointer
	stride uintptr
	n      int
}

func (c cells) at(i int) unsafe.Pointer { return unsafe.Add(c.start, uintptr(i)*c.stride) }

func one(p unsafe.Pointer) cells { return cells{start: p, n: 1} }

var basicCodecs = map[reflect.Kind]*codec{
	reflect.Bool: boolCodec, reflect.String: textCodec,
	reflect.Int8: integerCodec[int8](vector.Int2), reflect.Uint8: integerCodec[uint8](vector.Int2),
	reflect.Int16: integerCodec[int16](vector.Int2), reflect.Uint16: integerCodec[uint16](vector.Int4),
	reflect.Int32: integerCodec[int32](vector.Int4), reflect.Uint32: integerCodec[uint32](vector.Int8),
	reflect.Int64: integerCodec[int64](vector.Int8), reflect.Uint64: integerCodec[uint64](vector.Int8),
	reflect.Int: integerCodec[int](vector.Int8), reflect.Uint: integerCodec[uint](vector.Int8),
	reflect.Float32: floatCodec[float32](vector.Float4), reflect.Float64: floatCodec[float64](vector.Float8),
}

var specialCodecs = map[reflect.Type]*codec{
	reflect.TypeFor[time.Time]():       timeCodec,
	reflect.TypeFor[time.Duration]():   durationCodec,
	reflect.TypeFor[json.RawMessage](): bytesCodec(vector.Text),
}

// A textual value has a text form of its own.
type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// codecOf returns nil if a type is not that of one SQL value.
func codecOf(t reflect.Type) *codec {
	switch {
	case specialCodecs[t] != nil:
		return specialCodecs[t]
	case reflect.PointerTo(t).Implements(reflect.TypeFor[textual]()):
		return textualCodec(t)
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return bytesCodec(vector.Bytea)
	case t.Kind() == reflect.Slice:
		return sliceCodec(t)
	case t.Kind() == reflect.Pointer:
		return pointerCodec(t.Elem())
	}
	return basicCodecs[t.Kind()]
}

// rowByRow returns the codec that has a rule for one value. Those of a nullable one must deal with nil.
func rowByRow(kind vector.Kind, nullable bool, put func(*vector.Vector, unsafe.Pointer) error, get func(*vector.Vector, int, unsafe.Pointer) error) *codec {
	return &codec{
		kind: kind, nullable: nullable,
		put: func(dst *vector.Vector, values cells) (err error) {
			for i := 0; err == nil && i < values.n; i++ {
				err = put(dst, values.at(i))
			}
			return err
		},
		get: func(src *vector.Vector, first int, values cells) (err error) {
			for i := 0; err == nil && i < values.n; i++ {
				if !src.IsNull(first + i) {
					err = get(src, first+i, values.at(i))
				}
			}
			return err
		},
	}
}

func pointerCodec(to reflect.Type) *codec {
	if to.Kind() == reflect.Pointer {
		return nil
	}
	target := codecOf(to)
	if target == nil {
		return nil
	}
	return rowByRow(target.kind, true, func(dst *vector.Vector, p unsafe.Pointer) error {
		if value := *(*unsafe.Pointer)(p); value != nil {
			return target.put(dst, one(value))
		}
		dst.AppendNull()
		return nil
	}, func(src *vector.Vector, row int, p unsafe.Pointer) error {
		value := reflect.New(to).UnsafePointer()
		*(*unsafe.Pointer)(p) = value
		return target.get(src, row, one(value))
	})
}

func sliceCodec(t reflect.Type) *codec {
	element := codecOf(t.Elem())
	if element == nil || element.kind.IsArray() {
		return nil
	}
	elementsOf := func(slice reflect.Value) cells { return cells{slice.UnsafePointer(), t.Elem().Size(), slice.Len()} }
	return rowByRow(element.kind.Array(), true, func(dst *vector.Vector, p unsafe.Pointer) error {
		slice, elements := reflect.NewAt(t, p).Elem(), vector.New(element.kind)
		if slice.IsNil() {
			dst.AppendNull()
			return nil
		}
		if err := element.put(elements, elementsOf(slice)); err != nil {
			return err
		}
		word, err := array.StoreAll(dst, elements)
		if err == nil {
			dst.AppendWord(word)
		}
		return err
	}, func(src *vector.Vector, row int, p unsafe.Pointer) error {
		elements := src.Elements(row)
		slice := reflect.MakeSlice(t, elements.Len(), elements.Len())
		reflect.NewAt(t, p).Elem().Set(slice)
		return element.getAll(&elements, elementsOf(slice))
	})
}

// getAll is get for a whole vector, which may have NULLs.
func (c *codec) getAll(src *vector.Vector, values cells) error {
	if !c.nullable && src.Nulls.Any() {
		return errNull
	}
	return c.get(src, 0, values)
}
