package keytable_test

import (
	"math/rand/v2"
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
