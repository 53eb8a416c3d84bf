// Package physical turns an optimized logical plan into a graph of operators, with positions for columns and
// exchanges between workers.
package physical

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// A Builder adds nodes to a graph.
type Builder struct {
	*logical.Query
	Graph *plan.Graph
	// Layouts has the columns of each node's output, for EXPLAIN. One that holds state is zero.
	Layouts [][]logical.Column

	placements []placement // of each node
	shared     map[*logical.Shared]Rows
	known      map[string]int // nodes by their stored form, if equal ones are to be merged
	round      *round         // set while a recursion's step is built
}

// Rows is a node's output. Several columns may have one place in it.
type Rows struct {
	node    int
	columns []logical.Column
	places  []int
	// sorted, if set, is the order in which the rows come, all on the first worker.
	sorted []vector.SortKey
}

// New returns a builder with an empty graph.
func New(q *logical.Query) *Builder {
	b := &Builder{Query: q, Graph: &plan.Graph{Zone: q.Zone.Name(), Triggers: q.Triggers}, shared: map[*logical.Shared]Rows{}}
	const usual = 8
	b.Graph.Nodes, b.Layouts, b.placements = make([]plan.Node, 0, usual), make([][]logical.Column, 0, usual), make([]placement, 0, usual)
	if repeatsWork(q) {
		b.known = map[string]int{}
	}
	return b
}

// repeatsWork reports whether the query scans a relation twice, and is long enough for that to matter.
func repeatsWork(q *logical.Query) (repeats bool) {
	var scanned []uint64
	q.Root.Walk(func(n *logical.Node) {
		if scan, ok := n.Op.(*logical.Scan); ok && (q.Lasting || scan.Rows > 4*vector.BatchRows) {
			repeats, scanned = repeats || slices.Contains(scanned, scan.Object.ID), append(scanned, scan.Object.ID)
		}
	})
	return repeats
}

// Lower adds the nodes that compute n, with at least its Needed columns.
func (b *Builder) Lower(n *logical.Node) Rows {
	if b.round != nil && !n.ReadsRoundOf(b.round.of) {
		return b.feed(n)
	}
	switch op := n.Op.(type) {
	case *logical.Scan:
		return b.scan(op, nil)
	case *logical.Values:
		return b.add(&plan.Values{Rows: op.Rows}, op.Columns)
	case *logical.Map:
		return b.extend(b.Lower(n.Inputs[0]), op, n.Needed)
	case *logical.Filter:
		return b.filter(n, op)
	case *logical.During:
		return b.during(n, op)
	case *logical.Union:
		return b.union(n, op)
	case *logical.Ref:
		if _, done := b.shared[op.Shared]; !done {
			b.shared[op.Shared] = b.Lower(op.Shared.Node)
		}
		return b.shared[op.Shared].renamed(op.Columns, op.Sources)
	case *logical.Expand:
		return b.expand(n, op)
	case *logical.Join:
		return b.join(n, op)
	case *logical.Aggregate:
		return b.aggregate(n, op)
	case *logical.Window:
		return b.window(n, op)
	case *logical.CountWindow:
		return b.countWindow(n, op)
	case *logical.TopN:
		return b.topN(n, op)
	case *logical.Over:
		return b.over(n, op)
	case *logical.Match:
		return b.match(n, op)
	case *logical.Recursion:
		return b.recursion(n, op)
	case *logical.Working:
		return b.add(&plan.Feed{}, op.Columns)
	}
	panic(fmt.Sprintf("no lowering for %T", n.Op))
}

// add adds a node whose output is the given columns.
func (b *Builder) add(op plan.Op, layout []logical.Column, from ...plan.Edge) Rows {
	return b.addNode(plan.Node{Op: op, From: from, Kinds: b.Kinds(layout)}, layout)
}

