package keytable

import (
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

func TestEveryOtherTextIsSuspected(t *testing.T) {
	texts := vector.New(vector.Text)
	texts.AppendNull()
	for length := range 40 {
		texts.AppendString(strings.Repeat("a", length))
		for at := range length {
			texts.AppendString(strings.Repeat("a", at) + "b" + strings.Repeat("a", length-at-1))
		}
	}
	rows := vector.Identity(texts.Len())
	for _, id := range rows {
		got := new(Table).appendOtherBytes(nil, texts, slices.Repeat([]int32{id}, len(rows)), texts)
		if want := slices.Concat(rows[:id], rows[id+1:]); !slices.Equal(got, want) {
			t.Fatalf("beside %q: got %v", texts.Bytes(int(id)), got)
		}
	}
}
