package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/match"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A recognition is a MATCH_RECOGNIZE while it is bound.
type recognition struct {
	input     *block
	op        *logical.Match
	variables []string
}

func (b *Binder) matchRecognize(item *ast.Match, env environment) source {
	r := recognition{input: b.newBlock(environment{ctes: env.ctes}, aliased(b.from(item.Input, env, nil), item.InputAlias)), op: &logical.Match{Pos: item.Pos}}
	fields := r.partition(item.PartitionBy)
	r.order(item.OrderBy)
	r.op.Pattern = r.pattern(item.Pattern)
	if err := r.op.Pattern.Check(); err != nil {
		panic(sqlerr.From(err).At(item.Pos))
	}
	if item.Within != nil {
		r.op.Within = b.length(item.Within, "WITHIN", 1)
	}
	if r.op.Skip.To = match.Landing(item.SkipTo); item.SkipVariable.Name != "" {
		r.op.Skip.Variable = r.variable(item.SkipVariable)
	}
	r.define(item.Define)
	fields = append(fields, r.measures(item.Measures)...)
	return source{node: logical.New(r.op, r.input.node), fields: fields}
}

func (r *recognition) partition(refs []*ast.ColumnRef) (fields []field) {
	var keys logical.Set
	for _, ref := range refs {
		key := r.input.columnRef(ref)
		requireComparable(key, "equality")
		keys.Add(key.Index)
		fields = append(fields, field{name: ref.Name, column: key.Index})
	}
	r.op.Partition = keys.List()
	return fields
}

func (r *recognition) order(keys []ast.Order) {
	for i, key := range keys {
		e := r.input.expr(key.Expr)
		if requireComparable(e, "ordering"); i == 0 {
			requireEventTime(vector.Column{Name: r.input.fieldOf(e.Index).name, Type: e.Type}, e.Pos)
		}
		if i == 0 && key.Descending {
			panic(sqlerr.Unsupported("MATCH_RECOGNIZE in descending order of time").At(e.Pos))
		}
		r.op.Order = append(r.op.Order, vector.SortKey{Column: e.Index, Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
}

// pattern numbers the variables as they first appear.
func (r *recognition) pattern(written *ast.Pattern) *match.Pattern {
	p := &match.Pattern{Kind: match.Kind(written.Kind), Min: written.Min, Max: written.Max, Reluctant: written.Reluctant}
	if name := written.Variable; p.Kind == match.One {
		if !slices.Contains(r.variables, name.Name) {
			r.variables = append(r.variables, name.Name)
		}
		if p.Variable = r.variable(name); p.Variable == match.MaxVariables {
			panic(errorAt(name.Pos, pgerrcode.ProgramLimitExceeded, "a pattern may have at most %d variables", match.MaxVariables))
		}
	}
	for _, part := range written.Parts {
		p.Parts = append(p.Parts, r.pattern(part))
	}
	return p
}

func (r *recognition) variable(name ast.Ident) int {
	variable := slices.Index(r.variables, name.Name)
	if variable < 0 {
		panic(errorAt(name.Pos, pgerrcode.UndefinedTable, "pattern variable %q does not exist", name.Name).Suggest(name.Name, r.variables))
	}
	return variable
}

func (r *recognition) define(definitions []ast.Definition) {
	r.op.Conditions = make([]plan.Formula, len(r.variables))
	for _, d := range definitions {
		variable := r.variable(d.Variable)
		if len(r.op.Conditions[variable].Exprs) > 0 {
			panic(errorAt(d.Variable.Pos, pgerrcode.DuplicateAlias, "pattern variable %q is defined more than once", d.Variable.Name))
		}
		n := r.navigation("DEFINE", variable)
		n.add(must(n.Condition("DEFINE", n.expr(d.Condition))))
		r.op.Conditions[variable] = n.formula
	}
}

func (r *recognition) measures(targets []ast.Target) (fields []field) {
	n := r.navigation("MEASURES", match.Any)
	for _, target := range targets {
		value := n.add(n.typed(n.expr(target.Expr)))
		result := n.NewColumn(target.Alias, value.Type)
		r.op.Results, fields = append(r.op.Results, result), append(fields, field{name: target.Alias, column: result})
		if value.Op == expr.OpColumn && r.readsTime(n.formula.Reads[value.Index]) {
			r.op.Times = append(r.op.Times, result)
		}
	}
	r.op.Measures = n.formula
	return fields
}

func (r *recognition) readsTime(read plan.MatchRead) bool {
	return read.Aggregate == nil && read.Back == 0 && logical.Uncast(read.Args[0]) == r.op.Order[0].Column
}
