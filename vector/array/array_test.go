package array_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/form"
)

// Each kind's values, in classes of equal ones, in PostgreSQL's order.
var ascending = map[vector.Kind][][]string{
	vector.Int8:    {{"-9223372036854775808"}, {"0"}, {"9223372036854775807"}},
	vector.Float8:  {{"-1"}, {"0", "-0"}, {"NaN"}},
	vector.Numeric: {{"0"}, {"1", "1.0", "1.00000000000000000000"}, {"1e40"}},
	vector.Text:    {{""}, {"a"}, {"a "}},
	vector.Char:    {{"", " "}, {"a", "a  "}, {"a\t"}},
	vector.JSONB:   {{"null"}, {"1", "1.0"}, {"{}"}},
}

// elementPool returns the values and then a NULL, and the class of each.
func elementPool(t *testing.T, kind vector.Kind) (pool *vector.Vector, classes []int) {
	pool = vector.New(kind)
	for class, texts := range ascending[kind] {
		for _, text := range texts {
			word, err := form.TextParser(kind.Type(), nil)(pool, []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			pool.AppendWord(word)
			classes = append(classes, class)
		}
	}
	pool.AppendNull()
	return pool, append(classes, len(ascending[kind]))
}

func TestArraysFollowTheirElements(t *testing.T) {
	for kind := range ascending {
		r, arrays := rand.New(rand.NewPCG(1, uint64(kind))), vector.New(kind.Array())
		pool, classes := elementPool(t, kind)
		var picks [][]int32
		for range 200 {
			picked := make([]int32, []int{0, 1, 2, 2, 3, 70}[r.IntN(6)])
			for i := range picked {
				picked[i] = r.Int32N(int32(pool.Len()))
			}
			word, _ := array.Store(arrays, pool, picked)
			arrays.AppendWord(word)
			picks = append(picks, picked)
		}
		order := func(i, j int32) int {
			return slices.CompareFunc(picks[i], picks[j], func(x, y int32) int { return cmp.Compare(classes[x], classes[y]) })
		}
		columns, rows := []*vector.Vector{arrays}, slices.Clone(vector.Identity(len(picks)))
		vector.NewOrder([]vector.SortKey{{}}, []vector.Kind{arrays.Kind}).Sort(columns, rows)
		if !slices.IsSortedFunc(rows, order) {
			t.Errorf("%s: not sorted", arrays.Kind)
		}
		hashes := vector.Hash(columns, len(picks), nil)
		for i := range picks {
			checkElements(t, arrays, i, pool, picks[i])
			for j := range picks {
				equal := order(int32(i), int32(j)) == 0
				if vector.Equal(arrays, i, arrays, j) != equal || equal && hashes[i] != hashes[j] {
					t.Fatalf("%s and %s: equality or hash is wrong", form.Format(arrays, i, nil), form.Format(arrays, j, nil))
				}
			}
		}
		if kind == vector.Int8 && testing.AllocsPerRun(5, func() { vector.Compare(arrays, 1, arrays, 2) }) > 0 {
			t.Error("comparing arrays allocates")
		}
	}
}

// checkElements also packs them again, from another layout, which must give the same bytes.
func checkElements(t *testing.T, arrays *vector.Vector, row int, pool *vector.Vector, picked []int32) {
	elements := vector.New(pool.Kind)
	array.AppendElements(elements, arrays, row)
	all := vector.Identity(elements.Len())
	identical := func(i, j int32) bool { return vector.Identical(elements, int(i), pool, int(j)) }
	if !slices.EqualFunc(all, picked, identical) || !slices.Equal(array.Append(nil, elements, all), arrays.Bytes(row)) {
		t.Fatalf("%s does not hold rows %v", form.Format(arrays, row, nil), picked)
	}
}
