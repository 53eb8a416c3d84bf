package builtin

import (
	"math/rand/v2"
	"time"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func defineRandom(s *kernel.Set) {
	s.Define("random() float8", "A random number, at least 0 and below 1.", kernel.Volatile|kernel.Safe,
		kernel.Floats(func(*kernel.Call) (float64, error) { return rand.Float64(), nil }))
	s.DefineFor(integers[1:], "random(T, T) T", "A random integer between two bounds, both included.", kernel.Volatile, kernel.Words(randomBetween))
	s.Define("random_normal(float8?, float8?) float8", "A normally distributed number with a mean (0) and a standard deviation (1).",
		kernel.Volatile|kernel.Safe, kernel.Floats(randomNormal))
	s.Define("array_shuffle(anyarray) anyarray", "The elements in random order.", kernel.Volatile, pickElements(sampleElements))
	s.Define("array_sample(anyarray, int4) anyarray", "So many of the elements, picked at random.", kernel.Volatile, pickElements(sampleElements))
	s.Define("clock_timestamp() timestamptz", "The time at which the row is computed.", kernel.Volatile|kernel.Safe,
		kernel.Words(func(*kernel.Call) (int64, error) { return datetime.FromTime(time.Now()), nil }))
}

func randomBetween(c *kernel.Call) (int64, error) {
	low, high := c.Int(0), c.Int(1)
	if low > high {
		return 0, errParameter("lower bound must be less than or equal to upper bound")
	}
	if count := uint64(high-low) + 1; count != 0 {
		return low + int64(rand.Uint64N(count)), nil
	}
	return int64(rand.Uint64()), nil
}

func sampleElements(_ *vector.Vector, places []int32, c *kernel.Call) ([]int32, error) {
	n := int(c.IntOr(1, int64(len(places))))
	if n < 0 || n > len(places) {
		return nil, errParameter("sample size must be between 0 and %d", len(places))
	}
	rand.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	return places[:n], nil
}

func randomNormal(c *kernel.Call) (float64, error) {
	mean, deviation := toFloat(c.IntOr(0, 0)), toFloat(c.IntOr(1, floatWord(1)))
	return mean + deviation*rand.NormFloat64(), nil
}
