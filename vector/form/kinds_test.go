package form_test

import (
	"slices"
	"testing"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

func TestEveryKindReadsWhatItWrites(t *testing.T) {
	samples := []string{"1", "2024-02-29 12:00", "a0eebc999c0b4ef8bb6d6bb9bd380a11", "10.0.0.0/8"}
	writeOnly := []vector.Kind{vector.NodeTree, vector.OpaqueArray, vector.Record}
	for k := range vector.AllKinds() {
		if slices.Contains(writeOnly, k.Element()) {
			continue
		}
		v, parse := vector.New(k), form.TextParser(k.Type(), datetime.UTC)
		for _, text := range samples {
			if k.IsArray() {
				text = `{"` + text + `",NULL}`
			}
			if word, err := parse(v, []byte(text)); err == nil {
				v.AppendWord(word)
			}
		}
		if v.Len() == 0 {
			t.Fatalf("no sample is a %s", k)
		}
		for _, forms := range []struct {
			format form.Formatter
			parse  form.Parser
		}{{form.TextFormatter(k, datetime.UTC), parse}, {form.BinaryFormatter(k), form.BinaryParser(k.Type())}} {
			written := forms.format(nil, v, 0)
			word, err := forms.parse(v, written)
			if v.AppendWord(word); err != nil || !vector.Identical(v, 0, v, v.Len()-1) {
				t.Errorf("%s: %q does not read back: %v", k, written, err)
			}
		}
	}
}
