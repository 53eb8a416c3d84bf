package aggregate

import (
	"slices"

	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/vector"
)

// goFunction presents a Go program's aggregate as one of ours.
func goFunction(f *udf.Function) *Function {
	if f.State == nil {
		return &Function{Args: f.Params, Result: f.Result, build: newGoCollector, takesNulls: true}
	}
	return &Function{Args: f.Params, Result: f.Result, build: newGoReducer}
}

// A goCollector keeps its rows, so the program need not know how to retract or save any.
type goCollector struct {
	bag
	rows   *vector.Batch
	finish func(out *vector.Vector, rows *vector.Batch) error
}

func newGoCollector(s Spec) accumulator {
	return &goCollector{&piles[string]{codec: s.orderedKeys()}, vector.NewBatch(s.Args), s.Go.Finish}
}

func (c *goCollector) Result(groups []int32, out *vector.Vector) error {
	out.Reset()
	for _, group := range groups {
		c.list(group, c.rows)
		for _, column := range c.rows.Columns {
			for row := range column.Nulls.All() {
				c.rows.Weights[row] = 0
			}
		}
		if rows := c.rows.Flattened(); rows.Len == 0 {
			out.AppendNull()
		} else if err := c.finish(out, rows); err != nil {
			return err
		}
	}
	return nil
}

// A goReducer counts rows beside the program's states, to know when a group has none.
type goReducer struct {
	parts
	rows   counter
	states goStates
}

type goStates struct {
	udf.States
	kinds []vector.Kind
}

func (s goStates) stateKinds() []vector.Kind { return slices.Clip(s.kinds) }

func newGoReducer(s Spec) accumulator {
	r := &goReducer{states: goStates{s.Go.NewStates(), s.Go.State}}
	r.parts = parts{&r.rows, r.states}
	return r
}

func (r *goReducer) Add(groups []int32, args []*vector.Vector, weights []int64) {
	r.rows.Add(groups, nil, weights)
	r.states.Add(groups, args, weights)
}

func (r *goReducer) Result(groups []int32, out *vector.Vector) error {
	out.Reset()
	for _, group := range groups {
		if r.rows.of[group] == 0 {
			out.AppendNull()
		} else if err := r.states.Result(group, out); err != nil {
			return err
		}
	}
	return nil
}
