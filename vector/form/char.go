package form

import (
	"unicode/utf8"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A padded is a text and how many spaces are to follow it.
type padded struct {
	text   []byte
	spaces int
}

var charCodec = &codec[padded]{
	load: func(v *vector.Vector, row int) padded { return padded{text: v.Bytes(row)} },
	store: func(v *vector.Vector, p padded) int64 {
		start := len(v.Data)
		v.Data = appendPadded(v.Data, p)
		return vector.Span(start, len(v.Data)-start)
	},
	parse:        func(text []byte, _ *datetime.Zone) (padded, error) { return padded{text: text}, CheckEncoding(text) },
	appendText:   func(dst []byte, p padded, _ *datetime.Zone) []byte { return appendPadded(dst, p) },
	parseBinary:  func(text []byte) (padded, error) { return padded{text: text}, CheckEncoding(text) },
	appendBinary: appendPadded,
	fit: func(p padded, t vector.Type, explicit bool) (padded, error) {
		text, err := fitVarchar(p.text, t, explicit)
		return padded{text, int(t.Precision) - utf8.RuneCount(text)}, err
	},
}

func appendPadded(dst []byte, p padded) []byte {
	dst = append(dst, p.text...)
	for range p.spaces {
		dst = append(dst, ' ')
	}
	return dst
}
