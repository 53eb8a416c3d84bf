package expr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// TestJSONRows runs each set function over a batch of the document, a NULL and the document again.
func TestJSONRows(t *testing.T) {
	const elements, fields = `[1e1, "a\tb", null, {"c":2}]`, `{"b":1, "a":null, "b":"x"}`
	for _, test := range []struct{ name, document, want string }{
		{"json_array_elements", elements, `value: 1e1|"a\tb"|null|{"c":2}`},
		{"jsonb_array_elements", elements, `value: 10|"a\tb"|null|{"c": 2}`},
		{"jsonb_array_elements_text", elements, "value: 10|a\tb|NULL|{\"c\": 2}"},
		{"json_array_elements_text", `[]`, "value: "},
		{"json_each_text", fields, "key: b|a|b; value: 1|NULL|x"},
		{"jsonb_each", fields, `key: a|b; value: null|"x"`},
		{"jsonb_object_keys", fields, ": a|b"},
		{"jsonb_array_elements", fields, "cannot extract elements from an object"},
		{"json_each", "1", "cannot deconstruct a scalar"},
		{"json_object_keys", elements, "cannot call json_object_keys on an array"},
	} {
		got, err := jsonRows(test.name, test.document)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s(%s) = %s, want %s", test.name, test.document, got, test.want)
		}
	}
}

// jsonRows returns the names of the columns, and what the last row of the batch gives in each.
func jsonRows(name, document string) (string, error) {
	kindName, _, _ := strings.Cut(name, "_")
	kind, _ := vector.KindNamed(kindName)
	b, documents := expr.Builder{Zone: datetime.UTC}, vector.New(vector.Text)
	documents.AppendString(document)
	documents.AppendNull()
	documents.AppendString(document)

	arg, err := b.Cast(expr.Column(0, vector.Text.Type()), kind.Type(), expr.Explicit, 0)
	if err != nil {
		return "", err
	}
	arrays, names, err := b.SetFunction(name, []*expr.Expr{arg}, 0)
	if err != nil {
		return "", err
	}
	program, err := expr.Compile(arrays, b.Zone)
	if err != nil {
		return "", err
	}
	results, err := program.Run(&vector.Batch{Len: documents.Len(), Columns: []*vector.Vector{documents}})
	for i, result := range results {
		values := result.Elements(documents.Len() - 1)
		texts := make([]string, values.Len())
		for row := range texts {
			if texts[row] = "NULL"; !values.IsNull(row) {
				texts[row] = form.Format(&values, row, b.Zone)
			}
		}
		names[i] = fmt.Sprintf("%s: %s", names[i], strings.Join(texts, "|"))
	}
	return strings.Join(names, "; "), err
}
