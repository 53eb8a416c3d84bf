package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

// collidingKeys returns pairs of numbers of which each three in a row have one hash.
func collidingKeys(t *testing.T, n int) (a, b []int64) {
	first, second := vector.New(vector.Int8), vector.New(vector.Int8)
	for i := range n {
		first.AppendWord(int64(i))
	}
	for i, hash := range vector.Hash([]*vector.Vector{first}, n, nil) {
		second.AppendWord(int64(hash ^ uint64(i/3)))
	}
	if hashes := vector.Hash([]*vector.Vector{first, second}, n, nil); hashes[0] != hashes[2] {
		t.Fatal("the keys do not collide")
	}
	return first.Words, second.Words
}

// A key's latest save may be in any level, beside those of other keys with its hash, and its row may not be filed yet.
func TestEachKeyOfALargeViewKeepsItsOwnSum(t *testing.T) {
	t.Parallel()
	const keys, rounds = 9000, 8
	r := newRigWithin(t, 2, tightBudget)
	r.run(`CREATE STREAM s (a bigint, b bigint, n int);
		CREATE MATERIALIZED VIEW v AS SELECT a, b, sum(n) AS n, max(repeat('x', 200) || a) AS note FROM s GROUP BY a, b`)
	a, b := collidingKeys(t, keys)
	sums := make([]int, keys)
	for round := range rounds {
		var rows []string
		for _, k := range r.rand.Perm(keys)[:keys/(1+round)] {
			sums[k] += 1 + round
			rows = append(rows, fmt.Sprintf("(%d, %d, %d)", a[k], b[k], 1+round))
		}
		if r.run("INSERT INTO s VALUES " + strings.Join(rows, ",")); round%2 == 1 {
			r.restart()
		}
		for range 20 {
			k := r.rand.IntN(keys)
			got := r.run(fmt.Sprintf("SELECT n, ltrim(note, 'x') FROM v WHERE a = %d AND b = %d", a[k], b[k]))
			if want := []string{fmt.Sprint(sums[k], a[k])}; !slices.Equal(got, want) {
				t.Fatalf("in round %d, key %d has %q, not %q", round, k, got, want)
			}
		}
	}
	var want []string
	for k, sum := range sums {
		want = append(want, fmt.Sprint(a[k], sum))
	}
	if slices.Sort(want); !slices.Equal(r.run("SELECT a, n FROM v"), want) {
		t.Error("some sums are wrong")
	}
}
