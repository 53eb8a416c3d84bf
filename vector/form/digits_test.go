package form

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestIntegersAreSpelledAsStrconvDoes(t *testing.T) {
	random, numbers := rand.New(rand.NewPCG(1, 1)), []int64{math.MinInt64, math.MaxInt64}
	for n := range int64(10_000) {
		numbers = append(numbers, n, n*10_001, int64(random.Uint64())>>(n%64))
	}
	for power := int64(1); power <= 1e18 && power > 0; power *= 10 {
		numbers = append(numbers, power-1, power, -power)
	}
	for _, n := range numbers {
		if got := string(appendInteger([]byte("x"), n)); got != "x"+strconv.FormatInt(n, 10) {
			t.Fatalf("got %s for %d", got, n)
		}
	}
}
