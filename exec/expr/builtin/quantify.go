package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// Quantify returns the function that tests a value against ANY, or ALL, of an array's elements.
func Quantify(test *kernel.Function, all bool) *kernel.Function {
	return &kernel.Function{Traits: kernel.SeesNulls | test.Traits&kernel.Safe, Kernel: kernel.Once(func(c *kernel.Call) kernel.Kernel {
		q := &quantifier{test: test, decisive: vector.BoolWord(!all)}
		q.call = kernel.Call{Zone: c.Zone, Type: c.Type, Args: []*vector.Vector{&q.value, &q.elements}, Constants: []*vector.Vector{nil, nil}}
		return kernel.Words(q.decide)
	})}
}

type quantifier struct {
	test     *kernel.Function
	decisive int64 // the outcome for one element that settles the result
	call     kernel.Call

	value, elements vector.Vector
	repeats         []int32
}

func (q *quantifier) decide(c *kernel.Call) (int64, error) {
	q.elements, q.repeats = c.Args[1].Elements(c.Row), q.repeats[:0]
	for range q.elements.Len() {
		q.repeats = append(q.repeats, int32(c.Row))
	}
	q.value.Gather(c.Args[0], q.repeats)
	if err := q.test.Run(&q.call, q.elements.Len()); err != nil {
		return 0, err
	}
	outcomes := &q.call.Out
	for i, outcome := range outcomes.Words {
		if outcome == q.decisive && !outcomes.IsNull(i) {
			return outcome, nil
		}
	}
	return unlessNull(c, q.decisive^1, !c.IsNull(1) && !outcomes.Nulls.Any()), nil
}
