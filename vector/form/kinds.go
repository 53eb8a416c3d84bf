package form

import (
	"bytes"
	"strings"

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
	vector.Timestamp:   timestampCodec(parseTimestamp, appendTimestamp, TimestampColumnParser),
	vector.TimestampTZ: timestampCodec(datetime.ParseTimestampTZ, datetime.AppendTimestampTZ, nil),
	vector.Interval:    intervalCodec,
	vector.Time:        timeCodec,
	vector.UUID:        uuidCodec,
	vector.Bytea:       byteaCodec,
	vector.Char:        charCodec,
	vector.JSON:        jsonCodec,
	vector.JSONB:       jsonbForms{},

	vector.OID:          unsignedCodec(vector.OID),
	vector.XID:          unsignedCodec(vector.XID),
	vector.Name:         nameCodec,
	vector.InternalChar: internalCharCodec,
	vector.Int2Vector:   vectorForms{arrayForms{integerCodec(vector.Int2)}},
	vector.OIDVector:    vectorForms{arrayForms{unsignedCodec(vector.OID)}},
	vector.NodeTree:     opaqueCodec(vector.NodeTree),
	vector.ACLItem:      textCodec,
	vector.OpaqueArray:  opaqueCodec(vector.OpaqueArray),
	vector.Void:         voidCodec,
	vector.Record:       recordForms{},
	vector.Inet:         addressCodec(vector.Inet),
	vector.CIDR:         addressCodec(vector.CIDR),
}

func formsOf(k vector.Kind) forms {
	switch {
	case k.IsArray():
		return arrayForms{formsOf(k.Element())}
	case k.IsReference():
		return referenceCodec
	}
	return kinds[k]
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
	switch string(text) {
	case "true", "t", "1", "True", "TRUE":
		return 1, nil
	case "false", "f", "0", "False", "FALSE":
		return 0, nil
	}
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
	column:       numericColumnParser,
	parseBinary:  numeric.ParseBinary,
	appendBinary: func(dst []byte, n numeric.Value) []byte { return n.AppendBinary(dst) },
	fit: func(n numeric.Value, t vector.Type, _ bool) (numeric.Value, error) {
		return numeric.Fit(n, int(t.Precision), int(t.Scale))
	},
}
