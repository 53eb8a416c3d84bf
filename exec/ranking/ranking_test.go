package ranking

import (
	"fmt"
	"testing"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		name string
		args []vector.Kind
		want string
	}{
		{"rank", nil, "[] bigint"},
		{"rank", []vector.Kind{vector.Int4}, "42883"},
		{"ntile", []vector.Kind{vector.Unknown}, "[integer] integer"},
		{"ntile", []vector.Kind{vector.Int8}, "42883"},
		{"lag", nil, "42883"},
		{"lag", []vector.Kind{vector.Date}, "[date] date"},
		{"lag", []vector.Kind{vector.Unknown}, "42804"},
		{"lead", []vector.Kind{vector.Text, vector.Int2, vector.Text}, "[text integer text] text"},
		{"nth_value", []vector.Kind{vector.Text}, "42883"},
	} {
		params, result, err := Resolve(c.name, c.args)
		got := fmt.Sprintf("%v %v", params, result)
		if err != nil {
			got = sqlerr.From(err).Code
		}
		if got != c.want || !Exists(c.name) {
			t.Errorf("%s%v: got %s, want %s", c.name, c.args, got, c.want)
		}
	}
}
