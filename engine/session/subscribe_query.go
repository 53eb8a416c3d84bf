package session

import (
	"fmt"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/subscription"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/sqlerr"
)

const hintMaterialize = "Subscribe to a materialized view of it."

// isComputed reports whether each reader works out a relation's rows for itself.
func isComputed(o *catalog.Object) bool {
	return o.Kind == ast.View && !o.IsBuiltIn() || o.IsExternal()
}

// subscribeByQuery runs SELECT * FROM relation EMIT CHANGES, and labels its rows.
func (x *execution) subscribeByQuery(subscribe *ast.Subscribe, o *catalog.Object, request subscription.Request) (tag string, err error) {
	if subscribe.After != nil {
		return "", sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "%s %q stores no changes to resume from", o.Noun(), o.Name).
			At(subscribe.After.Position()).WithHint(hintMaterialize)
	}
	if x.state.Catalog.ByID(o.ID) == nil {
		return "", pending.ErrUncommitted(o)
	}
	skipsRecords := !request.Snapshot && o.Kind == ast.Stream
	graph, err := x.planChanges(subscribe.Relation, skipsRecords)
	if err != nil {
		return "", err
	}
	if !request.Snapshot && !skipsRecords && x.readsConnector(graph) {
		return "", sqlerr.Unsupported("snapshot = false on a %s that reads a connector", o.Noun()).
			WithDetail("No one epoch has its contents.").WithHint(hintMaterialize)
	}
	if err := x.client.Columns(subscription.Columns(o), true); err != nil {
		return "", err
	}
	request.Snapshot = request.Snapshot || skipsRecords // no row is then of the contents
	counter := &rowCounter{Client: x.client}
	err = x.follow(graph, subscription.LabelsFor(o, request), counter.Rows)
	return fmt.Sprintf("SELECT %d", counter.rows), unlessEnough(err)
}

func (x *execution) planChanges(relation ast.Name, fromNow bool) (*plan.Graph, error) {
	all := &ast.Select{Targets: []ast.Target{{Expr: &ast.Star{}}}, From: &ast.TableRef{Name: relation}}
	read := &ast.Read{Query: &ast.Query{Body: all}, Emit: ast.Emit{Mode: ast.EmitChanges}}
	q, err := x.binder.Reading(read)
	if err != nil {
		return nil, err
	}
	p, err := planner.Continuous(q, read, fromNow)
	if err != nil {
		return nil, err
	}
	return p.Graph, nil
}

func (x *execution) readsConnector(graph *plan.Graph) bool {
	return slices.ContainsFunc(graph.Nodes, func(n plan.Node) bool {
		scan, is := n.Op.(*plan.Scan)
		return is && !scan.First && (scan.File != nil || x.binder.Catalog.ByID(scan.Relation).IsExternal())
	})
}
