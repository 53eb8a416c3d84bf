package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// maxGroupingSets is the most that a GROUP BY may stand for.
const maxGroupingSets = 4096

// A grouping is the keys of GROUP BY.
type grouping struct {
	exprs   []*expr.Expr
	columns []logical.Column
	// asWritten is the block's.
	asWritten func(*expr.Expr) *expr.Expr
	// only is the aggregate, unless there are several grouping sets.
	only *logical.Aggregate
}

// A keySet lists keys by their place in a grouping.
type keySet []int

// group turns the block's rows into groups.
func (b *block) group(items []ast.Expr, targets []output) {
	g := &grouping{asWritten: b.asWritten}
	sets := []keySet{nil}
	for _, item := range items {
		sets = product(sets, b.groupingSets(g, item, targets), item.Position())
	}
	g.columns = b.columns(g.exprs...)
	var always []logical.Column
	if w := b.groupWindow; w != nil {
		if w.Session != nil {
			w.Partition = logical.SetOf(g.columns...).List()
		}
		b.node, always = logical.New(w.Window, b.node), w.Bounds[:]
	}
	calls := b.aggregateInputs()
	branches := make([]*logical.Node, len(sets))
	input := b.node
	var share func(columns, sources []logical.Column) *logical.Node
	if len(sets) > 1 {
		share = logical.Share(input)
	}
	union := &logical.Union{}
	for i, set := range sets {
		op := &logical.Aggregate{Keys: g.keys(set).With(logical.SetOf(always...)).List(), Calls: slices.Clone(calls)}
		if share == nil {
			g.only = op
		} else {
			columns := input.Outputs().List()
			input = share(columns, columns)
		}
		branches[i] = b.markSet(logical.New(op, input), g, set, union)
	}
	if b.node, b.grouping, b.order = branches[0], g, nil; share != nil {
		b.node = logical.New(union, branches...)
	}
	for _, c := range b.aggregates {
		for i := 0; aggregate.IsOrderedSet(c.spec.Name) && i < c.spec.Order[0].Column; i++ {
			b.regroup(c.args[i]) // a direct argument has one value for each group
		}
	}
}

func (g *grouping) keys(set keySet) (keys logical.Set) {
	for _, key := range set {
		keys.Add(g.columns[key])
	}
	return keys
}

// aggregateInputs computes the operands of the block's aggregates.
func (b *block) aggregateInputs() (calls []logical.Call) {
	var operands []*expr.Expr
	for _, c := range b.aggregates {
		if c.spec.Name != "" {
			operands = append(operands, c.operands()...)
		}
	}
	columns := b.columns(operands...)
	for _, c := range b.aggregates {
		if c.spec.Name == "" {
			continue
		}
		call := logical.Call{Result: c.result, Spec: c.spec, Args: columns[:len(c.args)]}
		if columns = columns[len(c.args):]; c.filter != nil {
			call.Filter, columns = columns[0], columns[1:]
		}
		calls = append(calls, call)
	}
	return calls
}

// markSet gives one set's groups NULL for the other keys and their values of GROUPING, and enters them in the union of all sets.
func (b *block) markSet(groups *logical.Node, g *grouping, set keySet, union *logical.Union) *logical.Node {
	keys, marks := g.keys(set), &logical.Map{}
	for _, c := range logical.SetOf(g.columns...).Without(keys).List() {
		marks.Columns, marks.Exprs = append(marks.Columns, c), append(marks.Exprs, expr.Null(b.Type(c)))
	}
	for _, c := range b.aggregates {
		if c.spec.Name == "" {
			marks.Columns, marks.Exprs = append(marks.Columns, c.result), append(marks.Exprs, g.mask(c, keys))
		}
	}
	if len(marks.Columns) > 0 {
		groups = logical.New(marks, groups)
	}
	union.Columns = groups.Outputs().List()
	union.Sources = append(union.Sources, slices.Clone(union.Columns))
	return groups
}

