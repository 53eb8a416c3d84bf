package mapping

import (
	"math"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

var errNull = sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "NULL does not fit a Go type that has no nil").
	WithHint("Use a pointer, or coalesce.")

// extend adds n rows to a vector, and returns their words.
func extend(v *vector.Vector, n int) []int64 {
	before := len(v.Words)
	v.Words = slices.Grow(v.Words, n)[:before+n]
	return v.Words[before:]
}

// retreat takes back the last n rows, none of which is NULL.
func retreat(v *vector.Vector, n int) { v.Words = v.Words[:len(v.Words)-n] }

var boolCodec = rowByRow(vector.Bool, false, func(dst *vector.Vector, p unsafe.Pointer) error {
	dst.AppendBool(*(*bool)(p))
	return nil
}, func(src *vector.Vector, row int, p unsafe.Pointer) error {
	*(*bool)(p) = src.Words[row] != 0
	return nil
})

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

func integerCodec[T integer](kind vector.Kind) *codec {
	return &codec{kind: kind, put: putIntegers[T], get: getIntegers[T]}
}

func putIntegers[T integer](dst *vector.Vector, values cells) error {
	words := extend(dst, values.n)
	for i := range words {
		value := *(*T)(values.at(i))
		if words[i] = int64(value); value > 0 && words[i] < 0 {
			retreat(dst, values.n-i)
			return sqlerr.New(pgerrcode.NumericValueOutOfRange, "value %d is out of range for type bigint", value)
		}
	}
	return nil
}

func getIntegers[T integer](src *vector.Vector, first int, values cells) error {
	for i, word := range src.Words[first : first+values.n] {
		value := T(word)
		if int64(value) != word || word < 0 && value > 0 {
			return sqlerr.New(pgerrcode.NumericValueOutOfRange, "value %d is out of range for Go type %T", word, value)
		}
		*(*T)(values.at(i)) = value
	}
	return nil
}

func floatCodec[T float32 | float64](kind vector.Kind) *codec {
	return &codec{kind: kind, put: func(dst *vector.Vector, values cells) error {
		words := extend(dst, values.n)
		for i := range words {
			words[i] = int64(math.Float64bits(float64(*(*T)(values.at(i)))))
		}
		return nil
	}, get: func(src *vector.Vector, first int, values cells) error {
		for i, value := range src.Floats()[first : first+values.n] {
			*(*T)(values.at(i)) = T(value)
		}
		return nil
	}}
}

var textCodec = &codec{kind: vector.Text, put: putTexts, get: func(src *vector.Vector, first int, values cells) error {
	for i := range values.n {
		*(*string)(values.at(i)) = string(src.Bytes(first + i))
	}
	return nil
}}

// putTexts checks all the text at once, which is enough unless a value starts in the middle of a character.
func putTexts(dst *vector.Vector, values cells) error {
	words, data, suspect := extend(dst, values.n), dst.Data, false
	for i := range words {
		text := *(*string)(values.at(i))
		suspect = suspect || text != "" && (!utf8.RuneStart(text[0]) || len(text) > vector.MaxValueSize)
		words[i], data = vector.Span(len(data), len(text)), append(data, text...)
	}
	suspect, dst.Data = suspect || form.CheckEncoding(data[len(dst.Data):]) != nil, data
	for i := 0; suspect && i < values.n; i++ {
		if err := checkBytes(vector.Text, []byte(*(*string)(values.at(i)))); err != nil {
			retreat(dst, values.n-i)
			return err
		}
	}
	return nil
}

func checkBytes(kind vector.Kind, value []byte) error {
	if len(value) > vector.MaxValueSize {
		return sqlerr.New(pgerrcode.ProgramLimitExceeded, "a value exceeds the limit of 1 GB")
	}
	if kind == vector.Text {
		return form.CheckEncoding(value)
	}
	return nil
}

