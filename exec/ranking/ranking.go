// Package ranking lists the window functions that are not aggregates, and types their calls.
package ranking

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// AnyKind stands, in a Function, for the kind of its first argument.
const AnyKind = vector.Unknown

// A Function is a ranking or offset function.
type Function struct {
	Name        string
	Args        []vector.Kind
	Optional    int // how many of the last Args may be left out
	Result      vector.Kind
	Description string
}

var (
	value    = []vector.Kind{AnyKind}
	shifting = []vector.Kind{AnyKind, vector.Int4, AnyKind}
)

var functions = []Function{
	{"row_number", nil, 0, vector.Int8, "The row's place in its partition, from 1."},
	{"rank", nil, 0, vector.Int8, "The row_number of the row's first peer."},
	{"dense_rank", nil, 0, vector.Int8, "The place of the row's group of peers, from 1."},
	{"percent_rank", nil, 0, vector.Float8, "(rank - 1) / (rows in the partition - 1)."},
	{"cume_dist", nil, 0, vector.Float8, "The share of the partition that is before the row or among its peers."},
	{"ntile", []vector.Kind{vector.Int4}, 0, vector.Int4, "The row's bucket, from 1, if the partition is cut evenly into so many."},
	{"lag", shifting, 2, AnyKind, "The value so many rows (by default 1) earlier, or else the default."},
	{"lead", shifting, 2, AnyKind, "The value so many rows (by default 1) later, or else the default."},
	{"first_value", value, 0, AnyKind, "The value in the first row of the frame."},
	{"last_value", value, 0, AnyKind, "The value in the last row of the frame."},
	{"nth_value", shifting[:2], 0, AnyKind, "The value in that row of the frame, from 1."},
}

// Functions returns them all, for the manual.
func Functions() []Function { return slices.Clone(functions) }

// Exists reports whether SQL has a ranking or offset function of this name.
func Exists(name string) bool {
	return slices.ContainsFunc(functions, func(f Function) bool { return f.Name == name })
}

// Resolve returns the kinds to cast a call's arguments to, and that of its result.
// The caller gives the value and the default of lag and lead one kind first.
func Resolve(name string, args []vector.Kind) (params []vector.Kind, result vector.Kind, err error) {
	var candidates [][]vector.Kind
	for _, f := range functions {
		if missing := len(f.Args) - len(args); f.Name == name && missing >= 0 && missing <= f.Optional {
			params, result = f.kindsFor(args)
			candidates = append(candidates, params)
		}
	}
	if _, err := expr.ChooseOverload(name, candidates, args); err != nil {
		return nil, 0, err
	}
	if result == vector.Unknown {
		return nil, 0, sqlerr.New(pgerrcode.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	}
	return params, result, nil
}

func (f Function) kindsFor(args []vector.Kind) (params []vector.Kind, result vector.Kind) {
	settle := func(kind vector.Kind) vector.Kind {
		if kind == AnyKind {
			return args[0]
		}
		return kind
	}
	for _, kind := range f.Args[:len(args)] {
		params = append(params, settle(kind))
	}
	return params, settle(f.Result)
}
