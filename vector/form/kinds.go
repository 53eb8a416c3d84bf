package form

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/numeric"
)

var kinds = [...]forms{
	vector.Unknown:     textCodec,
	vector.Bool:        boolCodec,
	vector.Int2:        integerCodec(vector.Int2),
	vector.Int4:        integerCodec(vector.Int4),
	vector.Int8:        integerCodec(vector.Int8),
	vector.Float4:      floatCodec(vector.Float4),
	vector.Float8:      floatCodec(vector.Float8),
	vector.Numeric:     numericCodec,
	vector.Text:        textCodec,
	vector.Varchar:     textCodec,
	vector.Date:        dateCodec,
	vector.Timestamp:   timestampCodec(parseTimestamp, appendTimestamp),
	vector.TimestampTZ: timestampCodec(datetime.ParseTimestampTZ, datetime.AppendTimestampTZ),
	vector.Interval:    intervalCodec,
}

var boolCodec = &codec[int64]{
	load: loadWord, store: storeWord,
	parse:        parseBool,
	appendText:   func(dst []byte, b int64, _ *datetime.Zone) []byte { return append(dst, "ft"[b]) },
	binarySize:   1,
	parseBinary:  func(b []byte) (int64, error) { return vector.BoolWord(b[0] != 0), nil },
	appendBinary: func(dst []byte, b int64) []byte { return append(dst, byte(b)) },
}

// parseBool takes any prefix that only one of these spellings has.
func parseBool(text []byte, _ *datetime.Zone) (int64, error) {
	spellings := [...]string{"false", "true", "no", "yes", "off", "on", "0", "1"}
	prefix := bytes.Trim(text, whitespace)
	matches, word := 0, 0
	for i, s := range spellings {
		if len(prefix) <= len(s) && strings.EqualFold(s[:len(prefix)], string(prefix)) {
			matches, word = matches+1, i%2
		}
	}
	if matches != 1 {
		return 0, errSyntax(vector.Bool, text)
	}
	return int64(word), nil
}

var numericCodec = &codec[numeric.Value]{
	load: (*vector.Vector).Numeric, store: (*vector.Vector).StoreNumeric,
	parse:        func(text []byte, _ *datetime.Zone) (numeric.Value, error) { return numeric.Parse(text) },
	appendText:   func(dst []byte, n numeric.Value, _ *datetime.Zone) []byte { return n.AppendText(dst) },
	parseBinary:  numeric.ParseBinary,
	appendBinary: func(dst []byte, n numeric.Value) []byte { return n.AppendBinary(dst) },
	fit: func(n numeric.Value, t vector.Type, _ bool) (numeric.Value, error) {
		return numeric.Fit(n, int(t.Precision), int(t.Scale))
	},
}

var dateCodec = &codec[int64]{
	load: loadWord, store: storeWord,
	parse:      func(text []byte, _ *datetime.Zone) (int64, error) { return datetime.ParseDate(text) },
	appendText: func(dst []byte, d int64, _ *datetime.Zone) []byte { return datetime.AppendDate(dst, d) },
	binarySize: 4,
	parseBinary: func(b []byte) (int64, error) {
		const minDate, endDate = datetime.MinTimestamp / datetime.MicrosPerDay, 2_145_031_949 // 5874898-01-01
		d := readSigned(b)
		if (d < minDate || d >= endDate) && d != datetime.DateInfinity && d != datetime.DateNegativeInfinity {
			return 0, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "date out of range")
		}
		return d, nil
	},
	appendBinary: func(dst []byte, d int64) []byte { return appendSigned(dst, d, 4) },
}

func timestampCodec(
	parse func([]byte, *datetime.Zone) (int64, error),
	appendText func([]byte, int64, *datetime.Zone) []byte,
) forms {
	return &codec[int64]{
		load: loadWord, store: storeWord,
		parse: parse, appendText: appendText,
		binarySize: 8,
		parseBinary: func(b []byte) (int64, error) {
			t := readSigned(b)
			if (t < datetime.MinTimestamp || t >= datetime.EndTimestamp) && t != datetime.Infinity && t != datetime.NegativeInfinity {
				return 0, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "timestamp out of range")
			}
			return t, nil
		},
		appendBinary: func(dst []byte, t int64) []byte { return appendSigned(dst, t, 8) },
		fit: func(micros int64, t vector.Type, _ bool) (int64, error) {
			return datetime.RoundMicros(micros, int(t.Precision)), nil
		},
	}
}

func parseTimestamp(text []byte, _ *datetime.Zone) (int64, error) {
	return datetime.ParseTimestamp(text)
}

func appendTimestamp(dst []byte, t int64, _ *datetime.Zone) []byte {
	return datetime.AppendTimestamp(dst, t)
}

var intervalCodec = &codec[datetime.Interval]{
	load: (*vector.Vector).Interval, store: (*vector.Vector).StoreInterval,
	parse: func(text []byte, _ *datetime.Zone) (datetime.Interval, error) {
		return datetime.ParseInterval(text, "", "")
	},
	appendText: func(dst []byte, i datetime.Interval, _ *datetime.Zone) []byte {
		return datetime.AppendInterval(dst, i)
	},
	binarySize: 16,
	parseBinary: func(b []byte) (datetime.Interval, error) {
		return datetime.Interval{
			Micros: readSigned(b[:8]), Days: int32(readSigned(b[8:12])), Months: int32(readSigned(b[12:])),
		}, nil
	},
	appendBinary: func(dst []byte, i datetime.Interval) []byte {
		dst = binary.BigEndian.AppendUint64(dst, uint64(i.Micros))
		dst = binary.BigEndian.AppendUint32(dst, uint32(i.Days))
		return binary.BigEndian.AppendUint32(dst, uint32(i.Months))
	},
	fit: func(i datetime.Interval, t vector.Type, _ bool) (datetime.Interval, error) {
		i.Micros = datetime.RoundMicros(i.Micros, int(t.Precision))
		return i, nil
	},
}
