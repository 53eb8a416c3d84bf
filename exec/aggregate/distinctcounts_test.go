package aggregate

import (
	"slices"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

// The first pass has only new values, so later ones go unchecked.
func TestRepeatsAfterManyNewValuesCountOnce(t *testing.T) {
	const batches = 20
	spec := DistinctCounts(vector.Int8, 1)
	added, combined := spec.New(), spec.New()
	added.Resize(2)
	combined.Resize(2)
	passed := &vector.Vector{Kind: vector.Bool, Words: slices.Repeat([]int64{1}, vector.BatchRows)}
	for i := range 2 * batches {
		values := vector.New(vector.Int8)
		for row := range vector.BatchRows {
			values.AppendWord(int64(i%batches*vector.BatchRows + row))
		}
		added.Add(slices.Repeat([]int32{0, 1}, vector.BatchRows/2), []*vector.Vector{values, passed}, nil)
	}
	groups, state := []int32{0, 1}, vector.NewBatch(spec.StateKinds()).Columns
	added.Export(groups, state)
	combined.Combine(groups, state)
	for _, a := range []Accumulator{added, combined} {
		out := vector.New(spec.ResultKind())
		if err := a.Result(groups, out); err != nil {
			t.Fatal(err)
		}
		if got := append(out.Elements(0).Words[:1:1], out.Elements(1).Words...); got[0] != batches*vector.BatchRows/2 || got[1] != got[0] {
			t.Errorf("got %v", got)
		}
	}
}
