package aggregate

import "github.com/streamsql/streamsql/vector"

// A finisher makes an aggregate's value from a bag's list, which is not empty. It returns the word for it in out.
type finisher func(out *vector.Vector, rows *vector.Batch) (word int64, ok bool, err error)

// A collector is an aggregate that keeps all its rows, and goes through them whenever its result is read.
type collector struct {
	bag
	rows   *vector.Batch
	finish finisher
}

// collect returns an aggregate that is finished from its arguments, in the Spec's order.
func collect(finish func(Spec) finisher) builder {
	return func(s Spec) accumulator {
		return &collector{&piles[string]{codec: s.orderedKeys()}, vector.NewBatch(s.Args), finish(s)}
	}
}

func (s Spec) orderedKeys() *rowKeys { return &rowKeys{order: s.Order, extras: len(s.OrderKinds)} }

func (c *collector) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (int64, bool, error) {
		if c.list(group, c.rows); c.rows.Len == 0 {
			return 0, false, nil
		}
		return c.finish(out, c.rows)
	})
}
