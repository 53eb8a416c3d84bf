package aggregate

import "github.com/streamsql/streamsql/vector"

// counter sums the weights of each group's rows.
type counter struct{ perGroup[int64] }

func newCount(Spec) accumulator { return new(counter) }

func (*counter) stateKinds() []vector.Kind { return wordKinds[:1:1] }

func (c *counter) Add(groups []int32, _ []*vector.Vector, weights []int64) {
	counts := c.of
	if len(weights) == 0 {
		for _, group := range groups {
			counts[group]++
		}
		return
	}
	for i, weight := range weights[:len(groups)] {
		counts[groups[i]] += weight
	}
}

func (c *counter) Export(groups []int32, state []*vector.Vector) {
	counts, words := c.of, state[0].Resize(len(groups))
	for i, group := range groups {
		words[i] = counts[group]
	}
}

func (c *counter) Combine(groups []int32, state []*vector.Vector) { c.Add(groups, nil, state[0].Words) }

func (c *counter) Result(groups []int32, out *vector.Vector) error {
	c.Export(groups, []*vector.Vector{out})
	return nil
}
