package session

import (
	"context"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// An execution is one statement while it runs. Its exported methods serve packages permit, write and define.
type execution struct {
	*Session
	statement *Statement
	ctx       context.Context
	client    Client
	binder    *bind.Binder
	kept      *keptPlan // if set, there is nothing to bind
	scope     pgcatalog.Scope
	// state is what it reads, besides its transaction's own changes. It is pinned until release.
	state   *runtime.State
	pinned  bool
	isQuery bool
	// began has its rights as of the last refresh.
	began *permit.Permits
	guard permit.Guard
	actions
}

func (s *Session) begin(ctx context.Context, st *Statement, client Client) (*execution, error) {
	if s.Status() == Failed && !recovers(st.tree) {
		return nil, ErrAborted
	}
	x := &execution{Session: s, statement: st, ctx: ctx, client: client, binder: new(bind.Binder), isQuery: isQuery(st.tree)}
	x.guard.Session = x
	x.binder.Zone, x.binder.Rows, x.binder.Session = s.zone, x.estimateRows, s
	x.binder.Draw, x.binder.Permit, x.binder.Infer = x.draw, x.guard.Permit, x.infer
	x.binder.GoFunctions = s.runtime.GoFunctions
	if err := x.Refresh(); err != nil && !recovers(st.tree) {
		x.release()
		return nil, err
	}
	return x, nil
}

func (x *execution) Context() context.Context  { return x.ctx }
func (x *execution) Work() *pending.Work       { return &x.txn.Work }
func (x *execution) Catalog() *catalog.Catalog { return x.txn.Catalog }
func (x *execution) State() *runtime.State     { return x.state }

func (x *execution) layers(o *catalog.Object) []relation.Layer { return x.txn.Layers(x.state, o) }

// Refresh has the statement read the latest state that it may, in a new transaction if there is none.
func (x *execution) Refresh() error {
	x.release()
	txn := x.transaction()
	x.state, x.pinned = x.pin(txn), true
	x.binder.Now = datetime.FromTime(txn.began)
	own, err := txn.Rebase(x.state.Catalog)
	if err == nil {
		_, resets := x.statement.tree.(*ast.Discard)
		if x.began = x.Permits(); x.isQuery && !resets {
			err = x.began.Lapsed
		}
		x.binder.Catalog = x.searching(own)
		x.scope = pgcatalog.Scope{Catalog: x.binder.Catalog, User: x.User(), Database: x.Database(), Storage: x, Statement: x}
		x.binder.Scope = &x.scope
	}
	return err
}

// searched is a session's latest catalog with its search path.
type searched struct {
	basis
	withPath *catalog.Catalog
}

func (x *execution) searching(own *catalog.Catalog) *catalog.Catalog {
	if x.searched.basis != x.basis() {
		x.searched = searched{x.basis(), own.Searching(x.Permits().Usable(x.path))}
	}
	return x.searched.withPath
}

// release lets the history that the statement could read be compacted.
func (x *execution) release() {
	if x.pinned {
		x.pinned = false
		x.runtime.Unpin(x.state)
	}
}

// estimateRows guesses the size of a relation.
func (x *execution) estimateRows(o *catalog.Object) float64 {
	const unknown = 1e6
	if o.IsExternal() {
		return unknown
	}
	if o.IsBuiltIn() {
		return float64(x.scope.Estimate(o))
	}
	var live int64
	for _, layer := range x.layers(o) {
		rows, retractions := layer.Log.Size()
		live += rows - 2*retractions
	}
	return float64(live)
}

func (x *execution) Notice(notice *sqlerr.Error) error { return x.notify(x.client, notice) }

// notify sends a notice, unless the client has asked for none.
func (s *Session) notify(client Client, notice *sqlerr.Error) error {
	if level := s.Setting(setting.MinMessages); level == "warning" && !notice.IsWarning() || level == "error" {
		return nil
	}
	return client.Notice(notice)
}
