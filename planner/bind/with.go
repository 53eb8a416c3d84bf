package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A cte is a member of a WITH clause, and through earlier, all the others in sight.
type cte struct {
	name    string
	earlier *cte
	// read gives the rows to one reference.
	read func(ast.Name) source
}

func (c *cte) named(name string) *cte {
	for c != nil && c.name != name {
		c = c.earlier
	}
	return c
}

func (b *Binder) with(with ast.With, env environment) environment {
	for i, member := range with.CTEs {
		if slices.ContainsFunc(with.CTEs[:i], func(other ast.CTE) bool { return other.Name.Name == member.Name.Name }) {
			panic(errorAt(member.Name.Pos, pgerrcode.DuplicateAlias, "WITH query name %q specified more than once", member.Name.Name))
		}
		var r relation
		if with.Recursive {
			r = b.recursive(member, env)
		} else {
			r = b.query(member.Query, env)
		}
		defined := aliased(b.asSource(r), ast.Alias{Name: member.Name.Name, Columns: member.Columns})
		env.ctes = &cte{member.Name.Name, env.ctes, b.shared(defined)}
	}
	return env
}

// shared returns what makes references to a source that is computed once.
func (b *Binder) shared(s source) func(ast.Name) source {
	sources := logical.KeyColumns(s.order)
	for _, f := range s.fields {
		sources = append(sources, f.column)
	}
	refer := logical.Share(s.node)
	return func(ast.Name) source {
		columns := b.Copies(sources)
		own := source{refer(columns, sources), slices.Clone(s.fields), s.tables, slices.Clone(s.order)}
		for i := range own.order {
			own.order[i].Column = columns[i]
		}
		for i := range own.fields {
			own.fields[i].column = columns[len(own.order)+i]
		}
		return own
	}
}

// recursive binds a member of WITH RECURSIVE, which need not refer to itself.
func (b *Binder) recursive(member ast.CTE, env environment) relation {
	name, q := member.Name.Name, member.Query
	refuse := func(message string) func(ast.Name) source {
		return func(ref ast.Name) source { panic(errorAt(ref.Pos, pgerrcode.InvalidRecursion, message, name)) }
	}
	self := &cte{name, env.ctes, refuse("recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term")}
	env.ctes = self
	union, ok := q.Body.(*ast.SetOperation)
	if !ok || union.Op != "UNION" {
		return b.query(q, env)
	}
	env = b.with(q.With, env)
	self.read = refuse("recursive reference to query %q must not appear within its non-recursive term")
	seed := b.query(union.Left, env)
	seedColumns := b.settle(&seed)

	op, used := &logical.Recursion{Distinct: !union.All, Pos: member.Name.Pos}, false
	self.read = func(ast.Name) source {
		used, self.read = true, refuse("recursive reference to query %q must not appear more than once")
		working := b.renumbered(seed, nil)
		working.node = logical.New(&logical.Working{Of: op, Columns: outputColumns(working.outputs)})
		return aliased(b.asSource(working), ast.Alias{Name: name, Columns: member.Columns})
	}
	step := b.query(union.Right, env)
	if !used {
		return b.limited(b.sorted(b.setOperation(union, seed, step), q.OrderBy, env), q, env)
	}
	if len(q.OrderBy) > 0 || q.Limit != nil || q.Offset != nil {
		panic(sqlerr.Unsupported("ORDER BY, LIMIT or OFFSET in a recursive query").At(member.Name.Pos))
	}
	op.Sources = [][]logical.Column{seedColumns, b.coerce(&step, recursionTypes(name, seed, step))}
	r := b.renumbered(seed, logical.New(op, seed.node, step.node))
	op.Columns = outputColumns(r.outputs)
	for i := 0; op.Distinct && i < len(seed.outputs); i++ {
		requireComparable(seed.outputs[i].value, "equality")
	}
	return r
}

// renumbered returns outputs like r's, in new columns of another node.
func (b *Binder) renumbered(r relation, n *logical.Node) relation {
	renamed := relation{node: n}
	for _, o := range r.outputs {
		renamed.outputs = append(renamed.outputs, output{o.name, b.Read(b.NewColumn(o.name, o.value.Type))})
	}
	return renamed
}

func recursionTypes(name string, seed, step relation) []vector.Type {
	types := commonTypes("UNION", seed, step)
	for i, o := range seed.outputs {
		if types[i].Kind != o.value.Type.Kind {
			panic(errorAt(o.value.Pos, pgerrcode.DatatypeMismatch,
				"recursive query %q column %d has type %s in non-recursive term but type %s overall", name, i+1, o.value.Type, types[i]).
				WithHint("Cast the output of the non-recursive term to the correct type."))
		}
	}
	return types
}
