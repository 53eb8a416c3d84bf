package grouped

import (
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

// A finisher computes the results of groups, leaving out those for which one fails, as an overflowing sum does.
type finisher struct {
	env *kit.Env
	// first is the first aggregate whose result is wanted.
	first int
	// columns has the results of the last call.
	columns []*vector.Vector
	// kept has the places, among the groups of the last call, of those that did not fail.
	kept []int32
}

// finish returns the groups that did not fail. A failure is recorded with the given weight.
func (f *finisher) finish(g *groups, ids []int32, weight int64) ([]int32, error) {
	f.kept = vector.Identity(len(ids))
	err := f.compute(g, ids)
	if err == nil || f.env.Failures == nil {
		return ids, err
	}
	var survivors []int32
	var key vector.Batch
	f.kept = nil
	for i := range ids {
		if err := f.compute(g, ids[i:i+1]); err != nil {
			key.Gather(g.table.Keys, ids[i:i+1])
			key.Weights = append(key.Weights, weight)
			if err := f.env.Fail(err, &key, 0); err != nil {
				return nil, err
			}
			continue
		}
		survivors, f.kept = append(survivors, ids[i]), append(f.kept, int32(i))
	}
	return survivors, f.compute(g, survivors)
}

func (f *finisher) compute(g *groups, ids []int32) error {
	for len(f.columns) < len(g.specs)-f.first {
		f.columns = append(f.columns, new(vector.Vector))
	}
	for i, column := range f.columns {
		if err := g.result(f.first+i, ids, column); err != nil {
			return err
		}
	}
	return nil
}
