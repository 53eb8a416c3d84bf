package session

import (
	"time"

	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/system"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

var explainColumns = textColumns("QUERY PLAN")

func (x *execution) explain(explain *ast.Explain) (err error) {
	var lines []string
	switch statement := explain.Statement.(type) {
	case *ast.Read:
		lines, err = x.explainRead(explain, statement)
	case *ast.CreateQuery:
		lines, err = x.explainCreate(explain, statement)
	default:
		lines, err = x.explainRunning(explain)
	}
	if err != nil {
		return err
	}
	var rows [][]string
	for _, line := range lines {
		rows = append(rows, []string{line})
	}
	return x.sendText(explainColumns, rows)
}

func (x *execution) explainRead(explain *ast.Explain, read *ast.Read) ([]string, error) {
	if explain.Analyze && read.Emit.Mode != ast.NoEmit {
		return nil, sqlerr.Unsupported("EXPLAIN ANALYZE of a continuous query").At(read.Emit.Pos).WithDetail("It would not end.").
			WithHint("Leave out EMIT, or create a materialized view and use EXPLAIN ANALYZE MATERIALIZED VIEW.")
	}
	began := time.Now()
	p, _, err := x.planRead(read)
	if err != nil {
		return nil, err
	}
	if !explain.Analyze {
		return p.Explain(), nil
	}
	run := system.Run{Plan: p, Planning: time.Since(began)}
	err = x.runSnapshot(flow.Snapshot{Graph: p.Graph, Output: func(*vector.Batch) error { return nil }, Figures: &run.Nodes})
	run.Execution = time.Since(began) - run.Planning
	return run.Explain(explain), err
}

func (x *execution) explainCreate(explain *ast.Explain, create *ast.CreateQuery) ([]string, error) {
	if explain.Analyze {
		return nil, sqlerr.Unsupported("EXPLAIN ANALYZE CREATE %s", create.Kind).
			WithHint("Analyze its query. Once a materialized view or sink exists, EXPLAIN ANALYZE takes its kind and name.")
	}
	p, err := x.editor().Plan(create)
	if err != nil {
		return nil, err
	}
	if p == nil {
		return nil, sqlerr.Unsupported("EXPLAIN CREATE %s", create.Kind).WithHint("Explain its query.")
	}
	return p.Explain(), nil
}

func (x *execution) explainRunning(explain *ast.Explain) ([]string, error) {
	if explain.Analyze { // or else a view that the same text created would not be running
		if err := x.CommitImplicit(); err != nil {
			return nil, err
		}
	}
	o, err := define.Find(x.binder.Catalog, explain.Kind, explain.Name, nil)
	if err == nil {
		err = define.CheckKind(o, explain.Kind, "EXPLAIN")
	}
	if err == nil {
		err = x.guard.RequireSight(o)
	}
	switch {
	case err != nil:
		return nil, err
	case !explain.Analyze:
		return planner.ExplainStored(o.Plan, x.binder.Catalog), nil
	case x.state.Stored(o.ID).Flow == nil:
		return nil, pending.ErrUncommitted(o)
	}
	return x.observer().Explain(x.ctx, x.state.Stored(o.ID)), x.ctx.Err()
}
