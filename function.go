package streamsql

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/internal/sqltext"
	"github.com/streamsql/streamsql/internal/usercode"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// Function registers a scalar function. If A is a struct, its fields are the parameters, in order. A NULL argument
// gives NULL with no call, unless its Go type has a nil. The name, in lower case, hides any other function's.
//
// It must give the same result for the same arguments, in every run of the program, and be safe for concurrent use.
// The engine calls it as often or as seldom as it likes: again to retract a row, or to recover from a crash.
//
// An error or a panic fails the statement with 38000. A view has that error for as long as it has the row.
func Function[A, R any](name string, compute func(A) (R, error)) Option {
	return registerFunction(usercode.Function(name, compute))
}

// Aggregate registers one that is computed from all the rows of a group, which the engine keeps, retracts and saves.
// It is called whenever a group's result is needed, so it suits windows and small groups. For large ones, see [Reducer].
//
// The rows are in the order of the call's ORDER BY, or else ascending. Those with a NULL are left out, and a group with
// none left gives NULL with no call. In all else it is as a [Function].
func Aggregate[A, R any](name string, compute func(rows []A) (R, error)) Option {
	return registerFunction(usercode.Aggregate(name, compute))
}

// Reducer registers an aggregate that keeps only an S for each group. S is a row with no unexported field, so the
// engine can save it, and its zero value stands for no rows.
//
// add takes a row in so many times, or takes it back if that is negative, maybe from a state that never had it. merge
// sums two states. The order of all this must not show in the result: so a reducer sums, as for a mean or a histogram,
// and cannot keep a maximum. Floats are rounded at each step, so sum integers where the last digits matter.
//
// A panic in add or merge fails the statement, or stops the view until the next [Open]. In all else it is as an [Aggregate].
func Reducer[A, S, R any](name string, add func(state S, row A, times int64) S, merge func(a, b S) S, result func(S) (R, error)) Option {
	return registerFunction(usercode.Reducer(name, usercode.Reduction[A, S, R]{Add: add, Merge: merge, Result: result}))
}

func registerFunction(f *udf.Function, err error) Option {
	return Option{func(c *config) error {
		if err != nil {
			return err
		}
		if f.Name != lexer.FoldName(f.Name) || sqltext.Names(f.Name) != f.Name {
			return sqlerr.New(pgerrcode.InvalidName, "SQL could not call a function named %q without quotes", f.Name).
				WithHint("Use at most 63 lower-case letters, digits and underscores, which spell no keyword.")
		}
		return register(c.engine.GoFunctions, "function", f.Name, f)
	}}
}

func register[T any](all map[string]T, noun, name string, value T) error {
	if _, taken := all[name]; taken {
		return sqlerr.New(pgerrcode.DuplicateObject, "Go %s %q is registered twice", noun, name)
	}
	all[name] = value
	return nil
}
