package bind

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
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
	q.Emit, q.Reset = b.trigger(emit.Trigger, "EMIT"), b.trigger(emit.Reset, "RESET")
	return q, nil
}

func (b *Binder) trigger(trigger *ast.Trigger, clause string) plan.Trigger {
	if trigger == nil {
		return plan.Trigger{}
	}
	if trigger.Every != nil {
		return b.timedTrigger(trigger.Every, "the interval of "+clause+" EVERY")
	}
	signal, _ := b.lookup(trigger.Signal)
	if signal.Kind != ast.Stream {
		panic(errorAt(trigger.Signal.Pos, pgerrcode.WrongObjectType, "%s ON needs a stream, and %q is not one", clause, signal.Name))
	}
	if signal.IsExternal() {
		panic(sqlerr.Unsupported("a signal with a connector and no retention").At(trigger.Signal.Pos).
			WithDetail("Its rows have no place among the writes to other relations.").WithHint("Give it a retention, so that they are stored."))
	}
	return plan.Trigger{Signal: signal.ID}
}

func (b *Binder) timedTrigger(every ast.Expr, what string) plan.Trigger {
	period := b.interval(every, what)
	if checkLength(period, what, 1, every.Position()); period.Months != 0 && (period.Days != 0 || period.Micros != 0) {
		panic(sqlerr.Unsupported("%s with both months and shorter parts", what).At(every.Position()))
	}
	return plan.Trigger{Every: window.Length(period), Months: period.Months}
}
