package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

func defineJSONCheck(s *kernel.Set) {
	defineKeyword(s, IsJSON, "(text, text) bool", kernel.Safe, kernel.Once(func(c *kernel.Call) kernel.Kernel {
		parse, parsed, wanted := form.TextParser(vector.JSON.Type(), c.Zone), vector.New(vector.JSON), string(c.Constants[1].Bytes(0))
		return kernel.Bools(func(c *kernel.Call) bool {
			parsed.Reset()
			_, err := parse(parsed, c.Text(0))
			return err == nil && (wanted == "any" || wanted == jsonSort(jsonb.Text(c.Text(0)).Type()))
		})
	}))
}

func jsonSort(t jsonb.Type) string {
	switch t {
	case jsonb.Object:
		return "object"
	case jsonb.Array:
		return "array"
	}
	return "scalar"
}
