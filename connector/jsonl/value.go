package jsonl

import (
	"bytes"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// byteAt takes the end of data for the end of a line.
func byteAt(data []byte, at int) byte {
	if at < len(data) {
		return data[at]
	}
	return '\n'
}

// skipBlanks stays on the line.
func skipBlanks(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && (data[at] == ' ' || data[at] == '\t' || data[at] == '\r') {
		at++
	}
	return at
}

// skipValue returns where the value at the offset ends, or jsonb.Malformed, as it is if it leaves its line.
// It is plain if it is a string with no escapes, or only digits.
func skipValue(data []byte, at int) (end int, plain bool) {
	switch first := byteAt(data, at); {
	case first == '"':
		if end = jsonb.SkipPlain(data, at+1); byteAt(data, end) == '"' {
			return end + 1, true
		}
	case first-'1' < 9:
		if end = jsonb.SkipDigits(data, at); byteAt(data, end) == ',' || byteAt(data, end) == '}' {
			return end, true
		}
		return jsonb.SkipNumber(data, at), false
	case first == '{' || first == '[':
		if end = jsonb.SkipValue(data, at); end < 0 || bytes.IndexByte(data[at:end], '\n') >= 0 {
			return jsonb.Malformed, false
		}
		return end, false
	}
	return jsonb.SkipValue(data, at), false
}

// trimNumber lets 3.0 be an integer, as pandas writes one in a column that has NULLs.
func trimNumber(value []byte, k vector.Kind) []byte {
	if k.IsInteger() {
		if whole, ok := bytes.CutSuffix(bytes.TrimRight(value, "0"), []byte(".")); ok {
			return whole
		}
	}
	return value
}

func isJSON(k vector.Kind) bool { return k == vector.JSON || k == vector.JSONB }

func columnParser(t vector.Type, zone *datetime.Zone) form.ColumnParser {
	if !t.Kind.IsArray() {
		return form.TextColumnParser(t, zone)
	}
	return form.EachRow(ArrayParser(t, zone))
}

// ArrayParser returns the reader of an array type's values from valid JSON, for one goroutine.
func ArrayParser(t vector.Type, zone *datetime.Zone) form.Parser {
	p := &arrayParser{
		literal: form.TextParser(t, zone), element: form.TextParser(t.Element(), zone),
		elements: vector.New(t.Kind.Element()),
	}
	return p.parse
}

// An arrayParser reads a JSON array, or a string that holds an array's text form.
type arrayParser struct {
	literal, element form.Parser
	elements         *vector.Vector
	unquoted         []byte
}

func (p *arrayParser) parse(dst *vector.Vector, text []byte) (int64, error) {
	value := jsonb.Text(text)
	if err := value.CheckEscapes(); err != nil {
		return 0, err
	}
	switch value.Type() {
	case jsonb.String:
		p.unquoted = value.AppendUnquoted(p.unquoted[:0])
		return p.literal(dst, p.unquoted)
	case jsonb.Array:
		p.elements.Reset()
		for _, element := range value.Members() {
			if err := p.add(element); err != nil {
				return 0, err
			}
		}
		return array.StoreAll(dst, p.elements)
	}
	return 0, errNotArray
}

func (p *arrayParser) add(element jsonb.Text) error {
	text := []byte(element)
	switch t := element.Type(); {
	case t == jsonb.Null:
		p.elements.AppendNull()
		return nil
	case isJSON(p.elements.Kind):
	case t == jsonb.Array:
		return array.ErrDimensions
	case t == jsonb.String:
		p.unquoted = element.AppendUnquoted(p.unquoted[:0])
		text = p.unquoted
	default:
		text = trimNumber(text, p.elements.Kind)
	}
	word, err := p.element(p.elements, text)
	p.elements.AppendWord(word)
	return err
}
