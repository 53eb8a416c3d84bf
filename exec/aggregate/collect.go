package aggregate

import "github.com/streamsql/streamsql/vector"

// A bag is multisets, whatever their keys.
type bag interface {
	part
	Add(groups []int32, args []*vector.Vector, weights []int64)
	// list makes dst the group's distinct rows, in order, with their counts as weights.
	list(group int32, dst *vector.Batch)
}

func (m *multisets[K]) list(group int32, dst *vector.Batch) {
	dst.Reset()
	for k, count := range m.of[group].walk(false) {
		if count > 0 {
			m.codec.appendRow(dst.Columns, k)
			dst.Len, dst.Weights = dst.Len+1, append(dst.Weights, count)
		}
	}
}

// bagOf returns a bag for single values that are never NULL.
func bagOf(kind vector.Kind) bag {
	switch {
	case !kind.UsesData():
		return &multisets[int64]{codec: new(wordKeys)}
	case kind.OrderedByBytes():
		return &multisets[string]{codec: new(textKeys)}
	}
	return &multisets[string]{codec: new(rowKeys)}
}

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
		return &collector{&multisets[string]{codec: s.orderedKeys()}, vector.NewBatch(s.Args), finish(s)}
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
