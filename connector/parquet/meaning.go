package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/numeric"
)

// A meaning is a leaf's SQL type, and what turns stored values into that in place, if anything must.
type meaning struct {
	natural   vector.Type
	interpret func(*values)
}

const (
	unixDay       = datetime.UnixEpoch / datetime.MicrosPerDay
	julianUnixDay = 2_440_588
)

var errTimeRange = sqlerr.New(pgerrcode.DatetimeFieldOverflow, "date or time out of range")

// logicalOf restates the annotation that older writers give.
func logicalOf(e *format.SchemaElement) format.LogicalType {
	millis, micros := format.TimeUnit{Millis: new(format.MilliSeconds)}, format.TimeUnit{Micros: new(format.MicroSeconds)}
	if e.LogicalType.Valid || !e.ConvertedType.Valid {
		return e.LogicalType.V
	}
	return map[deprecated.ConvertedType]format.LogicalType{
		deprecated.UTF8: {UTF8: new(format.StringType)}, deprecated.Enum: {Enum: new(format.EnumType)},
		deprecated.Json: {Json: new(format.JsonType)}, deprecated.Date: {Date: new(format.DateType)},
		deprecated.Decimal:         {Decimal: &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}},
		deprecated.TimeMillis:      {Time: &format.TimeType{Unit: millis}},
		deprecated.TimeMicros:      {Time: &format.TimeType{Unit: micros}},
		deprecated.TimestampMillis: {Timestamp: &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}},
		deprecated.TimestampMicros: {Timestamp: &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}},
		deprecated.Int8:            {Integer: &format.IntType{BitWidth: 8, IsSigned: true}},
		deprecated.Int16:           {Integer: &format.IntType{BitWidth: 16, IsSigned: true}},
		deprecated.Uint32:          {Integer: &format.IntType{BitWidth: 32}},
		deprecated.Uint64:          {Integer: &format.IntType{BitWidth: 64}},
	}[e.ConvertedType.V]
}

func meaningOf(e *format.SchemaElement) meaning {
	logical := logicalOf(e)
	switch e.Type.V {
	case format.Boolean:
		return meaning{natural: vector.Bool.Type()}
	case format.Float:
		return meaning{natural: vector.Float4.Type()}
	case format.Double:
		return meaning{natural: vector.Float8.Type()}
	case format.Int96:
		return meaning{vector.Timestamp.Type(), eachValue(julianTimestamp)}
	case format.Int32, format.Int64:
		return integerMeaning(e.Type.V, logical)
	}
	switch {
	case logical.UTF8 != nil || logical.Enum != nil:
		return meaning{vector.Text.Type(), checkText}
	case logical.Json != nil:
		parse := form.TextParser(vector.JSON.Type(), nil)
		return meaning{vector.JSON.Type(), eachValue(parse)}
	case logical.Decimal != nil:
		return meaning{decimalType(logical.Decimal), eachValue(wideDecimal(int(logical.Decimal.Scale)))}
	case logical.UUID != nil && e.TypeLength.V == 16:
		return meaning{natural: vector.UUID.Type()}
	case logical.Float16 != nil:
		return meaning{vector.Float4.Type(), eachValue(halfFloat)}
	case e.ConvertedType.V == deprecated.Interval:
		return meaning{vector.Interval.Type(), eachValue(interval)}
	}
	return meaning{natural: vector.Bytea.Type()}
}

func integerMeaning(stored format.Type, logical format.LogicalType) meaning {
	switch integer := logical.Integer; {
	case logical.Decimal != nil:
		return meaning{decimalType(logical.Decimal), narrowDecimals(int(logical.Decimal.Scale))}
	case logical.Date != nil:
		return meaning{vector.Date.Type(), dates}
	case logical.Time != nil:
		return meaning{vector.Time.Type(), times(logical.Time.Unit, 0, 0, datetime.MicrosPerDay)}
	case logical.Timestamp != nil && logical.Timestamp.IsAdjustedToUTC:
		return meaning{vector.TimestampTZ.Type(), timestamps(logical.Timestamp.Unit)}
	case logical.Timestamp != nil:
		return meaning{vector.Timestamp.Type(), timestamps(logical.Timestamp.Unit)}
	case integer != nil && !integer.IsSigned && stored == format.Int64:
		return meaning{vector.Numeric.Type(), func(v *values) {
			for i, word := range v.Words {
				v.Words[i] = v.StoreNumeric(numeric.FromInt128(0, uint64(word), 0))
			}
		}}
	case integer != nil && !integer.IsSigned && integer.BitWidth == 32:
		return meaning{vector.Int8.Type(), func(v *values) {
			for i, word := range v.Words {
				v.Words[i] = int64(uint32(word))
			}
		}}
	case stored == format.Int64:
		return meaning{natural: vector.Int8.Type()}
	case integer != nil && integer.IsSigned && integer.BitWidth <= 16:
		return meaning{vector.Int2.Type(), func(v *values) { v.checkRange(vector.Int2) }}
	}
	return meaning{natural: vector.Int4.Type()}
}

