package jsonb

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// Malformed is where a value ends if it is not JSON.
const Malformed = -1

// A walker goes through a text quickly. It only notices a syntax error; a diagnoser words it.
//
// Each method takes the offset of a construct's first byte, and returns where it ends.
type walker struct {
	text    []byte
	builder *builder // nil if the text is only checked
	err     error    // the builder's
}

// SkipValue returns where the value that starts at the offset ends.
func SkipValue(text []byte, at int) (end int) {
	w := walker{text: text}
	return w.value(at, 0)
}

func (w *walker) document() error {
	if end := w.value(skipSpace(w.text, 0), 0); end != Malformed && skipSpace(w.text, end) == len(w.text) {
		return nil
	}
	if w.err != nil {
		return w.err
	}
	return diagnose(w.text)
}

func (w *walker) value(at, depth int) (end int) {
	switch first := byteAt(w.text, at); first {
	case '{':
		return w.container(Object, '}', at, depth+1)
	case '[':
		return w.container(Array, ']', at, depth+1)
	case '"':
		return w.string(at)
	case 't', 'f', 'n':
		end = skipLiteral(w.text, at)
	default:
		end = SkipNumber(w.text, at)
	}
	if end != Malformed && w.builder != nil {
		if w.err = w.builder.addToken(w.text[at:end]); w.err != nil {
			return Malformed
		}
	}
	return end
}

func (w *walker) container(t Type, closer byte, at, depth int) (end int) {
	if depth > MaxDepth {
		return Malformed
	}
	var f frame
	if w.builder != nil {
		f = w.builder.open(t)
	}
	text := w.text
	at = skipSpace(text, at+1)
	for more := byteAt(text, at) != closer; more; {
		if t == Object {
			if at = w.key(at); at == Malformed {
				return Malformed
			}
		}
		if at = w.value(at, depth); at == Malformed {
			return Malformed
		}
		if w.builder != nil {
			w.builder.enforceCeiling()
		}
		at = skipSpace(text, at)
		if more = byteAt(text, at) == ','; more {
			at = skipSpace(text, at+1)
		} else if byteAt(text, at) != closer {
			return Malformed
		}
	}
	if w.builder != nil {
		w.builder.close(f)
	}
	return at + 1
}

// key takes in the colon, and the space after it.
func (w *walker) key(at int) (end int) {
	if byteAt(w.text, at) != '"' {
		return Malformed
	}
	if at = w.string(at); at == Malformed {
		return Malformed
	}
	if at = skipSpace(w.text, at); byteAt(w.text, at) != ':' {
		return Malformed
	}
	return skipSpace(w.text, at+1)
}

func (w *walker) string(at int) (end int) {
	end = SkipPlain(w.text, at+1)
	plain := byteAt(w.text, end) == '"'
	if !plain {
		end = skipEscaped(w.text, end)
	}
	switch b := w.builder; {
	case end == Malformed:
		return Malformed
	case b != nil && plain:
		b.addScalar(String, w.text[at+1:end])
	case b != nil:
		b.begin(String)
		if b.out, w.err = AppendUnescaped(b.out, w.text[at+1:end]); w.err != nil {
			return Malformed
		}
	}
	return end + 1
}

// skipEscaped goes from where SkipPlain stopped to the closing quote.
func skipEscaped(text []byte, at int) int {
	for byteAt(text, at) == '\\' {
		if letter := byteAt(text, at+1); letter == 'u' {
			if _, ok := decodeUnit(text[at:]); !ok {
				return Malformed
			}
		} else if strings.IndexByte(escapeLetters, letter) < 0 {
			return Malformed
		}
		at = SkipPlain(text, at+len(`\n`))
	}
	if byteAt(text, at) != '"' {
		return Malformed
	}
	return at
}

func skipLiteral(text []byte, at int) (end int) {
	switch rest := text[at:]; {
	case len(rest) >= 4 && (string(rest[:4]) == "null" || string(rest[:4]) == "true"):
		return endOfWord(text, at+4)
	case len(rest) >= 5 && string(rest[:5]) == "false":
		return endOfWord(text, at+5)
	}
	return Malformed
}

// SkipNumber is SkipValue for a number.
func SkipNumber(text []byte, at int) (end int) {
	if byteAt(text, at) == '-' {
		at++
	}
	if end = SkipDigits(text, at); end == at || text[at] == '0' && end > at+1 {
		return Malformed
	}
	if byteAt(text, end) == '.' {
		if at, end = end+1, SkipDigits(text, end+1); end == at {
			return Malformed
		}
	}
	if byteAt(text, end)|lowerCase == 'e' {
		if at = end + 1; byteAt(text, at) == '+' || byteAt(text, at) == '-' {
			at++
		}
		if end = SkipDigits(text, at); end == at {
			return Malformed
		}
	}
	return endOfWord(text, end)
}

// SkipDigits returns the place of the next byte that is no digit.
func SkipDigits(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:at+8]) ^ '0'*ones
		if others := (word | (word + 0x76*ones)) & (0x80 * ones); others != 0 {
			return at + bits.TrailingZeros64(others)>>3
		}
	}
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

func endOfWord(text []byte, end int) int {
	if isWordByte(byteAt(text, end)) {
		return Malformed
	}
	return end
}

// byteAt gives a NUL past the end.
func byteAt(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}
