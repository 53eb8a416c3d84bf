package builtin

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/form"
)

// A converter appends src in another encoding.
type converter func(dst, src []byte) ([]byte, error)

// An encoding converts to itself and back.
type encoding struct{ to, from converter }

var byteEncodings = map[string]encoding{
	"hex":    {func(dst, b []byte) ([]byte, error) { return hex.AppendEncode(dst, b), nil }, form.DecodeHex},
	"base64": {encodeBase64, decodeBase64},
	"escape": {encodeEscapes, form.DecodeEscapes},
}

var characterSets = map[string]encoding{
	"utf8": {copyUTF8, copyUTF8}, "unicode": {copyUTF8, copyUTF8}, "sqlascii": {copyUTF8, copyUTF8},
	"latin1": {toLatin1, fromLatin1}, "iso88591": {toLatin1, fromLatin1},
}

func defineEncodings(s *kernel.Set) {
	s.Define("encode(bytea, text) text", "The bytes as text, in hex, base64 or escape.", 0, convertWith(findByteEncoding, true))
	s.Define("decode(text, text) bytea", "The inverse of encode.", 0, convertWith(findByteEncoding, false))
	s.Define("convert_to(text, text) bytea", "The text's bytes in UTF8 or LATIN1.", 0, convertWith(findCharacterSet, true))
	s.Define("convert_from(bytea, text) text", "The inverse of convert_to.", 0, convertWith(findCharacterSet, false))
}

func convertWith(find func(name string) (encoding, error), forward bool) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		e, err := find(string(c.Text(1)))
		convert := e.from
		if forward {
			convert = e.to
		}
		return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return convert(dst, c.Text(0)) }), err
	}, 1)
}

func findByteEncoding(name string) (encoding, error) {
	e, ok := byteEncodings[strings.ToLower(name)]
	if !ok {
		return e, errParameter(`unrecognized encoding: "%s"`, name)
	}
	return e, nil
}

func findCharacterSet(name string) (encoding, error) {
	e, ok := characterSets[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))]
	if !ok {
		return e, sqlerr.Unsupported(`the encoding "%s"`, name).WithHint("The encodings are UTF8 and LATIN1.")
	}
	return e, nil
}

// encodeBase64 ends each full line of 76 characters with a newline.
func encodeBase64(dst, b []byte) ([]byte, error) {
	const bytesPerLine = 57
	for line := range slices.Chunk(b, bytesPerLine) {
		if dst = base64.StdEncoding.AppendEncode(dst, line); len(line) == bytesPerLine {
			dst = append(dst, '\n')
		}
	}
	return dst, nil
}

func decodeBase64(dst, text []byte) ([]byte, error) {
	const blanks = " \t\n\r"
	if bytes.ContainsAny(text, blanks) {
		text = slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return strings.IndexByte(blanks, c) >= 0 })
	}
	dst, err := base64.StdEncoding.AppendDecode(dst, text)
	at, failed := errors.AsType[base64.CorruptInputError](err)
	if !failed {
		return dst, nil
	}
	if r, _ := utf8.DecodeRune(text[at:]); int(at) < len(text) && !strings.ContainsRune("+/=", r) && !isAlphanumeric(text[at]) {
		return nil, errParameter(`invalid symbol "%c" found while decoding base64 sequence`, r)
	}
	return nil, errParameter("invalid base64 end sequence").WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
}

func encodeEscapes(dst, src []byte) ([]byte, error) {
	for _, b := range src {
		switch {
		case b == 0 || b >= utf8.RuneSelf:
			dst = append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		case b == '\\':
			dst = append(dst, b, b)
		default:
			dst = append(dst, b)
		}
	}
	return dst, nil
}

func copyUTF8(dst, text []byte) ([]byte, error) {
	return append(dst, text...), form.CheckEncoding(text)
}

func toLatin1(dst, text []byte) ([]byte, error) {
	for _, r := range string(text) {
		if r > 0xff {
			return nil, sqlerr.New(pgerrcode.UntranslatableCharacter,
				`character with byte sequence % #x in encoding "UTF8" has no equivalent in encoding "LATIN1"`, string(r))
		}
		dst = append(dst, byte(r))
	}
	return dst, nil
}

func fromLatin1(dst, src []byte) ([]byte, error) {
	if slices.Contains(src, 0) {
		return nil, sqlerr.New(pgerrcode.CharacterNotInRepertoire, `invalid byte sequence for encoding "LATIN1": 0x00`)
	}
	for _, b := range src {
		dst = utf8.AppendRune(dst, rune(b))
	}
	return dst, nil
}
