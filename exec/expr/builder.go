package expr

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Builder types the expressions of one statement.
type Builder struct {
	Zone *datetime.Zone
	// Now is the constant that now() and its like become.
	Now int64
	// Scope is the catalog of the functions that read one.
	Scope kernel.Catalog
	// Variables, if set, take the place of Now and of the arguments.
	Variables *Variables
	// Continuous refuses now(), random() and their like.
	Continuous bool
	// Params are the kinds of the parameters while a statement is described. An Unknown entry is
	// filled in when the context casts it.
	Params []vector.Kind
}

// Param returns the parameter numbered index, from 0.
func (b *Builder) Param(index int, pos sqlerr.Pos) *Expr {
	for len(b.Params) <= index {
		b.Params = append(b.Params, vector.Unknown)
	}
	return &Expr{Op: OpParam, Type: b.Params[index].Type(), Index: index, Pos: pos}
}

// CommonType returns the type in which a construct such as CASE or UNION gives all of exprs.
// It has a modifier only if all have the same one.
func CommonType(construct string, exprs []*Expr) (vector.Type, error) {
	common := vector.Unknown
	for _, e := range exprs {
		switch k := e.Type.Kind; {
		case k == vector.Unknown || k == common:
		case common == vector.Unknown:
			common = k
		case builtin.CategoryOf(k) != builtin.CategoryOf(common):
			return vector.Type{}, sqlerr.New(pgerrcode.DatatypeMismatch,
				"%s types %s and %s cannot be matched", construct, common, k).At(e.Pos)
		case !builtin.IsPreferred(common) && CanCast(common, k, Implicit) && !CanCast(k, common, Implicit):
			common = k
		}
	}
	if common == vector.Unknown {
		return vector.Text.Type(), nil
	}
	t := exprs[0].Type
	for _, e := range exprs {
		if !CanCast(e.Type.Kind, common, Implicit) {
			return vector.Type{}, sqlerr.New(pgerrcode.CannotCoerce,
				"%s could not convert type %s to %s", construct, e.Type.Kind, common).At(e.Pos)
		}
		if e.Type != t {
			t = common.Type()
		}
	}
	if common.Element() == vector.Record {
		t.Shape = commonShape(exprs)
	}
	return t, nil
}

// Unify casts each of exprs to their CommonType.
func (b *Builder) Unify(construct string, exprs []*Expr) ([]*Expr, error) {
	t, err := CommonType(construct, exprs)
	if err != nil {
		return nil, err
	}
	return b.castAll(exprs, t)
}

func (b *Builder) castAll(exprs []*Expr, t vector.Type) (result []*Expr, err error) {
	result = make([]*Expr, len(exprs))
	for i, e := range exprs {
		if result[i], err = b.Cast(e, t, Implicit, e.Pos); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// Condition returns e as the Boolean that a construct such as WHERE needs.
func (b *Builder) Condition(construct string, e *Expr) (*Expr, error) {
	if !CanCast(e.Type.Kind, vector.Bool, Assignment) {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch,
			"argument of %s must be type boolean, not type %s", construct, e.Type.Kind).At(e.Pos)
	}
	return b.Cast(e, boolean, Assignment, e.Pos)
}

// Case returns the result of the first condition that is true, or else otherwise, which may be nil.
func (b *Builder) Case(conditions, results []*Expr, otherwise *Expr) (*Expr, error) {
	if otherwise == nil {
		otherwise = Null(vector.Unknown.Type())
	}
	results = append([]*Expr{otherwise}, results...) // ELSE has the first say in the type
	t, err := CommonType("CASE", results)
	if err != nil {
		return nil, err
	}
	if results, err = b.castAll(results, t); err != nil {
		return nil, err
	}
	e := &Expr{Op: OpCase, Type: t}
	for i, condition := range conditions {
		if condition, err = b.Condition("CASE/WHEN", condition); err != nil {
			return nil, err
		}
		e.Args = append(e.Args, condition, results[i+1])
	}
	e.Args = append(e.Args, results[0])
	return e.at(e.Args[0].Pos), nil
}

// In returns arg IN (list). As in PostgreSQL, the items that read no column are compared in one
// common type if they have one, and each of the others as = would compare it.
func (b *Builder) In(arg *Expr, list []*Expr, pos sqlerr.Pos) (*Expr, error) {
	var arms []*Expr
	if fixed := slices.DeleteFunc(slices.Clone(list), readsColumn); len(fixed) > 1 {
		fixed = slices.Insert(fixed, 0, arg)
		if t, err := CommonType("IN", fixed); err == nil {
			probe, err := b.probe(fixed, t.Kind, pos)
			if err != nil {
				return nil, err
			}
			arms = append(arms, probe)
			list = slices.DeleteFunc(slices.Clone(list), func(e *Expr) bool { return !readsColumn(e) })
		}
	}
	for _, item := range list {
		equal, err := b.Call("=", true, []*Expr{arg, item}, pos)
		if err != nil {
			return nil, err
		}
		arms = append(arms, equal)
	}
	return Or(arms...), nil
}

// probe tests args[0] against the others, which are of kind k first, and then of the kind that = takes.
func (b *Builder) probe(args []*Expr, k vector.Kind, pos sqlerr.Pos) (*Expr, error) {
	items, err := b.castAll(args[1:], k.Type())
	if err != nil {
		return nil, err
	}
	equal, err := b.Call("=", true, []*Expr{args[0], items[0]}, pos)
	if err != nil {
		return nil, err
	}
	if items, err = b.castAll(items, equal.Args[1].Type.Kind.Type()); err != nil {
		return nil, err
	}
	return predicate(NameIn, slices.Insert(items, 0, equal.Args[0])...), nil
}

func readsColumn(e *Expr) bool { return e.contains(func(e *Expr) bool { return e.Op == OpColumn }) }

// NotDistinct returns l IS NOT DISTINCT FROM r.
func (b *Builder) NotDistinct(l, r *Expr, pos sqlerr.Pos) (*Expr, error) {
	equal, err := b.Call("=", true, []*Expr{l, r}, pos)
	if err != nil {
		return nil, err
	}
	return predicate(NameNotDistinct, equal.Args...), nil
}
