package bind

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Reading binds a query whose rows go to a client.
func (b *Binder) Reading(read *ast.Read) (*logical.Query, error) {
	b.Continuous = read.Emit.Mode != ast.NoEmit
	q, err := b.Emitting(read.Query, read.Emit)
	if err == nil && q.Lasting && !q.Final {
		q.Op = b.NewColumn("_op", vector.Text.Type())
	}
	return q, err
}

// Emitting binds a query with its EMIT clause, which may be none.
func (b *Binder) Emitting(query *ast.Query, emit ast.Emit) (_ *logical.Query, err error) {
	defer sqlerr.Recover(&err)
	r := b.query(query, environment{})
	q := b.finish(r)
	q.Limit = r.limit
	q.Final = emit.Mode == ast.EmitOnWindowClose && emit.Lateness == nil
	q.Early = emit.Mode != ast.EmitOnWindowClose && emit.Mode != ast.NoEmit
	if emit.Lateness != nil {
		q.Lateness = b.length(emit.Lateness, "ALLOWED LATENESS", 0)
	}
	if emit.Trigger != nil || emit.Reset != nil {
		return nil, sqlerr.Unsupported("EMIT EVERY, EMIT ON a signal or RESET").At(emit.Pos)
	}
	return q, nil
}
