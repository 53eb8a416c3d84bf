package session

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/write"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// mostScanned is the size of relation beside whose scan planning costs nothing, so it may as well know the arguments.
const mostScanned = 4 * vector.BatchRows

// A basis is all that planning reads of a session. Privileges are checked in planning, so a plan is tied to its permits too.
type basis struct {
	catalog  *catalog.Catalog
	permits  *permit.Permits
	settings string
}

func (x *execution) basis() basis { return basis{x.txn.Catalog, x.began, x.planning} }

// A keptPlan serves the executions of one statement, whatever their arguments, for as long as its basis holds.
type keptPlan struct {
	basis
	sizes     map[*catalog.Object]float64 // as estimated for it
	variables *expr.Variables
	uses      []permit.Use
	// usable is false if the statement is better planned each time, and while an execution is paused in the plan.
	usable bool

	read    *planner.Plan
	columns []vector.Column

	change *bind.Change
	graphs map[*logical.Query]*plan.Graph
	rules  map[bool]write.Rules // by whether the rows are updated

	spares map[*plan.Graph]*flow.Spare
}

func isPlanned(tree ast.Statement) bool {
	switch tree := tree.(type) {
	case *ast.Read:
		return tree.Emit.Mode == ast.NoEmit
	case *ast.Insert, *ast.Update, *ast.Delete:
		return true
	}
	return false
}

// borrowPlan has the execution use the statement's own plan, if one suits it. returnPlan must follow.
// A statement that runs only once is not worth the attempt.
func (x *execution) borrowPlan(st *Statement) bool {
	if st.runs++; st.runs == 1 || !isPlanned(st.tree) {
		return false
	}
	if st.kept == nil || x.isOutdated(st.kept) {
		st.kept = x.keep(st.tree)
	}
	if !st.kept.usable || !st.kept.variables.Assign(x.binder.Args, x.binder.Now, x.zone) {
		return false
	}
	x.kept, x.guard.Uses, st.kept.usable = st.kept, st.kept.uses, false
	return true
}

func (x *execution) returnPlan() {
	if x.kept != nil {
		x.kept.usable = true
	}
}

func (x *execution) isOutdated(k *keptPlan) bool {
	const drift, slack = 2, 100
	if k.basis != x.basis() {
		return true
	}
	for o, then := range k.sizes {
		if now := x.estimateRows(o); now > drift*then+slack || then > drift*now+slack {
			return true
		}
	}
	return false
}

// keep plans a statement with variables. Any error is left for the plan of an execution to meet.
func (x *execution) keep(tree ast.Statement) *keptPlan {
	kinds := (&vector.Batch{Columns: x.binder.Args}).Kinds()
	k := &keptPlan{basis: x.basis(), variables: expr.NewVariables(kinds), sizes: map[*catalog.Object]float64{}, spares: map[*plan.Graph]*flow.Spare{}}
	b := *x.binder
	b.Scope = &pgcatalog.Scope{Catalog: x.scope.Catalog, User: x.scope.User, Database: x.scope.Database}
	b.Variables, b.Rows = k.variables, func(o *catalog.Object) float64 {
		k.sizes[o] = x.estimateRows(o)
		return k.sizes[o]
	}
	var err error
	if read, ok := tree.(*ast.Read); ok {
		err = k.planRead(&b, read)
	} else {
		err = k.planChange(&b, tree)
	}
	k.uses = slices.Clip(x.guard.Uses)
	k.usable = err == nil && !k.variables.Missed() && (k.variables.IsEmpty() || !k.scansMuch())
	return k
}

func (k *keptPlan) planRead(b *bind.Binder, read *ast.Read) error {
	q, err := b.Reading(read)
	if err == nil {
		k.columns = q.Shape()
		k.read, err = k.plan(q)
	}
	return err
}

func (k *keptPlan) planChange(b *bind.Binder, tree ast.Statement) (err error) {
	if k.change, err = b.Change(tree); err != nil {
		return err
	}
	k.graphs, k.rules = map[*logical.Query]*plan.Graph{}, map[bool]write.Rules{}
	for _, q := range k.change.Queries() {
		if q.Constants() != nil {
			continue
		}
		p, err := k.plan(q)
		if err != nil {
			return err
		}
		k.graphs[q] = p.Graph
	}
	k.rules[k.change.Updated], err = write.Compile(b, k.change.Target)
	if conflict := k.change.Conflict; err == nil && conflict != nil && conflict.Update != nil {
		k.rules[true], err = write.Compile(b, conflict.Target)
	}
	return err
}

func (k *keptPlan) plan(q *logical.Query) (*planner.Plan, error) {
	p, err := planner.Snapshot(q)
	if err == nil {
		k.spares[p.Graph] = new(flow.Spare)
	}
	return p, err
}

func (k *keptPlan) scansMuch() bool {
	isLargeScan := func(n plan.Node) bool {
		scan, ok := n.Op.(*plan.Scan)
		return ok && scan.Lookup == nil && scan.Relation >= catalog.FirstUserID && k.sizes[k.catalog.ByID(scan.Relation)] > mostScanned
	}
	for graph := range k.spares {
		if slices.ContainsFunc(graph.Nodes, isLargeScan) {
			return true
		}
	}
	return false
}

// BindChange returns the kept change, unless a wait for other statements has outlasted its definitions.
func (x *execution) BindChange(tree ast.Statement) (*bind.Change, error) {
	if x.kept != nil && x.kept.basis == x.basis() {
		x.kept.change.ForgetRows()
		return x.kept.change, nil
	}
	x.kept = nil
	return x.binder.Change(tree)
}

func (x *execution) graphOf(q *logical.Query) (*plan.Graph, error) {
	if x.kept != nil {
		return x.kept.graphs[q], nil
	}
	p, err := planner.Snapshot(q)
	if err != nil {
		return nil, err
	}
	return p.Graph, nil
}

func (x *execution) RulesFor(target bind.Target) (write.Rules, error) {
	if x.kept != nil {
		return x.kept.rules[target.Updated], nil
	}
	return write.Compile(x.binder, target)
}

func (x *execution) spareFor(graph *plan.Graph) *flow.Spare {
	if x.kept == nil {
		return nil
	}
	return x.kept.spares[graph]
}

// A keptDescription spares a client that sends one text again and again.
type keptDescription struct {
	basis
	declared []vector.Kind
	Description
	err error
}
