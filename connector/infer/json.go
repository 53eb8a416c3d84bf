package infer

import (
	"bytes"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// AddJSON takes whole lines. It passes over those that are malformed, which the reading will report.
func (g *Guess) AddJSON(sample []byte) {
	for line := range bytes.Lines(sample) {
		object := jsonb.Text(line).Trim()
		if jsonb.Validate(object) != nil || object.Type() != jsonb.Object || object.CheckEscapes() != nil || form.CheckEncoding(line) != nil {
			continue
		}
		for key, value := range object.Members() {
			switch c := g.column(string(key.AppendUnquoted(nil))); value.Type() {
			case jsonb.Null:
			case jsonb.String:
				if text := value.AppendUnquoted(nil); !isSpecialFloat(text) {
					c.addText(text, false)
				}
			case jsonb.Object, jsonb.Array:
				c.given = vector.JSONB.Type()
			default:
				c.addText(value, true)
			}
		}
	}
}