func decimalType(d *format.DecimalType) vector.Type {
	check(d.Scale >= 0 && d.Scale <= d.Precision && d.Precision <= 1000, "a decimal's scale does not fit its precision")
	return vector.Type{Kind: vector.Numeric, Modified: true, Precision: d.Precision, Scale: d.Scale}
}

func narrowDecimals(scale int) func(*values) {
	return func(v *values) {
		for i, word := range v.Words {
			v.Words[i] = v.StoreNumeric(numeric.FromScaled(word, scale))
		}
	}
}

// wideDecimal reads a two's complement integer, highest byte first.
func wideDecimal(scale int) form.Parser {
	return func(dst *vector.Vector, raw []byte) (int64, error) {
		negative := len(raw) > 0 && raw[0] >= 0x80
		if len(raw) > 16 {
			n := new(big.Int).SetBytes(raw)
			if negative {
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
			}
			value, err := numeric.FromBig(n, scale)
			return dst.StoreNumeric(value), err
		}
		high := -vector.BoolWord(negative)
		low := uint64(high)
		for _, b := range raw {
			high, low = high<<8|int64(low>>56), low<<8|uint64(b)
		}
		return dst.StoreNumeric(numeric.FromInt128(high, low, scale)), nil
	}
}

// dates takes the extremes for the infinities, as DuckDB does.
func dates(v *values) {
	for i, n := range v.Words {
		switch v.Words[i] = n + unixDay; {
		case n == math.MaxInt32:
			v.Words[i] = datetime.DateInfinity
		case n <= -math.MaxInt32:
			v.Words[i] = datetime.DateNegativeInfinity
		case !datetime.DateInRange(n + unixDay):
			v.fail(i, errTimeRange)
		}
	}
}

// earliest is the first midnight that a timestamp can be, as a count since 1970.
const earliest = -julianUnixDay * datetime.MicrosPerDay

func timestamps(unit format.TimeUnit) func(*values) {
	return times(unit, datetime.UnixEpoch, earliest, math.MaxInt64-1000)
}

// times turns counts of a unit into microseconds, which must be from least to greatest, and then adds an epoch.
func times(unit format.TimeUnit, epoch, least, greatest int64) func(*values) {
	if unit == (format.TimeUnit{}) {
		return func(*values) { panic(sqlerr.Unsupported("a Parquet time in an unknown unit")) }
	}
	scale := int64(1)
	if unit.Millis != nil {
		scale = 1000
	}
	return func(v *values) {
		least, greatest, nanos := least/scale, greatest/scale, unit.Nanos != nil
		for i, stored := range v.Words {
			n := stored
			if nanos && n > -math.MaxInt64 && n < math.MaxInt64 {
				n = n/1000 + n%1000>>63 // rounds down
			}
			switch {
			case n >= least && n <= greatest:
				v.Words[i] = n*scale + epoch
			case epoch != 0 && stored == math.MaxInt64:
				v.Words[i] = datetime.Infinity
			case epoch != 0 && stored <= -math.MaxInt64:
				v.Words[i] = datetime.NegativeInfinity
			default:
				v.fail(i, errTimeRange)
			}
		}
	}
}

// julianTimestamp reads what Spark writes by default: nanoseconds since midnight, and a Julian day.
func julianTimestamp(_ *vector.Vector, raw []byte) (int64, error) {
	nanos, day := int64(binary.LittleEndian.Uint64(raw)), int64(binary.LittleEndian.Uint32(raw[8:]))
	if t := (day-julianUnixDay+unixDay)*datetime.MicrosPerDay + nanos/1000; day < 1e8 && datetime.InRange(t) {
		return t, nil
	}
	return 0, errTimeRange
}

func interval(dst *vector.Vector, raw []byte) (int64, error) {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(raw[4*i:]) }
	if max(part(0), part(1)) > math.MaxInt32 { // they have no sign
		return 0, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "interval out of range")
	}
	return dst.StoreInterval(datetime.Interval{Months: int32(part(0)), Days: int32(part(1)), Micros: 1000 * int64(part(2))}), nil
}

func halfFloat(_ *vector.Vector, raw []byte) (int64, error) {
	bits := binary.LittleEndian.Uint16(raw)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		return int64(math.Float64bits(math.NaN())), nil
	}
	return int64(math.Float64bits(f) | uint64(bits>>15)<<63), nil
}

// eachValue replaces spans by what parse makes of their bytes.
func eachValue(parse form.Parser) func(*values) {
	return func(v *values) {
		v.rewrite(func(dst, src *vector.Vector, i int) (int64, error) { return parse(dst, src.Bytes(i)) })
	}
}

// checkText checks the whole buffer at once, which does for each value if none starts inside a character.
func checkText(v *values) {
	valid := form.ValidPrefix(v.Data) == len(v.Data)
	for i := 0; valid && !v.spaced && i < len(v.Words); i++ {
		text := v.Bytes(i)
		valid = len(text) == 0 || utf8.RuneStart(text[0])
	}
	for i := 0; !valid && i < len(v.Words); i++ {
		if err := form.CheckEncoding(v.Bytes(i)); err != nil {
			v.fail(i, err)
		}
	}
}
