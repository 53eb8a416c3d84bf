package aggregate

import "github.com/streamsql/streamsql/vector"

// A RowKeeper is the accumulator of the internal aggregate "rows", which SQL cannot name.
// It keeps each group's rows, which are never taken back. Its result is how many there are.
type RowKeeper interface {
	Accumulator
	// AppendRows appends a group's rows to dst, which has a vector for each argument.
	AppendRows(group int32, dst []*vector.Vector) (rows int)
}

var keepRows = Function{Name: "rows", Result: vector.Int8, takesNulls: true, build: func(Spec) accumulator {
	k := new(rowKeeper)
	k.parts = parts{&k.counts, &k.values}
	return k
}}

type rowKeeper struct {
	parts
	counts counter
	values buffers
}

func (k *rowKeeper) Add(groups []int32, args []*vector.Vector, weights []int64) {
	k.counts.Add(groups, nil, weights)
	for i, group := range groups {
		buffer := k.values.of[group]
		for range weightAt(weights, i) {
			for _, arg := range args {
				buffer = appendValue(buffer, arg, i)
			}
		}
		k.values.of[group] = buffer
	}
}

func (k *rowKeeper) Result(groups []int32, out *vector.Vector) error {
	return k.counts.Result(groups, out)
}

func (k *rowKeeper) AppendRows(group int32, dst []*vector.Vector) int {
	for r := reader(k.values.of[group]); len(r) > 0; {
		r.row(dst)
	}
	return int(k.counts.of[group])
}

// buffers holds bytes for each group, and combines them by appending.
type buffers struct{ perGroup[[]byte] }

func (*buffers) stateKinds() []vector.Kind { return oneEncoded }

func (b *buffers) Export(groups []int32, state []*vector.Vector) {
	exportBytes(groups, state[0], func(dst []byte, group int32) []byte { return append(dst, b.of[group]...) })
}

func (b *buffers) Combine(groups []int32, state []*vector.Vector) {
	for i, group := range groups {
		b.of[group] = append(b.of[group], state[0].Bytes(i)...)
	}
}
