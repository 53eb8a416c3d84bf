package bind

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

func (b *Binder) join(join *ast.Join, env environment, before *block) source {
	left := b.from(join.Left, env, before)
	visible := b.newBlock(environment{cmp.Or(before, env.outer), env.ctes}, left)
	visible.clause = "FROM clause of their own query level"
	function, expands := join.Right.(*ast.TableFunction)
	var right source
	if expands = expands && join.Kind == ast.InnerJoin && !join.Asof; expands {
		right = b.tableFunction(function, visible.inner(), left.node)
	} else if table := lookupTable(join); table != nil {
		right = aliased(b.tableRef(table.Name, env), table.Alias)
	} else {
		right = b.from(join.Right, env, visible)
	}
	both := b.newBlock(env, beside(left, right))
	on, merges := both.using(join, len(left.fields))
	if join.On != nil {
		on = must(b.Condition("JOIN/ON", both.within("JOIN conditions", join.On)))
	}
	switch {
	case expands:
		both.node = right.node
		both.filter(on)
	case join.Asof:
		both.joinAsof(join, left.node, right.node, on)
	case b.Continuous && lookupTable(join) != nil:
		both.joinLookup(join, left.node, right.node, on)
	default:
		both.joinNodes(join, left.node, right.node, on)
	}
	both.notePadding(join, len(left.fields))
	both.merge(merges)
	return both.source
}

func (b *block) joinNodes(join *ast.Join, left, right *logical.Node, on *expr.Expr) {
	kind, lateral := plan.JoinKind(join.Kind), mayBeLateral(join.Right)
	if lateral && (kind == plan.Right || kind == plan.Full) && right.Free().Meets(left.Outputs()) {
		panic(sqlerr.New(pgerrcode.InvalidColumnReference, "invalid reference to a FROM-clause entry").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
	if kind == plan.Right {
		kind, left, right = plan.Left, right, left
	}
	if len(b.deferred) > 0 && kind == plan.Full {
		panic(sqlerr.Unsupported("a subquery in the condition of a FULL JOIN").At(join.On.Position()))
	}
	if len(b.deferred) > 0 && kind == plan.Left { // the condition becomes a lateral filter, where subqueries have a place
		b.node = right
		b.filter(on)
		right, on, lateral = b.node, expr.Bool(true), true
	}
	op := &logical.Join{Kind: kind}
	if lateral {
		link := b.Decorrelate(left, right, nil, false)
		right, op.Conditions = link.Inner, link.On
	}
	if b.node = logical.New(op, left, right); kind == plan.Inner {
		b.filter(on)
	} else {
		op.Conditions = append(op.Conditions, on)
	}
}

func mayBeLateral(item ast.FromItem) bool {
	switch item := item.(type) {
	case *ast.Subquery:
		return item.Lateral
	case *ast.Join:
		return mayBeLateral(item.Left) || mayBeLateral(item.Right)
	}
	_, isFunction := item.(*ast.TableFunction)
	return isFunction
}

// using returns the condition of USING or NATURAL, and the columns that it merges. The first leftFields are the left side's.
func (b *block) using(join *ast.Join, leftFields int) (on *expr.Expr, merges []output) {
	left, right := &source{fields: b.fields[:leftFields]}, &source{fields: b.fields[leftFields:]}
	var names []string
	for _, name := range join.Using {
		names = append(names, name.Name)
	}
	for _, f := range left.fields {
		shares := func(other field) bool { return other.name == f.name && !other.hidden && !other.merged }
		if join.Natural && shares(f) && slices.ContainsFunc(right.fields, shares) {
			names = append(names, f.name)
		}
	}
	var equalities []*expr.Expr
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			panic(sqlerr.New(pgerrcode.DuplicateColumn, "column name %q appears more than once in USING clause", name))
		}
		sides := []*expr.Expr{b.usingSide(left, name, "left"), b.usingSide(right, name, "right")}
		equalities = append(equalities, b.operate("=", 0, sides...))
		merges = append(merges, output{name, b.mergedValue(join.Kind, sides)})
	}
	return expr.And(equalities...), merges
}

// mergedValue is that of the side which is never padded. An inner join prefers a side that needs no cast.
func (b *block) mergedValue(kind ast.JoinKind, sides []*expr.Expr) *expr.Expr {
	t := must(expr.CommonType("JOIN/USING", sides))
	left, right := must(b.Cast(sides[0], t, expr.Explicit, 0)), must(b.Cast(sides[1], t, expr.Explicit, 0))
	switch {
	case kind == ast.FullJoin:
		return logical.Coalesce(left, right)
	case kind == ast.RightJoin, kind == ast.InnerJoin && sides[0].Type != t && sides[1].Type == t:
		return right
	}
	return left
}

func (b *block) usingSide(side *source, name, which string) *expr.Expr {
	f := side.find(&ast.ColumnRef{Name: name})
	if f == nil {
		panic(sqlerr.New(pgerrcode.UndefinedColumn, "column %q specified in USING clause does not exist in %s table", name, which))
	}
	f.merged = true
	return b.Read(f.column)
}

// merge puts the merged columns before all others.
func (b *block) merge(merges []output) {
	fields := make([]field, len(merges))
	for i, m := range merges {
		fields[i] = field{name: m.name, column: b.columns(m.value)[0]}
	}
	if len(fields) > 0 {
		b.fields = append(fields, b.fields...)
	}
}
