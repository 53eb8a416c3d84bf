package aggregate

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A part is some of an aggregate's state. Its methods are those of an Accumulator.
type part interface {
	Resize(groups int)
	Export(groups []int32, state []*vector.Vector)
	Combine(groups []int32, state []*vector.Vector)
	Clear(groups []int32)
	stateKinds() []vector.Kind
}

// An accumulator may take it that rows with a NULL have no weight, unless its Function takesNulls.
type accumulator interface {
	Accumulator
	part
}

// parts is state made of several parts, whose exported columns stand side by side.
type parts []part

func (ps parts) Resize(groups int) {
	for _, p := range ps {
		p.Resize(groups)
	}
}

func (ps parts) Export(groups []int32, state []*vector.Vector) {
	for _, p := range ps {
		p.Export(groups, state)
		state = state[len(p.stateKinds()):]
	}
}

func (ps parts) Combine(groups []int32, state []*vector.Vector) {
	for _, p := range ps {
		p.Combine(groups, state)
		state = state[len(p.stateKinds()):]
	}
}

func (ps parts) Clear(groups []int32) {
	for _, p := range ps {
		p.Clear(groups)
	}
}

func (ps parts) stateKinds() (kinds []vector.Kind) {
	for _, p := range ps {
		kinds = append(kinds, p.stateKinds()...)
	}
	return kinds
}

// perGroup holds a T for each group. The zero T is an empty group.
type perGroup[T any] struct{ of []T }

func (p *perGroup[T]) Resize(groups int) {
	if groups <= len(p.of) {
		clear(p.of[groups:]) // so that all spare capacity is zero
	} else if groups > cap(p.of) {
		p.of = slices.Grow(p.of, max(groups-len(p.of), len(p.of)))
	}
	p.of = p.of[:groups]
}

func (p *perGroup[T]) Clear(groups []int32) {
	var empty T
	for _, group := range groups {
		p.of[group] = empty
	}
}

// spills holds the state that few groups need. It takes no memory until one does.
type spills[T any] struct{ all perGroup[*T] }

func (s *spills[T]) resize(groups int) { s.all.Resize(min(groups, len(s.all.of))) }

func (s *spills[T]) clear(groups []int32) {
	for _, group := range groups {
		if int(group) < len(s.all.of) {
			s.all.of[group] = nil
		}
	}
}

// find returns nil if the group has not spilled.
func (s *spills[T]) find(group int32) *T {
	if int(group) < len(s.all.of) {
		return s.all.of[group]
	}
	return nil
}

func (s *spills[T]) ensure(group int32) *T {
	if s.find(group) == nil {
		s.all.Resize(max(int(group)+1, len(s.all.of)))
		s.all.of[group] = new(T)
	}
	return s.all.of[group]
}

func (s *spills[T]) export(groups []int32, column *vector.Vector, encode func(spill *T, dst []byte) []byte) {
	if len(s.all.of) == 0 {
		clear(column.Resize(len(groups)))
		return
	}
	exportBytes(groups, column, func(dst []byte, group int32) []byte {
		if spill := s.find(group); spill != nil {
			return encode(spill, dst)
		}
		return dst
	})
}

func (s *spills[T]) combine(groups []int32, column *vector.Vector, merge func(spill *T, encoded reader)) {
	if len(column.Data) == 0 {
		return
	}
	for i, group := range groups {
		if encoded := column.Bytes(i); len(encoded) > 0 {
			merge(s.ensure(group), encoded)
		}
	}
}

// encodedKind is the kind of a column of states that vary in size. Its bytes need not be UTF-8.
const encodedKind = vector.Text

var (
	oneEncoded = []vector.Kind{encodedKind}
	wordKinds  = slices.Repeat([]vector.Kind{vector.Int8}, 64)
)

func exportBytes(groups []int32, column *vector.Vector, encode func(dst []byte, group int32) []byte) {
	words := column.Resize(len(groups))
	for i, group := range groups {
		start := len(column.Data)
		column.Data = encode(column.Data, group)
		checkStateSize(len(column.Data) - start)
		words[i] = vector.Span(start, len(column.Data)-start)
	}
}

func checkStateSize(size int) {
	if vector.IsTooLong(size) {
		panic(sqlerr.New(pgerrcode.ProgramLimitExceeded, "the state of an aggregate exceeds 1 GB for one group"))
	}
}

func weightAt(weights []int64, row int) int64 {
	if len(weights) == 0 {
		return 1
	}
	return weights[row]
}

// fill replaces the contents of out with a word for each group, or NULL where there is none.
func fill(groups []int32, out *vector.Vector, result func(group int32) (word int64, ok bool, err error)) error {
	words := out.Resize(len(groups))
	for i, group := range groups {
		word, ok, err := result(group)
		if err != nil {
			return err
		}
		if words[i] = word; !ok {
			out.SetNull(i)
		}
	}
	return nil
}

// sized returns a scratch slice of length n, whose contents are arbitrary.
func sized[T any](scratch []T, n int) []T { return slices.Grow(scratch[:0], n)[:n] }
