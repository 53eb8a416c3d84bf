package aggregate

import "github.com/streamsql/streamsql/vector"

func newFirst(s Spec) accumulator { return newEnd(s, false) }
func newLast(s Spec) accumulator  { return newEnd(s, true) }

func newEnd(s Spec, last bool) accumulator {
	if s.Retractable {
		return &retractableExtreme[string]{multisets[string]{codec: s.orderedKeys()}, last}
	}
	return &end{codec: s.orderedKeys(), last: last}
}

// end is first or last over rows that are never taken back. It keeps that row's key, which is never empty.
type end struct {
	buffers
	codec *rowKeys
	last  bool
}

func (e *end) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for i, k := range e.codec.keys(args, len(groups)) {
		if weightAt(weights, i) != 0 {
			e.offer(groups[i], k)
		}
	}
}

func (e *end) Combine(groups []int32, state []*vector.Vector) {
	for i, group := range groups {
		if k := state[0].Bytes(i); len(k) > 0 {
			e.offer(group, borrowString(k))
		}
	}
}

func (e *end) offer(group int32, k string) {
	if held := e.of[group]; len(held) == 0 || (k > borrowString(held)) == e.last {
		e.of[group] = append(held[:0], k...)
	}
}

func (e *end) Result(groups []int32, out *vector.Vector) error {
	out.Reset()
	row := []*vector.Vector{out}
	for _, group := range groups {
		if k := e.of[group]; len(k) > 0 {
			e.codec.appendRow(row, borrowString(k))
		} else {
			out.AppendNull()
		}
	}
	return nil
}
