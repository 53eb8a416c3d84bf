package form

import (
	"encoding/binary"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

var dateCodec = &codec[int64]{
	load: loadWord, store: storeWord,
	parse:      func(text []byte, _ *datetime.Zone) (int64, error) { return datetime.ParseDate(text) },
	appendText: func(dst []byte, d int64, _ *datetime.Zone) []byte { return datetime.AppendDate(dst, d) },
	binarySize: 4,
	parseBinary: func(b []byte) (int64, error) {
		d := readSigned(b)
		if !datetime.DateInRange(d) && !datetime.IsDateInfinite(d) {
			return 0, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "date out of range")
		}
		return d, nil
	},
	appendBinary: func(dst []byte, d int64) []byte { return appendSigned(dst, d, 4) },
}

func timestampCodec(
	parse func([]byte, *datetime.Zone) (int64, error),
	appendText func([]byte, int64, *datetime.Zone) []byte,
	column func(vector.Type, Parser) ColumnParser,
) forms {
	return &codec[int64]{
		load: loadWord, store: storeWord,
		parse: parse, appendText: appendText, column: column,
		binarySize: 8,
		parseBinary: func(b []byte) (int64, error) {
			t := readSigned(b)
			if !datetime.InRange(t) && !datetime.IsInfinite(t) {
				return 0, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "timestamp out of range")
			}
			return t, nil
		},
		appendBinary: appendMicros, fit: fitMicros,
	}
}

var timeCodec = &codec[int64]{
	load: loadWord, store: storeWord,
	parse:      func(text []byte, _ *datetime.Zone) (int64, error) { return datetime.ParseTime(text) },
	appendText: func(dst []byte, t int64, _ *datetime.Zone) []byte { return datetime.AppendTime(dst, t) },
	binarySize: 8,
	parseBinary: func(b []byte) (int64, error) {
		t := readSigned(b)
		if t < 0 || t > datetime.MicrosPerDay {
			return 0, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "time out of range")
		}
		return t, nil
	},
	appendBinary: appendMicros, fit: fitMicros,
}

func appendMicros(dst []byte, t int64) []byte { return appendSigned(dst, t, 8) }

func fitMicros(micros int64, t vector.Type, _ bool) (int64, error) {
	return datetime.RoundMicros(micros, int(t.Precision)), nil
}

func parseTimestamp(text []byte, _ *datetime.Zone) (int64, error) {
	return datetime.ParseTimestamp(text)
}

func appendTimestamp(dst []byte, t int64, _ *datetime.Zone) []byte {
	return datetime.AppendTimestamp(dst, t)
}

// minuteLength is the length of an ISO timestamp up to its seconds.
const minuteLength = len("2006-01-02 15:04")

// TimestampColumnParser reads only the seconds of a row that is in the same minute as the last, as events mostly are.
// It leaves the others to parse.
func TimestampColumnParser(t vector.Type, parse Parser) ColumnParser {
	return func(v *vector.Vector, data []byte) (int, error) {
		var minuteText [minuteLength]byte // NULs match no text
		var minute int64
		for row, span := range v.Words {
			text := spanned(data, span)
			micros, plain := trailingSeconds(text)
			value := minute + micros
			if !plain || [minuteLength]byte(text) != minuteText {
				if v.IsNull(row) {
					continue
				}
				var err error
				if value, err = parse(v, text); err != nil {
					return row, err
				}
				if plain && isISOMinute(text) {
					minuteText, minute = [minuteLength]byte(text), value-micros
					if t.Modified { // value has been rounded
						minute, _ = datetime.ParseTimestamp(text[:minuteLength])
					}
				}
			}
			if t.Modified {
				value = datetime.RoundMicros(value, int(t.Precision))
			}
			v.Words[row] = value
		}
		return 0, nil
	}
}

// isISOMinute is for a text that has parsed. It leaves out 24:00, which no seconds may follow.
func isISOMinute(text []byte) bool {
	return text[4] == '-' && text[7] == '-' && digitValue(text[9]) < 10 && (text[10] == ' ' || text[10] == 'T') &&
		string(text[11:13]) < "24" && text[13] == ':'
}

// trailingSeconds reads what follows the minute, if that is :ss and up to six decimals.
func trailingSeconds(text []byte) (micros int64, ok bool) {
	const pointAt, zeros = minuteLength + len(":05"), 0x3030303030303030
	decimals := len(text) - pointAt - 1
	if decimals < -1 || decimals > 6 || text[minuteLength] != ':' || text[minuteLength+1] > '5' {
		return 0, false
	}
	// Make one word of the digits, ssffffff, padded with zeros.
	fraction := uint64(zeros)
	if decimals >= 0 {
		if text[pointAt] != '.' {
			return 0, false
		}
		fraction = binary.LittleEndian.Uint64(text[len(text)-8:])>>(64-8*decimals) | fraction<<(8*decimals)
	}
	n, ok := leadingDigits(uint64(binary.LittleEndian.Uint16(text[minuteLength+1:]))|fraction<<16, 8)
	return int64(n), ok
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
