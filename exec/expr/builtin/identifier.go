package builtin

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

func defineIdentifiers(s *kernel.Set) {
	s.Define("parse_ident(text, bool?) _text", "The parts of a qualified name. If the second argument is false, other text may follow.", 0,
		kernel.Arrays(parseIdent))
	s.Define("nameconcatoid(name, oid) name", "The name, an underscore and the OID, with the name cut to fit.", kernel.Safe,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			suffix := strconv.AppendInt([]byte{'_'}, c.Int(1), 10)
			return append(append(dst, form.ClipName(append(suffix, c.Text(0)...))[len(suffix):]...), suffix...), nil
		}))
}

func parseIdent(dst *vector.Vector, c *kernel.Call) error {
	const spaces = " \t\n\r\f\v"
	for rest, more := c.Text(0), true; more; {
		part, after := cutIdentifier(bytes.TrimLeft(rest, spaces))
		rest, more = bytes.CutPrefix(bytes.TrimLeft(after, spaces), []byte("."))
		if len(part) == 0 || !more && len(rest) > 0 && c.IntOr(1, 1) != 0 {
			return errParameter(`string is not a valid identifier: "%s"`, c.Text(0))
		}
		dst.AppendBytes(part)
	}
	return nil
}

// cutIdentifier returns the name that text starts with, unquoted or folded. It is empty if there is none.
func cutIdentifier(text []byte) (name, rest []byte) {
	if len(text) > 0 && text[0] == '"' {
		for closed := false; ; name = append(name, '"') {
			var part []byte
			if part, text, closed = bytes.Cut(text[1:], []byte(`"`)); !closed {
				return nil, nil
			}
			if name = append(name, part...); len(text) == 0 || text[0] != '"' {
				return name, text
			}
		}
	}
	end := 0
	for end < len(text) && isIdentifierByte(text[end], end == 0) {
		end++
	}
	return appendLower(nil, text[:end]), text[end:]
}

func isIdentifierByte(c byte, first bool) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf
	return isLetter || !first && ('0' <= c && c <= '9' || c == '$')
}
