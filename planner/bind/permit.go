package bind

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// use asks for privileges on an object that the statement names. As in PostgreSQL, one that is only described needs none.
func (b *Binder) use(o *catalog.Object, wanted catalog.Privileges) {
	if b.Permit == nil || b.Describing {
		return
	}
	if err := b.Permit(o, wanted); err != nil {
		panic(sqlerr.From(err))
	}
}

// changedRows binds the table of an UPDATE or DELETE, which needs SELECT only if an expression reads a column.
func (b *Binder) changedRows(w ast.Write) source {
	defer func(permit func(*catalog.Object, catalog.Privileges) error) { b.Permit = permit }(b.Permit)
	b.Permit = nil
	return aliased(b.tableRef(w.Table, environment{}), ast.Alias{Name: w.Alias})
}

// guard makes any later reading of the source's columns need SELECT on a relation.
func (s source) guard(o *catalog.Object) {
	for i := range s.fields {
		s.fields[i].guarded = o
	}
}

// useField is called for each field that an expression reads.
func (b *Binder) useField(f *field) {
	if f.guarded != nil {
		b.use(f.guarded, catalog.Select)
	}
}
