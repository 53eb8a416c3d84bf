package jsonb

import (
	"bytes"
	"iter"
)

// A Text is a json: text that has passed Validate. Each method scans it anew.
type Text []byte

// Trim drops the white space around the outermost value.
func (t Text) Trim() Text {
	end := len(t)
	for end > 0 && isSpace(t[end-1]) {
		end--
	}
	return t[skipSpace(t[:end], 0):end]
}

// Type returns the type of the outermost value.
func (t Text) Type() Type {
	if len(t) == 0 {
		return Missing
	}
	switch t[skipSpace(t, 0)] {
	case 'n':
		return Null
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Members yields the keys and values of an object, or the elements of an array under missing keys.
func (t Text) Members() iter.Seq2[Text, Text] {
	return func(yield func(key, value Text) bool) {
		at := skipSpace(t, 0)
		isObject := t[at] == '{'
		for at = skipSpace(t, at+1); t[at] != ']' && t[at] != '}'; {
			var key, value Text
			if isObject {
				key, at = t.cut(at)
			}
			if value, at = t.cut(at); !yield(key, value) {
				return
			}
		}
	}
}

// cut returns the item of a container that starts here, and where the next one or the closing bracket is.
func (t Text) cut(start int) (item Text, next int) {
	end := t.skipItem(start)
	if next = skipSpace(t, end); t[next] == ',' || t[next] == ':' {
		next = skipSpace(t, next+1)
	}
	return t[start:end], next
}

func (t Text) skipItem(at int) int {
	for depth := 0; ; at++ {
		switch t[at] {
		case '"':
			for at = SkipPlain(t, at+1); t[at] != '"'; {
				at = SkipPlain(t, at+len(`\"`))
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		default:
			for depth == 0 && t[at+1] > ' ' && t[at+1] != ',' && t[at+1] != ']' && t[at+1] != '}' {
				at++
			}
		}
		if depth == 0 {
			return at + 1
		}
	}
}

// Len is the number of an array's elements.
func (t Text) Len() (n int) {
	for range t.Members() {
		n++
	}
	return n
}

// Field returns the last value that an object has under the key. It is missing from anything else.
func (t Text) Field(key []byte) (found Text) {
	if t.Type() != Object {
		return nil
	}
	for quoted, value := range t.Members() {
		name := []byte(quoted[1 : len(quoted)-1])
		if len(name) >= len(key) && bytes.IndexByte(name, '\\') >= 0 {
			name = quoted.AppendUnquoted(make([]byte, 0, 64))
		}
		if bytes.Equal(name, key) {
			found = value
		}
	}
	return found
}

// Element returns an array's element; a negative index counts from the end.
func (t Text) Element(index int) Text {
	if t.Type() != Array {
		return nil
	}
	if index < 0 {
		index += t.Len()
	}
	for _, element := range t.Members() {
		if index--; index == -1 {
			return element
		}
	}
	return nil
}

// AppendUnquoted appends the characters of a string, or the text of anything else.
func (t Text) AppendUnquoted(dst []byte) []byte {
	if t = t.Trim(); t[0] != '"' {
		return append(dst, t...)
	}
	dst, _ = AppendUnescaped(dst, t[1:len(t)-1]) // CheckEscapes has passed
	return dst
}

// CheckEscapes refuses \u0000 and lone surrogates, which a json may hold until its strings are read.
func (t Text) CheckEscapes() error {
	if !bytes.Contains(t, []byte(`\u`)) {
		return nil
	}
	_, err := AppendUnescaped(make([]byte, 0, 512), t) // only its strings have backslashes
	return err
}

// AppendWithoutNulls appends the text with no white space and no null fields, and perhaps no null elements.
func (t Text) AppendWithoutNulls(dst []byte, inArrays bool) []byte {
	switch t = t.Trim(); t.Type() {
	case String:
		return AppendQuoted(dst, t.AppendUnquoted(make([]byte, 0, 64)))
	case Array, Object:
		dst = append(dst, t[0])
		first := len(dst)
		for key, value := range t.Members() {
			if value.Type() == Null && (key != nil || inArrays) {
				continue
			}
			if len(dst) > first {
				dst = append(dst, ',')
			}
			if key != nil {
				dst = append(key.AppendWithoutNulls(dst, inArrays), ':')
			}
			dst = value.AppendWithoutNulls(dst, inArrays)
		}
		return append(dst, t[len(t)-1])
	}
	return append(dst, t...)
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

func skipSpace(text []byte, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}