func (g *grouping) mask(c *aggregateCall, keys logical.Set) *expr.Expr {
	var mask int64
	for _, arg := range c.args {
		key := g.find(arg)
		if key < 0 {
			panic(errorAt(arg.Pos, pgerrcode.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level"))
		}
		mask = mask<<1 | vector.BoolWord(!keys.Has(g.columns[key]))
	}
	return expr.Word(vector.Int4, mask)
}

func (g *grouping) find(e *expr.Expr) int {
	e = g.asWritten(e)
	return slices.IndexFunc(g.exprs, func(key *expr.Expr) bool { return expr.Equal(g.asWritten(key), e) })
}

// groupingSets returns the sets that an item of GROUP BY stands for.
func (b *block) groupingSets(g *grouping, item ast.Expr, targets []output) (sets []keySet) {
	compound, ok := item.(*ast.GroupingSet)
	if !ok {
		var set keySet
		for _, e := range fieldsOf(item) {
			set = append(set, b.groupKey(g, e, targets))
		}
		return []keySet{set}
	}
	if compound.Kind != "sets" {
		sets = []keySet{nil}
	}
	for _, member := range compound.Members {
		switch own := b.groupingSets(g, member, targets); compound.Kind {
		case "rollup":
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], own[0]))
		case "cube":
			sets = product(sets, []keySet{own[0], nil}, compound.Pos)
		default:
			sets = append(sets, own...)
		}
	}
	return sets
}

func product(left, right []keySet, pos sqlerr.Pos) (sets []keySet) {
	if len(left)*len(right) > maxGroupingSets {
		panic(errorAt(pos, pgerrcode.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets))
	}
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

// groupKey adds a key to the grouping, and returns its place. A column of FROM wins over a name in the select list.
func (b *block) groupKey(g *grouping, e ast.Expr, targets []output) int {
	target := -1
	if ref, isName := e.(*ast.ColumnRef); !isName || b.find(ref) == nil {
		target = targetFor(e, targets, "GROUP BY")
	}
	var key *expr.Expr
	if listed := b.repeatedItem(e); target < 0 && listed != nil {
		key = b.typed(listed)
		b.requireUngrouped(key)
	} else if target < 0 {
		key = b.typed(b.within("GROUP BY", e))
	} else {
		key = b.typed(targets[target].value)
		targets[target].value = key
		b.requireUngrouped(key)
	}
	requireComparable(key, "equality")
	if g.find(key) < 0 {
		g.exprs = append(g.exprs, key)
	}
	return g.find(key)
}

// requireUngrouped refuses an item of the select list as a key if it can only be computed from groups.
func (b *block) requireUngrouped(key *expr.Expr) {
	reads := logical.ColumnsIn(key)
	for _, d := range slices.Backward(b.deferred) {
		if reads.Has(d.column) && d.set == nil {
			d.forbidIn("GROUP BY")
			reads = reads.With(logical.ColumnsIn(d.operands...))
		}
	}
	for _, c := range b.aggregates {
		if reads.Has(c.result) {
			panic(errorAt(c.pos, pgerrcode.GroupingError, "aggregate functions are not allowed in GROUP BY"))
		}
	}
}

// regroup returns, for an expression over the rows of FROM, the same over the block's groups if it has them.
func (b *block) regroup(e *expr.Expr) *expr.Expr {
	if b.grouping == nil {
		return e
	}
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if key := b.grouping.find(e); key >= 0 && (e.Op != expr.OpConstant || b.grouping.only == nil) {
			return b.readAt(b.grouping.columns[key], e.Pos)
		}
		if e.Op == expr.OpColumn {
			b.requireGrouped(e)
		}
		return nil
	})
}

// requireGrouped refuses a column of FROM that is no key, unless its table's primary key is, which makes it one.
func (b *block) requireGrouped(column *expr.Expr) {
	f, g := b.fieldOf(column.Index), b.grouping
	if f == nil || slices.Contains(g.columns, f.column) {
		return
	}
	if g.only == nil || len(f.key) == 0 || !logical.SetOf(g.columns...).Covers(logical.SetOf(f.key...)) {
		name := f.name
		if f.table != "" {
			name = f.table + "." + name
		}
		panic(errorAt(column.Pos, pgerrcode.GroupingError, "column %q must appear in the GROUP BY clause or be used in an aggregate function", name))
	}
	g.exprs, g.columns, g.only.Keys = append(g.exprs, column), append(g.columns, f.column), append(g.only.Keys, f.column)
}

// fieldsOf treats a plain value as a row of one.
func fieldsOf(e ast.Expr) []ast.Expr {
	if row, ok := e.(*ast.Row); ok {
		return row.Fields
	}
	return []ast.Expr{e}
}
