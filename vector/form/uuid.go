package form

import (
	"encoding/hex"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

type uuid [16]byte

var uuidCodec = &codec[uuid]{
	load:  func(v *vector.Vector, row int) uuid { return uuid(v.Bytes(row)) },
	store: func(v *vector.Vector, id uuid) int64 { return v.StoreBytes(id[:]) },
	parse: parseUUID,
	appendText: func(dst []byte, id uuid, _ *datetime.Zone) []byte {
		for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
			dst = append(hex.AppendEncode(dst, group), '-')
		}
		return hex.AppendEncode(dst, id[10:])
	},
	binarySize:   len(uuid{}),
	parseBinary:  func(b []byte) (uuid, error) { return uuid(b), nil },
	appendBinary: func(dst []byte, id uuid) []byte { return append(dst, id[:]...) },
}

// parseUUID allows braces around, and a hyphen between any two groups of four digits.
func parseUUID(text []byte, _ *datetime.Zone) (id uuid, err error) {
	rest := text
	if len(rest) > 1 && rest[0] == '{' && rest[len(rest)-1] == '}' {
		rest = rest[1 : len(rest)-1]
	}
	for i := 0; i < len(id); i, rest = i+2, rest[4:] {
		if i > 0 && len(rest) > 0 && rest[0] == '-' {
			rest = rest[1:]
		}
		if n, _ := hex.Decode(id[i:], rest[:min(len(rest), 4)]); n != 2 {
			return id, errSyntax(vector.UUID, text)
		}
	}
	if len(rest) > 0 {
		return id, errSyntax(vector.UUID, text)
	}
	return id, nil
}
