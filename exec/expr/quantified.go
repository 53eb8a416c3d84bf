package expr

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A quantified call is named by its operator and one of these.
const (
	suffixAny = " ANY"
	suffixAll = " ALL"
)

// Quantified returns left operator ANY (array), or ALL.
func (b *Builder) Quantified(operator string, all bool, left, array *Expr, pos sqlerr.Pos) (*Expr, error) {
	if k := array.Type.Kind.AsArray(); !k.IsArray() && k != vector.Unknown {
		return nil, sqlerr.New(pgerrcode.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(pos)
	}
	test, err := b.Call(operator, true, []*Expr{left, Null(elementOf(array.Type))}, pos)
	switch {
	case err != nil:
		return nil, err
	case test.Type.Kind != vector.Bool:
		return nil, sqlerr.New(pgerrcode.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(pos)
	case test.Args[1].Type.Kind.IsArray():
		return nil, sqlerr.New(pgerrcode.UndefinedObject, "could not find array type for data type %s", test.Args[1].Type.Kind).At(pos)
	}
	left = test.Args[0]
	if array, err = b.Cast(array, test.Args[1].Type.Kind.Array().Type(), Implicit, pos); err != nil {
		return nil, err
	}
	if operator == "=" && !all || operator == "<>" && all {
		if in := b.asIn(left, array); in != nil && all {
			return Not(in), nil
		} else if in != nil {
			return in, nil
		}
	}
	if all {
		return predicate(test.Name+suffixAll, left, array), nil
	}
	return predicate(test.Name+suffixAny, left, array), nil
}

// asIn returns left IN (the elements), which hashes and indexes serve. It is nil unless some are known now.
func (b *Builder) asIn(left, array *Expr) *Expr {
	items := b.constantElements(array)
	if items == nil {
		return nil
	}
	return predicate(NameIn, append([]*Expr{left}, items...)...)
}

// quantifiedFunction returns what computes e, if Quantified made it.
func (e *Expr) quantifiedFunction() *kernel.Function {
	operator, all := strings.CutSuffix(e.Name, suffixAll)
	if operator = strings.TrimSuffix(operator, suffixAny); operator == e.Name {
		return nil
	}
	test := predicate(operator, e.Args[0], Null(e.Args[1].Type.Element())).function()
	if test == nil {
		return nil
	}
	return builtin.Quantify(test, all)
}