func putBytes(dst *vector.Vector, kind vector.Kind, value []byte) error {
	err := checkBytes(kind, value)
	if err == nil {
		dst.AppendBytes(value)
	}
	return err
}

func bytesCodec(kind vector.Kind) *codec {
	return rowByRow(kind, true, func(dst *vector.Vector, p unsafe.Pointer) error {
		if value := *(*[]byte)(p); value != nil {
			return putBytes(dst, kind, value)
		}
		dst.AppendNull()
		return nil
	}, func(src *vector.Vector, row int, p unsafe.Pointer) error {
		*(*[]byte)(p) = append([]byte{}, src.Bytes(row)...)
		return nil
	})
}

func textualCodec(t reflect.Type) *codec {
	at := func(p unsafe.Pointer) textual { return reflect.NewAt(t, p).Interface().(textual) }
	invalid := func(err error) error {
		return sqlerr.New(pgerrcode.InvalidTextRepresentation, "invalid value for Go type %s: %v", t, err)
	}
	return rowByRow(vector.Text, false, func(dst *vector.Vector, p unsafe.Pointer) error {
		text, err := at(p).MarshalText()
		if err != nil {
			return invalid(err)
		}
		return putBytes(dst, vector.Text, text)
	}, func(src *vector.Vector, row int, p unsafe.Pointer) error {
		if err := at(p).UnmarshalText(slices.Clone(src.Bytes(row))); err != nil {
			return invalid(err)
		}
		return nil
	})
}

// unixEpoch is 1970 in the seconds of a timestamp. Unix microseconds would overflow before a timestamp does.
const unixEpoch = datetime.UnixEpoch / datetime.MicrosPerSecond

var timeCodec = &codec{kind: vector.TimestampTZ, put: putTimes, get: getTimes}

func putTimes(dst *vector.Vector, values cells) error {
	words := extend(dst, values.n)
	for i := range words {
		t := (*time.Time)(values.at(i))
		seconds := t.Unix() + unixEpoch
		if seconds < datetime.MinTimestamp/datetime.MicrosPerSecond || seconds >= datetime.EndTimestamp/datetime.MicrosPerSecond {
			retreat(dst, values.n-i)
			return sqlerr.New(pgerrcode.DatetimeFieldOverflow, "timestamp out of range")
		}
		words[i] = seconds*datetime.MicrosPerSecond + int64(t.Nanosecond())/int64(time.Microsecond)
	}
	return nil
}

func getTimes(src *vector.Vector, first int, values cells) error {
	for i, word := range src.Words[first : first+values.n] {
		if datetime.IsInfinite(word) {
			return sqlerr.New(pgerrcode.DatetimeFieldOverflow, "an infinite time does not fit Go type time.Time")
		}
		seconds, micros := word/datetime.MicrosPerSecond, word%datetime.MicrosPerSecond
		*(*time.Time)(values.at(i)) = time.Unix(seconds-unixEpoch, micros*int64(time.Microsecond)).UTC()
	}
	return nil
}

var durationCodec = rowByRow(vector.Interval, false, func(dst *vector.Vector, p unsafe.Pointer) error {
	dst.AppendWord(dst.StoreInterval(datetime.Interval{Micros: (*time.Duration)(p).Microseconds()}))
	return nil
}, func(src *vector.Vector, row int, p unsafe.Pointer) error {
	interval := src.Interval(row)
	rough := float64(interval.Days)*datetime.MicrosPerDay + float64(interval.Micros)
	if interval.Months != 0 || math.Abs(rough) > math.MaxInt64/float64(time.Microsecond) {
		return sqlerr.New(pgerrcode.IntervalFieldOverflow, "interval %q does not fit Go type time.Duration", form.Format(src, row, datetime.UTC))
	}
	*(*time.Duration)(p) = time.Duration(int64(interval.Days)*datetime.MicrosPerDay+interval.Micros) * time.Microsecond
	return nil
})
