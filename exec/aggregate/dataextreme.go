package aggregate

import (
	"bytes"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// dataExtreme is min or max of values that may need Data, and are never taken back. It exports its result.
type dataExtreme struct {
	perGroup[bestValue]
	view     vector.Vector // one group's value at a time
	greatest bool

	chunks         [][]byte // the Data of all, so that the collector has few pointers to follow and growing copies nothing
	stored, tidyAt int      // bytes of them
}

type bestValue struct {
	word  int64
	chunk int32
	seen  bool
}

func (e *dataExtreme) stateKinds() []vector.Kind { return []vector.Kind{e.view.Kind} }

func (e *dataExtreme) show(best *bestValue) *vector.Vector {
	e.view.Words[0], e.view.Data = best.word, e.chunks[best.chunk]
	return &e.view
}

func (e *dataExtreme) Add(groups []int32, args []*vector.Vector, weights []int64) {
	if e.stored > e.tidyAt {
		e.tidy()
	}
	arg, compare := args[0], e.view.Kind.Comparer()
	for i, group := range groups {
		best := &e.of[group]
		if weightAt(weights, i) == 0 || arg.IsNull(i) || best.seen && !e.beats(arg, i, best, compare) {
			continue
		}
		*best = e.keep(arg, i)
	}
}

func (e *dataExtreme) keep(arg *vector.Vector, row int) bestValue {
	const mostChunk = 256 << 10
	last := len(e.chunks) - 1
	if size := dataSize(arg, row); last < 0 || size > cap(e.chunks[last])-len(e.chunks[last]) {
		size = max(size, min(256+e.stored/4, mostChunk))
		e.chunks, e.stored, last = append(e.chunks, make([]byte, 0, size)), e.stored+size, last+1
	}
	into := vector.Vector{Kind: arg.Kind, Data: e.chunks[last]}
	word := into.Store(arg, row)
	e.chunks[last] = into.Data
	return bestValue{word, int32(last), true}
}

func dataSize(v *vector.Vector, row int) int {
	if v.Kind == vector.Numeric {
		return len(v.Numeric(row).Text)
	}
	return len(v.Bytes(row))
}

// tidy leaves the beaten values behind, if they are over a third. What is stored before the next call repays the pass over the groups.
func (e *dataExtreme) tidy() {
	live := 0
	for group := range e.of {
		if best := &e.of[group]; best.seen {
			live += dataSize(e.show(best), 0)
		}
	}
	if e.stored > live+live/2 {
		old := *e
		e.chunks, e.stored = nil, 0
		for group := range e.of {
			if best := &e.of[group]; best.seen {
				*best = e.keep(old.show(best), 0)
			}
		}
	}
	e.tidyAt = e.stored + live/2 + 4*len(e.of) + 256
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
