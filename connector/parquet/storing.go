package parquet

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/jackc/pgerrcode"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/numeric"
)

// A storing is how a type is written. Booleans, which are bits, have no appendValue.
type storing struct {
	element     format.SchemaElement
	appendValue form.Formatter
}

func stored(as format.Type, appendValue form.Formatter) storing {
	return storing{format.SchemaElement{Type: thrift.New(as)}, appendValue}
}

func (s storing) marked(logical format.LogicalType, converted ...deprecated.ConvertedType) storing {
	if s.element.LogicalType = thrift.New(logical); len(converted) > 0 {
		s.element.ConvertedType = thrift.New(converted[0])
	}
	return s
}

func fixed(appendValue form.Formatter) storing {
	s := stored(format.FixedLenByteArray, appendValue)
	s.element.TypeLength = thrift.New[int32](16)
	return s
}

// storingOf gives an array its JSON, and any other type that Parquet lacks its text form.
func storingOf(t vector.Type, zone *datetime.Zone) storing {
	micros := format.TimeUnit{Micros: new(format.MicroSeconds)}
	switch k := t.Kind; {
	case k == vector.Bool:
		return stored(format.Boolean, nil)
	case k == vector.Int2:
		return stored(format.Int32, appendInt32).marked(format.LogicalType{Integer: &format.IntType{BitWidth: 16, IsSigned: true}}, deprecated.Int16)
	case k == vector.Int4:
		return stored(format.Int32, appendInt32)
	case k == vector.Int8:
		return stored(format.Int64, appendWord)
	case k == vector.Float4:
		return stored(format.Float, appendFloat32)
	case k == vector.Float8:
		return stored(format.Double, appendWord)
	case k == vector.Date:
		return stored(format.Int32, appendDate).marked(format.LogicalType{Date: new(format.DateType)}, deprecated.Date)
	case k == vector.Time:
		return stored(format.Int64, appendWord).marked(format.LogicalType{Time: &format.TimeType{Unit: micros}}, deprecated.TimeMicros)
	case k.IsTimestamp():
		logical := format.LogicalType{Timestamp: &format.TimestampType{IsAdjustedToUTC: k == vector.TimestampTZ, Unit: micros}}
		return stored(format.Int64, appendTimestamp).marked(logical, deprecated.TimestampMicros)
	case k == vector.UUID:
		return fixed(appendBytes).marked(format.LogicalType{UUID: new(format.UUIDType)})
	case k == vector.Bytea:
		return stored(format.ByteArray, prefixed(appendBytes))
	case k == vector.Numeric && t.Modified && t.Precision <= 38 && t.Scale >= 0 && t.Scale <= t.Precision:
		s := fixed(appendDecimal).marked(format.LogicalType{Decimal: &format.DecimalType{Scale: t.Scale, Precision: t.Precision}}, deprecated.Decimal)
		s.element.Scale, s.element.Precision = thrift.New(t.Scale), thrift.New(t.Precision)
		return s
	case k == vector.JSON || k == vector.JSONB || k.IsArray():
		return stored(format.ByteArray, prefixed(form.NewJSONWriter(k, zone).Append)).marked(format.LogicalType{Json: new(format.JsonType)}, deprecated.Json)
	}
	return stored(format.ByteArray, prefixed(form.TextFormatter(t.Kind, zone))).marked(format.LogicalType{UTF8: new(format.StringType)}, deprecated.UTF8)
}

func appendWord(dst []byte, v *vector.Vector, row int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(v.Words[row]))
}

func appendInt32(dst []byte, v *vector.Vector, row int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(v.Words[row]))
}

func appendFloat32(dst []byte, v *vector.Vector, row int) []byte {
	return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats()[row])))
}

func appendBytes(dst []byte, v *vector.Vector, row int) []byte { return append(dst, v.Bytes(row)...) }

func prefixed(format form.Formatter) form.Formatter {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		start := len(dst) + 4
		dst = format(append(dst, 0, 0, 0, 0), v, row)
		binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		return dst
	}
}

func appendDate(dst []byte, v *vector.Vector, row int) []byte {
	d := v.Words[row]
	if !datetime.IsDateInfinite(d) {
		d -= unixDay
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(max(d, -math.MaxInt32)))
}

func appendTimestamp(dst []byte, v *vector.Vector, row int) []byte {
	t := v.Words[row]
	if !datetime.IsInfinite(t) {
		if t > math.MaxInt64+datetime.UnixEpoch {
			panic(errTimeRange)
		}
		t -= datetime.UnixEpoch
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(max(t, -math.MaxInt64)))
}

var twoTo128 = new(big.Int).Lsh(big.NewInt(1), 128)

// appendDecimal counts on the column's modifier to have given every value its scale.
func appendDecimal(dst []byte, v *vector.Vector, row int) []byte {
	value := v.Numeric(row)
	if !value.IsFinite() {
		panic(sqlerr.New(pgerrcode.NumericValueOutOfRange, "a Parquet decimal cannot be %s", value))
	}
	if !numeric.IsWide(value.Word) {
		n, _ := numeric.Unpack(value.Word)
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(n>>63)), uint64(n))
	}
	n, _ := value.Big()
	return append(dst, new(big.Int).Mod(n, twoTo128).FillBytes(make([]byte, 16))...)
}
