package expr

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const nameUnnest = "unnest"

// IsSetFunction reports whether name is a function that gives the rows of some arrays.
func IsSetFunction(name string) bool {
	return slices.ContainsFunc(functionsByName()[name], func(f *kernel.Function) bool { return f.Is(kernel.ReturnsSet) })
}

// SetFunction returns, for each column of a set function's rows, the array of its values and its name.
// A name is empty where the column takes that of the function or its alias.
func (b *Builder) SetFunction(name string, args []*Expr, pos sqlerr.Pos) (arrays []*Expr, columnNames []string, err error) {
	if name == nameUnnest && len(args) > 1 {
		return b.unnestEach(args, pos)
	}
	kinds := KindsOf(args)
	best := resolve(name, false, kinds)
	if name == nameUnnest && slices.Equal(kinds, []vector.Kind{vector.Unknown}) { // PostgreSQL can unnest more than arrays
		return nil, nil, errOverload(name, false, kinds, 2).At(pos)
	}
	if len(best) != 1 {
		return nil, nil, errOverload(name, false, kinds, len(best)).At(pos)
	}
	columns := best[0].Columns
	if columns == nil {
		columns = []kernel.Column{{Function: best[0]}}
	}
	for _, column := range columns {
		values, err := b.apply(column.Function, args, pos)
		if err != nil {
			return nil, nil, sqlerr.From(err).At(pos)
		}
		arrays, columnNames = append(arrays, values), append(columnNames, column.Name)
	}
	return arrays, columnNames, nil
}

// SeriesArray returns the values of generate_series as an array.
func SeriesArray(args []*Expr) *Expr {
	return &Expr{Op: OpCall, Type: args[0].Type.Kind.Array().Type(), Name: builtin.Series, Args: args, Pos: args[0].Pos}
}

func (b *Builder) unnestEach(args []*Expr, pos sqlerr.Pos) (arrays []*Expr, columnNames []string, err error) {
	for i := range args {
		one, _, err := b.SetFunction(nameUnnest, args[i:i+1], pos)
		if err != nil {
			return nil, nil, err
		}
		arrays, columnNames = append(arrays, one[0]), append(columnNames, nameUnnest)
	}
	return arrays, columnNames, nil
}
