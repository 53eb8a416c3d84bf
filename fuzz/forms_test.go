package fuzz

import (
	"bytes"
	"slices"
	"testing"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

var kinds = slices.Collect(vector.AllKinds())

var values = []string{
	"1", "-1.5e3", "2024-02-29 12:00:01.5+02", "1 year 2 days 03:04:05", "P1Y2DT3H", `{"a": [1.0, null, "\u00e9"]}`, `\x00ff`,
	"a0eebc999c0b4ef8bb6d6bb9bd380a11", "10.0.0.0/8", "::1", `{1,NULL,"2"}`, "a=r/b",
}

func parsed(k vector.Kind, parse form.Parser, input []byte) (*vector.Vector, error) {
	v := vector.New(k)
	word, err := parse(v, input)
	v.AppendWord(word)
	return v, err
}

// FuzzForms checks that a value which is accepted in one form is written in both, and reads back from them.
func FuzzForms(f *testing.F) {
	for i, k := range kinds {
		for _, value := range values {
			if v, err := parsed(k, form.TextParser(k.Type(), datetime.UTC), []byte(value)); err == nil {
				f.Add(uint8(i), false, []byte(value))
				f.Add(uint8(i), true, form.BinaryFormatter(k)(nil, v, 0))
			}
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, binary bool, input []byte) {
		k := kinds[int(kind)%len(kinds)]
		parsers := map[bool]form.Parser{false: form.TextParser(k.Type(), datetime.UTC), true: form.BinaryParser(k.Type())}
		v, err := parsed(k, parsers[binary], input)
		if notInternal(t, err); err != nil {
			return
		}
		for binary, format := range map[bool]form.Formatter{false: form.TextFormatter(k, datetime.UTC), true: form.BinaryFormatter(k)} {
			written := format(nil, v, 0)
			again, err := parsed(k, parsers[binary], written)
			if err != nil {
				t.Fatalf("%s: %q does not read back: %v", k, written, err)
			}
			if rewritten := format(nil, again, 0); binary && !bytes.Equal(written, rewritten) {
				t.Fatalf("%s: %q reads back as %q", k, written, rewritten)
			}
		}
	})
}
