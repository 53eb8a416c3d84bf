package form

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/array"
)

const nullElement = "NULL"

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func needsQuotes(c byte) bool {
	return isSpace(c) || c == '{' || c == '}' || c == ',' || c == '"' || c == '\\'
}

func spellsNull(text []byte) bool {
	return len(text) == len(nullElement) && bytes.EqualFold(text, []byte(nullElement))
}

// appendElement quotes an element's text if it would not read back without.
func appendElement(dst, text []byte) []byte {
	if len(text) > 0 && !spellsNull(text) && !slices.ContainsFunc(text, needsQuotes) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// An arrayLiteral reads a text such as {1,"2",NULL} or [1:2]={a,b} into its workspace.
type arrayLiteral struct {
	text, rest []byte
	workspace  *workspace
	parse      Parser
}

func (l *arrayLiteral) malformed(detail string, args ...any) error {
	return sqlerr.New(pgerrcode.InvalidTextRepresentation, `malformed array literal: "%s"`, l.text).WithDetail(detail, args...)
}

func (l *arrayLiteral) unexpected() error {
	if len(l.rest) == 0 {
		return l.malformed("Unexpected end of input.")
	}
	if strings.IndexByte("{},", l.rest[0]) < 0 {
		return l.malformed("Incorrectly quoted array element.")
	}
	return l.malformed(`Unexpected "%c" character.`, l.rest[0])
}

// take skips spaces, and then c if it is next.
func (l *arrayLiteral) take(c byte) bool {
	for len(l.rest) > 0 && isSpace(l.rest[0]) {
		l.rest = l.rest[1:]
	}
	if len(l.rest) == 0 || l.rest[0] != c {
		return false
	}
	l.rest = l.rest[1:]
	return true
}

func (l *arrayLiteral) read() error {
	declared, err := l.readBounds()
	switch {
	case err != nil:
		return err
	case !l.take('{'):
		return l.malformed(`Array value must start with "{" or dimension information.`)
	case l.take('{'):
		return array.ErrDimensions
	}
	for done := l.take('}'); !done; {
		if err := l.readElement(); err != nil {
			return err
		}
		if done = l.take('}'); !done && !l.take(',') {
			return l.unexpected()
		}
	}
	switch {
	case declared > 0 && declared != l.workspace.built.Len():
		return l.malformed("Specified array dimensions do not match array contents.")
	case len(bytes.TrimLeft(l.rest, whitespace)) > 0:
		return l.malformed("Junk after closing right brace.")
	}
	return nil
}

// readBounds returns the number of elements that the text declares, or zero if it does not.
func (l *arrayLiteral) readBounds() (int, error) {
	if !l.take('[') {
		return 0, nil
	}
	bounds, rest, closed := strings.Cut(string(l.rest), "]")
	lowText, highText, hasLow := strings.Cut(bounds, ":")
	if !hasLow {
		lowText, highText = "1", lowText
	}
	low, lowErr := strconv.Atoi(lowText)
	high, highErr := strconv.Atoi(highText)
	switch l.rest = []byte(rest); {
	case !closed || lowErr != nil || highErr != nil:
		return 0, l.malformed(`"[" must introduce explicitly-specified array dimensions.`)
	case high < low:
		return 0, sqlerr.New(pgerrcode.ArraySubscriptError, "upper bound cannot be less than lower bound")
	case l.take('['):
		return 0, array.ErrDimensions
	case !l.take('='):
		return 0, l.malformed(`Missing "=" after array dimensions.`)
	case low != 1:
		return 0, array.ErrLowerBound
	}
	return high, nil
}

func (l *arrayLiteral) readElement() error {
	w, quoted := l.workspace, l.take('"')
	escapedEnd := l.unescapeElement(quoted)
	for !quoted && len(w.text) > escapedEnd && isSpace(w.text[len(w.text)-1]) {
		w.text = w.text[:len(w.text)-1]
	}
	switch {
	case quoted && !l.take('"'), !quoted && len(w.text) == 0:
		return l.unexpected()
	case !quoted && (len(l.rest) == 0 || l.rest[0] == '{' || l.rest[0] == '"'):
		return l.unexpected()
	case !quoted && escapedEnd == 0 && spellsNull(w.text):
		w.built.AppendNull()
		return nil
	}
	return w.add(l.parse(&w.built, w.text))
}

// unescapeElement puts the text of an element in the workspace, and returns where its last escaped byte ends.
func (l *arrayLiteral) unescapeElement(quoted bool) (escapedEnd int) {
	text := l.workspace.text[:0]
	ends := func(c byte) bool { return c == '"' || !quoted && (c == ',' || c == '{' || c == '}') }
	for ; len(l.rest) > 0 && !ends(l.rest[0]); l.rest = l.rest[1:] {
		if l.rest[0] == '\\' && len(l.rest) > 1 {
			l.rest, escapedEnd = l.rest[1:], len(text)+1
		}
		text = append(text, l.rest[0])
	}
	l.workspace.text = text
	return escapedEnd
}