func (b *Builder) addNode(n plan.Node, layout []logical.Column) Rows {
	r := Rows{node: len(b.Graph.Nodes), columns: layout, places: vector.Positions(len(layout))}
	placed := b.place(&n)
	if b.known != nil && mergeable(n.Op) {
		form, _ := json.Marshal(n) // a plan is plain data
		if same, found := b.known[string(form)]; found {
			r.node = same
			return r
		}
		b.known[string(form)] = r.node
	}
	b.Graph.Nodes, b.Layouts = append(b.Graph.Nodes, n), append(b.Layouts, layout)
	b.placements = append(b.placements, placed)
	return r
}

// mergeable reports whether two nodes with the same stored form give the same rows.
func mergeable(op plan.Op) bool {
	switch op := op.(type) {
	case *plan.Scan:
		return op.Lookup == nil
	case *plan.Project:
		return !slices.ContainsFunc(op.Exprs, (*expr.Expr).Volatile)
	case *plan.Filter:
		return !op.Condition.Volatile()
	case *plan.Join:
		return op.Condition == nil || !op.Condition.Volatile()
	case *plan.Recursion:
		return false
	}
	return true
}

// place returns where a column is, or plan.None for no column.
func (r Rows) place(c logical.Column) int {
	if c == 0 {
		return plan.None
	}
	return r.places[slices.Index(r.columns, c)]
}

func (r Rows) placesOf(columns []logical.Column) []int {
	places := make([]int, len(columns))
	for i, c := range columns {
		places[i] = r.place(c)
	}
	return places
}

func (r Rows) sortKeys(keys []vector.SortKey) []vector.SortKey {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Column = r.place(keys[i].Column)
	}
	return keys
}

// positional returns e with positions for its columns.
func (r Rows) positional(e *expr.Expr) *expr.Expr {
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpColumn {
			return expr.Column(r.place(e.Index), e.Type)
		}
		return nil
	})
}

func (r Rows) renamed(columns, sources []logical.Column) Rows {
	return Rows{node: r.node, columns: columns, places: r.placesOf(sources)}
}

func (r Rows) forward() plan.Edge { return plan.Edge{Node: r.node} }

func (r Rows) gathered() plan.Edge { return plan.Edge{Node: r.node, Exchange: plan.Gather} }

// keyed sends rows by their first columns or, with none, all to one worker.
func (r Rows) keyed(keys int) plan.Edge {
	if keys == 0 {
		return r.gathered()
	}
	return plan.Edge{Node: r.node, Exchange: plan.Keyed, Keys: vector.Positions(keys)}
}

// Arrange returns rows that have just the given columns, in that order.
func (b *Builder) Arrange(r Rows, layout []logical.Column) Rows {
	exprs := make([]*expr.Expr, len(layout))
	for i, c := range layout {
		exprs[i] = b.Read(c)
	}
	return b.project(r, layout, exprs)
}

func (b *Builder) project(r Rows, layout []logical.Column, exprs []*expr.Expr) Rows {
	op, unchanged := &plan.Project{Exprs: make([]*expr.Expr, len(exprs))}, len(exprs) == len(b.Graph.Nodes[r.node].Kinds)
	for i, e := range exprs {
		op.Exprs[i] = r.positional(e)
		unchanged = unchanged && e.Op == expr.OpColumn && op.Exprs[i].Index == i
	}
	projected := Rows{node: r.node, columns: layout, places: vector.Positions(len(layout))}
	if !unchanged {
		projected = b.add(op, layout, r.forward())
	}
	projected.sorted = r.sorted
	return projected
}

// keysFirst returns the keys, and then the other columns of a set.
func keysFirst(keys []logical.Column, all logical.Set) []logical.Column {
	return slices.Concat(keys, all.Without(logical.SetOf(keys...)).List())
}

// mode says what a stateful operator over the given inputs must expect.
func (b *Builder) mode(inputs ...*logical.Node) plan.Mode {
	switch {
	case !b.Lasting:
		return plan.Once
	case slices.ContainsFunc(inputs, func(n *logical.Node) bool { return n.Traits.Changes != "" }):
		return plan.Retracting
	}
	return plan.Appending
}
