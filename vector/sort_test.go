package vector_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// closeValues are ones that an abbreviation cannot tell apart, or might misplace.
var closeValues = map[vector.Kind][]string{
	vector.Int8:     {"-9223372036854775808", "-1", "0", "255", "256", "9223372036854775807"},
	vector.Float8:   {"NaN", "-Infinity", "-1.5", "-0", "0", "1e-300", "Infinity"},
	vector.Numeric:  {"-2.5", "10.0", "1.0", "1.00", "1.00000000000000000000001", "-1e400", "1e400", "2e400", "1e-400", "0", "NaN"},
	vector.Text:     {"abcdefgh", "abcdefg", "abcdefghi", "abcdefgha", "", "a", "b", "abcdefghijklmn", "abcdefghijklmno", strings.Repeat("x", 300) + "b", strings.Repeat("x", 300) + "a"},
	vector.Interval: {"1 day", "24 hours", "-1 month", "25 hours"},
}

func TestSortAgreesWithCompare(t *testing.T) {
	kinds := []vector.Kind{vector.Int8, vector.Float8, vector.Numeric, vector.Text, vector.Interval}
	for seed := range uint64(300) {
		random, b := rand.New(rand.NewPCG(seed, 0)), vector.NewBatch(kinds)
		b.Len = random.IntN(600)
		for _, column := range b.Columns {
			values, parse := closeValues[column.Kind], form.TextParser(column.Kind.Type(), datetime.UTC)
			values = values[:1+random.IntN(len(values)+3)%len(values)]
			for range b.Len {
				if i := random.IntN(len(values) + 1); i == len(values) {
					column.AppendNull()
				} else if word, err := parse(column, []byte(values[i])); err != nil {
					t.Fatal(err)
				} else {
					column.AppendWord(word)
				}
			}
		}
		var keys []vector.SortKey
		for _, column := range random.Perm(len(kinds))[:1+random.IntN(3)] {
			keys = append(keys, vector.SortKey{Column: column, Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0})
		}
		order, got, want := vector.NewOrder(keys, kinds), slices.Clone(vector.Identity(b.Len)), slices.Clone(vector.Identity(b.Len))
		order.Sort(b.Columns, got)
		slices.SortStableFunc(want, func(i, j int32) int { return order.Compare(b.Columns, int(i), b.Columns, int(j)) })
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: %d rows by %v are out of order", seed, b.Len, keys)
		}
	}
}
