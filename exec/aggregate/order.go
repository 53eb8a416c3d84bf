package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// appendSortKey appends bytes that compare as the key orders rows, and are no prefix of another row's.
func appendSortKey(dst []byte, v *vector.Vector, row int, key vector.SortKey) []byte {
	if v.IsNull(row) {
		return append(dst, byte(2*vector.BoolWord(!key.NullsFirst)))
	}
	start := len(dst) + 1
	if dst = appendValueOrder(append(dst, 1), v, row); key.Descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// appendOrder is appendSortKey for ascending order, with NULLs last.
func appendOrder(dst []byte, v *vector.Vector, row int) []byte {
	return appendSortKey(dst, v, row, vector.SortKey{})
}

func appendValueOrder(dst []byte, v *vector.Vector, row int) []byte {
	switch k := v.Kind; {
	case k.OrderedByWord():
		return appendWordOrder(dst, v.Words[row])
	case k.IsFloat():
		return appendWordOrder(dst, floatKey(v.Floats()[row]+0)) // -0 + 0 is 0
	case k == vector.Numeric:
		return v.Numeric(row).AppendOrder(dst)
	case k == vector.Interval:
		days, micros := v.Interval(row).Span()
		return appendWordOrder(appendWordOrder(dst, days), micros)
	case k == vector.UUID || k == vector.Inet || k == vector.CIDR:
		return append(dst, v.Bytes(row)...)
	case k == vector.Bytea || k.IsReference():
		return appendByteaOrder(dst, v.Bytes(row))
	case k == vector.Char:
		return append(append(dst, v.Unpadded(row)...), 0)
	case k == vector.JSONB:
		return appendJSONBOrder(dst, v.Bytes(row), true)
	case k == vector.Record:
		for fields, f := v.Fields(row), (vector.Field{}); fields.Next(&f); {
			dst = appendOrder(dst, &f.Value, 0)
		}
		return append(dst, 0)
	case k.AsArray().IsArray():
		elements := v.Elements(row)
		for i := range elements.Len() {
			dst = appendOrder(dst, &elements, i)
		}
		return append(dst, 0)
	}
	return append(append(dst, v.Bytes(row)...), 0) // text holds no NUL
}

func appendWordOrder(dst []byte, word int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(word^math.MinInt64))
}

// appendByteaOrder follows each NUL with a 1, so that two NULs can mark the end.
func appendByteaOrder(dst, value []byte) []byte {
	for _, b := range value {
		if dst = append(dst, b); b == 0 {
			dst = append(dst, 1)
		}
	}
	return append(dst, 0, 0)
}

// appendJSONBOrder follows jsonb.Compare.
func appendJSONBOrder(dst []byte, v jsonb.Value, outermost bool) []byte {
	t := v.Type()
	if outermost && t == jsonb.Array && v.Len() == 0 {
		return append(dst, 0)
	}
	switch dst = append(dst, 1+byte(t)); {
	case t == jsonb.Number:
		return v.Numeric().AppendOrder(dst)
	case !t.IsContainer():
		return append(v.AppendUnquoted(dst), 0)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(v.Len()))
	for key, value := range v.Members() {
		if t == jsonb.Object {
			dst = appendJSONBOrder(dst, key, false)
		}
		dst = appendJSONBOrder(dst, value, false)
	}
	return dst
}
