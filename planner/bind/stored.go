package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// maxInlined is the most views and function calls that one view or call may stand for.
const maxInlined = 10_000

// An expansion is stored SQL while it is bound.
type expansion struct {
	outer *expansion
	// object is the view or function that the SQL is, if it is one.
	object *catalog.Object
	// args are what a function's parameters stand for.
	args  []*expr.Expr
	names catalog.Names
	// defining says that the SQL is the statement's own, so that names is being gathered.
	defining bool
}

// enter binds SQL as part of an expansion.
func (b *Binder) enter(e *expansion, bind func()) {
	if e.outer = b.inside; e.outer == nil || e.outer.defining {
		b.expansions = 0
	}
	if b.expansions++; b.expansions > maxInlined {
		panic(sqlerr.New(pgerrcode.StatementTooComplex, "views and functions expand to more than %d others", maxInlined))
	}
	if e.object != nil && !e.defining {
		b.inline(e.object)
	}
	b.inside = e
	defer func() { b.inside = e.outer }()
	if !e.defining {
		defer e.unplace()
	}
	bind()
}

// Recall binds the stored query of a materialized view or sink again.
func (b *Binder) Recall(o *catalog.Object) (q *logical.Query, read *ast.Read, err error) {
	defer sqlerr.Recover(&err)
	b.Continuous, b.Zone = true, must(datetime.LoadZone(o.Zone))
	b.enter(&expansion{names: o.Names}, func() {
		read = must(parser.Parse(o.Query + "\n" + o.Emit))[0].(*ast.Read)
		q = must(b.Emitting(read.Query, read.Emit))
	})
	return q, read, nil
}

func (b *Binder) inline(o *catalog.Object) {
	for e := b.inside; e != nil; e = e.outer {
		if e.object != nil && e.object.ID == o.ID {
			panic(sqlerr.Unsupported("a %s that refers to itself", o.Noun()))
		}
	}
	if !slices.Contains(b.Inlined, o) {
		b.Inlined = append(b.Inlined, o)
	}
}

// unplace takes its position from an error that is unwinding: that is in the stored text, not the statement's.
func (e *expansion) unplace() {
	cause := recover()
	if err, ok := cause.(*sqlerr.Error); ok {
		unplaced := *err
		if unplaced.Pos = 0; e.object != nil && err.Where == "" {
			unplaced.Where = e.object.String()
		}
		cause = &unplaced
	}
	if cause != nil {
		panic(cause)
	}
}

// recalled returns what names meant in the stored SQL that is being bound, if any is.
func (b *Binder) recalled() (_ catalog.Names, stored bool) {
	if b.inside == nil || b.inside.defining {
		return nil, false
	}
	return b.inside.names, true
}

// gathered returns where the meaning of the statement's own names is kept.
func (b *Binder) gathered() catalog.Names {
	if b.inside != nil {
		return b.inside.names
	}
	if b.Names == nil {
		b.Names = catalog.Names{}
	}
	return b.Names
}

// lookup returns the object that a name means, and what its columns are called there.
func (b *Binder) lookup(name ast.Name) (*catalog.Object, []string) {
	written := name.Schema + "." + name.Name
	if names, stored := b.recalled(); stored {
		return b.Catalog.ByID(names[written].ID), names[written].Columns
	}
	o := must(b.Catalog.Relation(name))
	b.use(o, catalog.Select)
	columns := o.ColumnNames()
	b.gathered()[written] = catalog.Binding{ID: o.ID, Columns: columns}
	b.need(o)
	return o, columns
}

func functionKey(call *ast.Call) string { return "\x00" + call.Schema + "." + call.Name }

// overloads returns the SQL functions that a call may mean.
func (b *Binder) overloads(call *ast.Call) (functions []*catalog.Object) {
	names, stored := b.recalled()
	if !stored {
		return b.Catalog.Functions(call.Schema, call.Name)
	}
	for _, id := range names[functionKey(call)].Functions {
		functions = append(functions, b.Catalog.ByID(id))
	}
	return functions
}

// chose records which function a call means.
func (b *Binder) chose(call *ast.Call, f *catalog.Object) {
	_, stored := b.recalled()
	if !stored || b.inside.object == nil { // a default or check is run by the writer
		b.use(f, catalog.Execute)
	}
	if stored {
		return
	}
	if known := b.gathered()[functionKey(call)].Functions; !slices.Contains(known, f.ID) {
		b.gathered()[functionKey(call)] = catalog.Binding{Functions: append(known, f.ID)}
	}
	b.need(f)
}
