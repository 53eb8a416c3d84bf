package form

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/jsonb"
)

var jsonCodec = &codec[[]byte]{
	load: (*vector.Vector).Bytes, store: (*vector.Vector).StoreBytes,
	parse:       func(text []byte, _ *datetime.Zone) ([]byte, error) { return checkJSON(text) },
	parseBinary: checkJSON,
	text:        appendBytes, binary: appendBytes,
}

func checkJSON(text []byte) ([]byte, error) {
	if err := CheckEncoding(text); err != nil {
		return nil, err
	}
	return text, jsonb.Validate(text)
}

// jsonbVersion is the byte before the text in a jsonb's binary form.
const jsonbVersion = 1

// jsonbForms is no codec, because it parses straight into a vector's Data.
type jsonbForms struct{}

// StoreJSONB puts the jsonb of UTF-8 text in dst's Data, and returns the word for it.
func StoreJSONB(dst *vector.Vector, text []byte) (word int64, err error) {
	start := len(dst.Data)
	dst.Data, err = jsonb.Parse(dst.Data, text)
	return vector.Span(start, len(dst.Data)-start), err
}

func parseJSONB(dst *vector.Vector, text []byte) (int64, error) {
	if err := CheckEncoding(text); err != nil {
		return 0, err
	}
	return StoreJSONB(dst, text)
}

func (jsonbForms) textParser(vector.Type, *datetime.Zone) Parser { return parseJSONB }

func (jsonbForms) columnParser(vector.Type, *datetime.Zone) ColumnParser {
	return EachRow(StoreJSONB)
}

func (jsonbForms) binaryParser(vector.Type) Parser {
	return func(dst *vector.Vector, b []byte) (int64, error) {
		switch {
		case len(b) == 0:
			return 0, sqlerr.New(pgerrcode.ProtocolViolation, "insufficient data left in message")
		case b[0] != jsonbVersion:
			return 0, sqlerr.New(pgerrcode.InvalidBinaryRepresentation, "unsupported jsonb version number %d", b[0])
		}
		return parseJSONB(dst, b[1:])
	}
}

func appendJSONB(dst []byte, v *vector.Vector, row int) []byte { return v.JSONB(row).AppendText(dst) }

func (jsonbForms) textFormatter(*datetime.Zone) Formatter { return appendJSONB }

func (jsonbForms) binaryFormatter() Formatter {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		return appendJSONB(append(dst, jsonbVersion), v, row)
	}
}

func (jsonbForms) fitter(vector.Type, bool) Fitter { return nil }
