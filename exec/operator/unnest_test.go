package operator

import (
	"slices"
	"testing"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// unnested keeps what an Unnest added to each row, and the row's weight.
type unnested []string

func (u *unnested) Emit(b *vector.Batch) error {
	for row := range b.Len {
		line := map[int64]string{1: "+", -1: "-"}[b.Weight(row)]
		for _, column := range b.Columns[2:] {
			line += " " + form.Format(column, row, nil)
		}
		*u = append(*u, line)
	}
	return nil
}

func TestUnnestPadsTheShorterArray(t *testing.T) {
	b := vector.NewBatch([]vector.Kind{vector.Int4.Array(), vector.Text.Array()})
	for _, row := range [][]string{{"{1,NULL,3}", "{a}"}, {"{}", "{}"}, {"{}", "{b}"}} {
		for i, column := range b.Columns {
			word, err := form.TextParser(column.Kind.Type(), nil)(column, []byte(row[i]))
			if err != nil {
				t.Fatal(err)
			}
			column.AppendWord(word)
		}
	}
	b.Len, b.Weights = 3, []int64{1, 1, -1}
	b.Columns[0].SetNull(2)
	var got unnested
	err := newUnnest(&plan.Unnest{Arrays: []int{0, 1}, Ordinality: true}, b.Kinds()).Push(0, b, &got)
	if want := (unnested{"+ 1 a 1", "+ null null 2", "+ 3 null 3", "- null b 1"}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
