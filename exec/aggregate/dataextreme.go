package aggregate

import (
	"bytes"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// dataExtreme is min or max of values that may need Data, and are never taken back. It exports its result.
type dataExtreme struct {
	perGroup[bestValue]
	view     vector.Vector // one group's word at a time, over the Data of all, so that the collector has no pointers to follow
	greatest bool
}

type bestValue struct {
	word int64
	size int32 // in Data
	seen bool
}

func (e *dataExtreme) stateKinds() []vector.Kind { return []vector.Kind{e.view.Kind} }

func (e *dataExtreme) show(best *bestValue) *vector.Vector {
	e.view.Words[0] = best.word
	return &e.view
}

func (e *dataExtreme) Add(groups []int32, args []*vector.Vector, weights []int64) {
	arg, compare := args[0], e.view.Kind.Comparer()
	for i, group := range groups {
		best := &e.of[group]
		if weightAt(weights, i) == 0 || arg.IsNull(i) || best.seen && !e.beats(arg, i, best, compare) {
			continue
		}
		size := dataSize(arg, i)
		if size > cap(e.view.Data)-len(e.view.Data) {
			e.makeRoom(size)
		}
		*best = bestValue{e.view.Store(arg, i), int32(size), true}
	}
}

func dataSize(v *vector.Vector, row int) int {
	if v.Kind == vector.Numeric {
		return len(v.Numeric(row).Text)
	}
	return len(v.Bytes(row))
}

// makeRoom leaves the beaten values behind. The room that it makes repays the pass over the groups.
func (e *dataExtreme) makeRoom(size int) {
	for _, best := range e.of {
		size += int(best.size)
	}
	kept := vector.Vector{Kind: e.view.Kind, Data: make([]byte, 0, size+size/2+4*len(e.of)+256)}
	for group := range e.of {
		if best := &e.of[group]; best.seen {
			best.word = kept.Store(e.show(best), 0)
		}
	}
	e.view.Data = kept.Data
}

func (e *dataExtreme) beats(arg *vector.Vector, row int, best *bestValue, compare vector.Comparer) bool {
	if arg.Kind == vector.Numeric {
		if order, ok := numeric.CompareWords(arg.Words[row], best.word); ok && (order != 0 || arg.Words[row] == best.word) {
			return e.wins(order)
		}
	}
	held := e.show(best)
	if arg.Kind.IsText() {
		return e.wins(bytes.Compare(arg.Bytes(row), held.Bytes(0)))
	}
	order := compare(arg, row, held, 0)
	if order == 0 { // twins go in the order of their rowKeys
		var a, b [32]byte
		order = bytes.Compare(appendValue(a[:0], arg, row), appendValue(b[:0], held, 0))
	}
	return e.wins(order)
}

func (e *dataExtreme) wins(order int) bool {
	return e.greatest && order > 0 || !e.greatest && order < 0
}

func (e *dataExtreme) Export(groups []int32, state []*vector.Vector) {
	state[0].Reset()
	for _, group := range groups {
		if best := &e.of[group]; best.seen {
			state[0].AppendRow(e.show(best), 0)
		} else {
			state[0].AppendNull()
		}
	}
}

func (e *dataExtreme) Combine(groups []int32, state []*vector.Vector) { e.Add(groups, state, nil) }

func (e *dataExtreme) Result(groups []int32, out *vector.Vector) error {
	e.Export(groups, []*vector.Vector{out})
	return nil
}
