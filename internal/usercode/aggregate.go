package usercode

import (
	"reflect"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Aggregate returns one that is computed from all of a group's rows.
func Aggregate[A, R any](name string, compute func([]A) (R, error)) (*udf.Function, error) {
	r, f, err := newRoutine[A, R](name, true)
	if err != nil {
		return nil, err
	}
	f.Finish = func(out *vector.Vector, rows *vector.Batch) (err error) {
		defer r.recover(&err)
		args, err := r.args.Get(rows.Columns, rows.Len)
		if err != nil {
			return err
		}
		result, err := compute(args)
		return r.put(out, result, err)
	}
	return f, nil
}

// Reduction is the rules of an aggregate that keeps a state of type S for each group.
type Reduction[A, S, R any] struct {
	Add    func(state S, row A, times int64) S
	Merge  func(a, b S) S
	Result func(S) (R, error)
}

// Reducer returns an aggregate that keeps no rows.
func Reducer[A, S, R any](name string, rules Reduction[A, S, R]) (*udf.Function, error) {
	r, f, err := newRoutine[A, R](name, true)
	if err != nil {
		return nil, err
	}
	layout, err := mapping.LayoutOf[S]()
	if err != nil {
		return nil, err
	}
	if layout.Partial {
		return nil, sqlerr.New(pgerrcode.InvalidFunctionDefinition, "the state of %s has fields that could not be saved", r.subject).
			WithHint("Export every field of %s.", reflect.TypeFor[S]())
	}
	f.State = layout.Kinds()
	f.NewStates = func() udf.States { return &states[A, S, R]{routine: r, rules: rules, layout: layout} }
	return f, nil
}

type states[A, S, R any] struct {
	routine[A, R]
	rules  Reduction[A, S, R]
	layout *mapping.Layout[S]
	of     []S
}

// must runs what cannot return its error to the engine.
func (s *states[A, S, R]) must(do func() error) {
	err := func() (err error) {
		defer s.recover(&err)
		return do()
	}()
	if err != nil {
		panic(sqlerr.From(err))
	}
}

func (s *states[A, S, R]) Resize(groups int) {
	clear(s.of[min(groups, len(s.of)):]) // so that all spare capacity is zero
	s.of = slices.Grow(s.of, max(0, groups-len(s.of)))[:groups]
}

func (s *states[A, S, R]) Clear(groups []int32) {
	for _, group := range groups {
		clear(s.of[group : group+1])
	}
}

func (s *states[A, S, R]) Add(groups []int32, args []*vector.Vector, weights []int64) {
	b, rows := vector.Batch{Weights: weights}, vector.Identity(len(groups))
	if len(weights) > 0 {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return weights[row] == 0 })
	}
	s.must(func() error {
		values, err := s.decode(args, rows)
		for i, value := range values {
			state := &s.of[groups[rows[i]]]
			*state = s.rules.Add(*state, value, b.Weight(int(rows[i])))
		}
		return err
	})
}

func (s *states[A, S, R]) Export(groups []int32, state []*vector.Vector) {
	chosen := make([]S, len(groups))
	for i, group := range groups {
		chosen[i] = s.of[group]
	}
	for _, column := range state[:len(s.layout.Kinds())] {
		column.Reset()
	}
	s.must(func() error { return s.layout.Put(state, chosen) })
}

func (s *states[A, S, R]) Combine(groups []int32, state []*vector.Vector) {
	s.must(func() error {
		others, err := s.layout.Get(state, len(groups))
		for i, other := range others {
			s.of[groups[i]] = s.rules.Merge(s.of[groups[i]], other)
		}
		return err
	})
}

func (s *states[A, S, R]) Result(group int32, out *vector.Vector) (err error) {
	defer s.recover(&err)
	result, err := s.rules.Result(s.of[group])
	return s.put(out, result, err)
}
