package keytable_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/vector"
)

// With half a million keys, dozens of pairs share the 32 bits of hash that a slot keeps.
func TestKeysKeepTheirNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	table, numbers := keytable.New([]vector.Kind{vector.Int8}), map[int64]int32{}
	var drawn []int64
	for range 300 {
		keys := vector.New(vector.Int8)
		for range vector.BatchRows {
			if drawn = append(drawn, random.Int64()); random.IntN(8) == 0 {
				drawn[len(drawn)-1] = drawn[random.IntN(len(drawn))]
			}
			keys.AppendWord(drawn[len(drawn)-1])
		}
		for row, id := range table.Find([]*vector.Vector{keys}, keys.Len(), nil) {
			if want, known := numbers[keys.Words[row]]; known != (id != keytable.Absent) || known && id != want {
				t.Fatalf("found %d as %d", keys.Words[row], id)
			}
		}
		for row, id := range table.Insert([]*vector.Vector{keys}, keys.Len(), nil) {
			key := keys.Words[row]
			if want, known := numbers[key]; known && id != want || table.Keys.Columns[0].Words[id] != key {
				t.Fatalf("inserted %d as %d", key, id)
			}
			numbers[key] = id
		}
	}
	if table.Len() != len(numbers) {
		t.Errorf("the table has %d keys, of %d", table.Len(), len(numbers))
	}
}

// A NULL has the hash of a zero, so these keys often share theirs.
func TestNewKeysAreNumberedAsTheyCome(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	table, numbers := keytable.New([]vector.Kind{vector.Int8, vector.Text}), map[[2]int]int32{}
	for range 50 {
		keys := vector.NewBatch(table.Keys.Kinds())
		var want []int32
		for keys.Len = 0; keys.Len < 40; keys.Len++ {
			key := [2]int{random.IntN(3) - 1, random.IntN(300)}
			if keys.Columns[0].AppendWord(int64(key[0])); key[0] < 0 {
				keys.Columns[0].SetNull(keys.Len)
			}
			keys.Columns[1].AppendString(strings.Repeat("k", key[1]))
			if _, known := numbers[key]; !known {
				numbers[key] = int32(len(numbers))
			}
			want = append(want, numbers[key])
		}
		if got := table.Insert(keys.Columns, keys.Len, nil); !slices.Equal(got, want) {
			t.Fatalf("inserted as %v, not %v", got, want)
		}
		if got := table.Find(keys.Columns, keys.Len, nil); !slices.Equal(got, want) {
			t.Fatalf("found as %v, not %v", got, want)
		}
	}
}
