package aggregate

import (
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A row has its arguments in their text forms, in which a semicolon stands for a comma.
type row struct {
	group  int32
	args   []string
	weight int64
}

func (s Spec) given() []vector.Kind { return slices.Concat(s.Args, s.OrderKinds) }

func add(t testing.TB, acc Accumulator, kinds []vector.Kind, rows []row) {
	t.Helper()
	batch, weighted := vector.NewBatch(kinds), false
	var groups []int32
	for _, r := range rows {
		groups, batch.Weights = append(groups, r.group), append(batch.Weights, r.weight)
		weighted = weighted || r.weight != 1
		for i, column := range batch.Columns {
			appendText(t, column, r.args[i])
		}
	}
	if !weighted {
		batch.Weights = nil
	}
	acc.Add(groups, batch.Columns, batch.Weights)
	scribble(batch.Columns)
}

func appendText(t testing.TB, v *vector.Vector, text string) {
	t.Helper()
	if text == "null" {
		v.AppendNull()
		return
	}
	word, err := form.TextParser(v.Kind.Type(), datetime.UTC)(v, []byte(strings.ReplaceAll(text, ";", ",")))
	if err != nil {
		t.Fatal(err)
	}
	v.AppendWord(word)
}

// scribble spoils lent vectors, so that an accumulator which keeps them fails.
func scribble(vectors []*vector.Vector) {
	for _, v := range vectors {
		clear(v.Words)
		clear(v.Data)
	}
}

// move exports and clears the groups of one accumulator, and combines them into another, or the same.
func move(spec Spec, from, to Accumulator, groups []int32) {
	state := vector.NewBatch(spec.StateKinds()).Columns
	from.Export(groups, state)
	from.Clear(groups)
	to.Combine(groups, state)
	scribble(state)
}

// result is a group's value as text, or its SQLSTATE.
func result(spec Spec, acc Accumulator, group int32) string {
	out := vector.New(spec.ResultKind())
	if err := acc.Result([]int32{group}, out); err != nil {
		return sqlerr.From(err).Code
	}
	return form.Format(out, 0, datetime.UTC)
}

// compute aggregates rows of group 0 in one step.
func compute(t testing.TB, spec Spec, rows []row) string {
	t.Helper()
	acc := spec.New()
	acc.Resize(1)
	add(t, acc, spec.given(), rows)
	return result(spec, acc, 0)
}

func sortedLines(b *vector.Batch) []string {
	lines := make([]string, b.Len)
	for i := range lines {
		for _, column := range b.Columns {
			lines[i] += form.Format(column, i, datetime.UTC) + "|"
		}
	}
	slices.Sort(lines)
	return lines
}
