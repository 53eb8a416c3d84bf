package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A setFunction is a series, whose args are start, stop and step, or arrays to unnest.
type setFunction struct {
	series bool
	args   []*expr.Expr
	names  []string // of its columns; empty where one takes the function's
}

const seriesFunction = "generate_series"

var seriesOverloads = [][]vector.Kind{
	{vector.Int4, vector.Int4}, {vector.Int4, vector.Int4, vector.Int4},
	{vector.Int8, vector.Int8}, {vector.Int8, vector.Int8, vector.Int8},
	{vector.Numeric, vector.Numeric}, {vector.Numeric, vector.Numeric, vector.Numeric},
	{vector.Timestamp, vector.Timestamp, vector.Interval}, {vector.TimestampTZ, vector.TimestampTZ, vector.Interval},
}

func isSetFunction(call *ast.Call) bool {
	name := qualifiedName(call)
	return name == seriesFunction || expr.IsSetFunction(name)
}

func qualifiedName(call *ast.Call) string {
	if call.Schema == "" {
		return call.Name
	}
	return call.Schema + "." + call.Name
}

func (b *block) setFunction(call *ast.Call) *setFunction {
	requirePlain(call)
	args := b.exprs(call.Args)
	if call.Name != seriesFunction {
		arrays, names, err := b.SetFunction(qualifiedName(call), args, call.Pos)
		return &setFunction{args: must(arrays, err), names: names}
	}
	kinds := seriesOverloads[mustAt(call.Pos, func() (int, error) { return expr.ChooseOverload(call.Name, seriesOverloads, expr.KindsOf(args)) })]
	if len(args) == 2 {
		args, kinds = append(args, expr.Word(vector.Int4, 1)), append(slices.Clip(kinds), kinds[0])
	}
	b.castAll(args, kinds)
	return &setFunction{series: true, args: args, names: []string{""}}
}

func (f *setFunction) valueType(i int) vector.Type {
	if f.series {
		return f.args[0].Type.Kind.Type()
	}
	return f.args[i].Type.Element()
}

// setCall binds a set function in a select list.
func (b *block) setCall(call *ast.Call) *expr.Expr {
	d := &deferred{pos: call.Pos, set: b.setFunction(call)}
	if b.clause != "" && b.clause != "GROUP BY" {
		d.forbidIn(b.clause)
	}
	if b.inAggregate || b.inOver {
		d.forbidIn("the arguments of an aggregate or window function")
	}
	if len(call.Args) > 1 && call.Name == "unnest" {
		panic(sqlerr.New(pgerrcode.UndefinedFunction, "function unnest takes several arrays only in FROM").At(call.Pos))
	}
	if len(d.set.names) > 1 {
		d.set = &setFunction{args: []*expr.Expr{expr.Zip(d.set.names, d.set.args, call.Pos)}, names: []string{""}}
	}
	for _, other := range b.deferred {
		if other.set != nil && other.set.series == d.set.series && slices.EqualFunc(other.set.args, d.set.args, expr.Equal) {
			return b.readAt(other.column, call.Pos)
		}
	}
	return b.postpone(d, call.Name, d.set.valueType(0))
}

// expand repeats the block's rows for the values of a set function.
func (b *block) expand(f *setFunction) *logical.Expand {
	op := &logical.Expand{Series: f.series, Args: b.columns(f.args...)}
	for i, name := range f.names {
		op.Values = append(op.Values, b.NewColumn(name, f.valueType(i)))
	}
	b.node = logical.New(op, b.node)
	return op
}

// sideBySide returns the function whose columns are those of several. The shorter are padded with NULLs.
func sideBySide(functions []*setFunction) *setFunction {
	if len(functions) == 1 {
		return functions[0]
	}
	together := &setFunction{}
	for _, f := range functions {
		if together.names = append(together.names, f.names...); f.series {
			together.args = append(together.args, expr.SeriesArray(f.args))
		} else {
			together.args = append(together.args, f.args...)
		}
	}
	return together
}

// applySetFunctions runs those of the select list side by side. One that takes another's values runs in a later round.
func (b *block) applySetFunctions() {
	for {
		var waiting logical.Set
		var ready []*deferred
		var functions []*setFunction
		for _, d := range b.deferred { // each comes after those in its arguments
			if d.set == nil || d.value != nil {
				continue
			}
			if !logical.ColumnsIn(d.set.args...).Meets(waiting) {
				ready, functions = append(ready, d), append(functions, d.set)
			}
			waiting.Add(d.column)
		}
		if len(ready) == 0 {
			return
		}
		for i, c := range b.expand(sideBySide(functions)).Values {
			ready[i].value = b.Read(c)
		}
	}
}
