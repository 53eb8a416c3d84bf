package mapping

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// cast converts as an assignment does. But text may become any type, as in COPY, and nothing is rounded to an integer.
// It returns nil if there is no way.
func cast(e *expr.Expr, to vector.Type, zone *datetime.Zone) (_ *expr.Expr, err error) {
	b, from, whole := &expr.Builder{Zone: zone}, e.Type.Kind, to.Kind.Element().IsInteger()
	switch {
	case whole && from == vector.Numeric: // as the sum of bigints is
		if e, err = b.Call("trim_scale", false, []*expr.Expr{e}, 0); err == nil {
			e, err = b.Cast(e, vector.Text.Type(), expr.Explicit, 0)
		}
		if err != nil {
			return nil, err
		}
		return cast(e, to, zone)
	case whole && (from.Element().IsFloat() || from.Element() == vector.Numeric):
		return nil, nil
	case expr.CanCast(from, to.Kind, expr.Assignment):
	case from.Element().IsText() && expr.CanCast(from, to.Kind, expr.Explicit):
		if e, err = b.Cast(e, to.Kind.Type(), expr.Explicit, 0); err != nil {
			return nil, err
		}
	default:
		return nil, nil
	}
	return b.Cast(e, to, expr.Assignment, 0)
}

// casts compiles the conversion of columns to fields or, with toColumns, of fields to columns.
func (l *Layout[T]) casts(columns []vector.Column, zone *datetime.Zone, toColumns bool) (*expr.Program, error) {
	positions, err := l.matchAll(columns)
	if err != nil {
		return nil, err
	}
	exprs := make([]*expr.Expr, len(columns))
	for i, f := range l.fields {
		column := columns[positions[i]]
		output, input, to := i, expr.Column(positions[i], column.Type), f.kind.Type()
		if toColumns {
			output, input, to = positions[i], expr.Column(i, f.kind.Type()), column.Type
		}
		if exprs[output], err = cast(input, to, zone); err != nil {
			return nil, err
		}
		if exprs[output] == nil {
			return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "column %q of type %s does not match %s", column.Name, column.Type, f.label)
		}
	}
	return expr.Compile(exprs, zone)
}
