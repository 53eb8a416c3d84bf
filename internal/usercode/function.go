// Package usercode fits a Go program's functions, aggregates, sources and sinks to the engine's interfaces.
//
// Whatever that code returns as an error, or panics with, becomes an error of class 38.
package usercode

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A subject names the code in messages.
type subject string

func subjectOf(noun, name string) subject { return subject(fmt.Sprintf("Go %s %q", noun, name)) }

func (s subject) failed(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New(pgerrcode.ExternalRoutineException, "%s failed: %v", s, err)
}

// recover is deferred around the code.
func (s subject) recover(err *error) {
	if cause := recover(); cause != nil {
		*err = sqlerr.New(pgerrcode.ExternalRoutineException, "%s panicked: %v", s, cause).WithDetail("%s", debug.Stack())
	}
}

// A routine is what a function and an aggregate share.
type routine[A, R any] struct {
	subject
	args   *mapping.Layout[A]
	result *mapping.Layout[R]
}

func newRoutine[A, R any](name string, aggregate bool) (r routine[A, R], f *udf.Function, err error) {
	r.subject = subjectOf("function", name)
	if r.args, err = mapping.LayoutOf[A](); err != nil {
		return r, nil, err
	}
	if r.result, err = mapping.LayoutOf[R](); err != nil {
		return r, nil, err
	}
	if len(r.result.Kinds()) > 1 {
		return r, nil, sqlerr.New(pgerrcode.InvalidFunctionDefinition, "%s must return one value, not a row", r.subject)
	}
	return r, &udf.Function{Signature: udf.Signature{Name: name, Params: r.args.Kinds(), Result: r.result.Kinds()[0], Aggregate: aggregate}}, nil
}

// put appends the result of a call, unless that failed.
func (r routine[A, R]) put(out *vector.Vector, result R, err error) error {
	if err != nil {
		return r.failed(err)
	}
	return r.result.Put([]*vector.Vector{out}, []R{result})
}

// decode returns the arguments in some rows.
func (r routine[A, R]) decode(args []*vector.Vector, rows []int32) ([]A, error) {
	if len(rows) < args[0].Len() {
		var chosen vector.Batch
		chosen.Gather(&vector.Batch{Columns: args}, rows)
		args = chosen.Columns
	}
	return r.args.Get(args, len(rows))
}

// Function returns a scalar function. A row with a NULL that A cannot hold gives NULL.
func Function[A, R any](name string, compute func(A) (R, error)) (*udf.Function, error) {
	r, f, err := newRoutine[A, R](name, false)
	if err != nil {
		return nil, err
	}
	f.Scalar = &kernel.Function{
		Name: f.PlanName(), Params: f.Params, Result: f.Result, Traits: kernel.SeesNulls,
		Kernel: func(c *kernel.Call) error { return r.apply(compute, c) },
	}
	return f, nil
}

func (r routine[A, R]) apply(compute func(A) (R, error), c *kernel.Call) (err error) {
	defer r.recover(&err)
	var skipped vector.Bitmap
	for i, arg := range c.Args {
		if !r.args.IsNullable(i) {
			skipped.Union(arg.Nulls)
		}
	}
	n := c.Out.Len()
	rows := vector.Identity(n)
	if skipped.Any() {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return skipped.Has(int(row)) })
	}
	args, err := r.decode(c.Args, rows)
	if err != nil {
		return err
	}
	results := make([]R, len(args))
	for i, arg := range args {
		if results[i], err = compute(arg); err != nil {
			return r.failed(err)
		}
	}
	c.Out.Reset()
	return r.putAround(skipped, n, results, &c.Out)
}

// putAround fills out to n rows, with NULL for those that were skipped and results for the others.
func (r routine[A, R]) putAround(skipped vector.Bitmap, n int, results []R, out *vector.Vector) error {
	columns := []*vector.Vector{out}
	for row := range skipped.All() {
		if row >= n {
			break
		}
		run := row - out.Len()
		if err := r.result.Put(columns, results[:run]); err != nil {
			return err
		}
		results = results[run:]
		out.AppendNull()
	}
	return r.result.Put(columns, results)
}
