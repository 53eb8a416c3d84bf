package logical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// OneRow returns a node with one row and no columns.
func OneRow() *Node { return New(&Values{Rows: &vector.Batch{Len: 1}}) }

// Where returns n with a filter, if there is any condition.
func Where(n *Node, conditions ...*expr.Expr) *Node {
	if len(conditions) == 0 {
		return n
	}
	return New(&Filter{Conditions: conditions}, n)
}

// Rename returns a node that gives only the sources of n, as columns.
func Rename(n *Node, columns, sources []Column) *Node {
	return New(&Union{Columns: columns, Sources: [][]Column{sources}}, n)
}

// Share turns n, in place, into a reference to what it was. another returns a reference to the same rows.
func Share(n *Node) (another func(columns, sources []Column) *Node) {
	body, outputs := *n, n.Outputs().List()
	shared := &Shared{Node: &body}
	another = func(columns, sources []Column) *Node {
		return New(&Ref{Shared: shared, Columns: slices.Clone(columns), Sources: slices.Clone(sources)})
	}
	*n = *another(outputs, outputs)
	return another
}

// Added returns the columns that the node itself makes.
func (n *Node) Added() (added Set) {
	switch op := n.Op.(type) {
	case *Scan:
		added.Add(op.Columns...)
		added.Add(op.Late, op.Proctime, op.Arrival)
	case *Values:
		added.Add(op.Columns...)
	case *Map:
		added.Add(op.Columns...)
	case *Aggregate:
		for _, call := range op.Calls {
			added.Add(call.Result)
		}
		if op.Window != nil {
			added.Add(op.Window.Bounds[:]...)
		}
	case *Window:
		if added.Add(op.Slice...); op.Slice == nil {
			added.Add(op.Bounds[:]...)
		}
	case *CountWindow:
		added.Add(op.ID)
	case *TopN:
		added.Add(op.Number)
	case *Over:
		added.Add(op.Results...)
	case *Match:
		added.Add(op.Results...)
	case *Expand:
		added.Add(op.Values...)
		added.Add(op.Ordinal)
	case *Union:
		added.Add(op.Columns...)
	case *Recursion:
		added.Add(op.Columns...)
	case *Ref:
		added.Add(op.Columns...)
	case *Working:
		added.Add(op.Columns...)
	}
	return added
}

// Outputs returns all the node's columns.
func (n *Node) Outputs() Set {
	outputs, passed := n.Added(), n.Inputs
	switch op := n.Op.(type) {
	case *Aggregate:
		outputs.Add(op.Keys...)
		passed = nil
	case *Match:
		outputs.Add(op.Partition...)
		passed = nil
	case *Union, *Recursion:
		passed = nil
	case *Join:
		if op.Kind == plan.Semi || op.Kind == plan.Anti {
			passed = passed[:1]
		}
	}
	for _, input := range passed {
		outputs.bits.Union(input.Outputs().bits)
	}
	return outputs
}

// Exprs returns the node's expressions, which may be replaced in place.
func (n *Node) Exprs() []*expr.Expr {
	switch op := n.Op.(type) {
	case *Map:
		return op.Exprs
	case *Filter:
		return op.Conditions
	case *Join:
		return op.Conditions
	}
	return nil
}

// Reads returns the columns that the node itself uses.
func (n *Node) Reads() Set {
	reads := ColumnsIn(n.Exprs()...)
	switch op := n.Op.(type) {
	case *Aggregate:
		reads.Add(op.Keys...)
		for _, call := range op.Calls {
			reads.Add(call.Args...)
			reads.Add(call.Filter)
		}
		reads.Add(op.Earliest)
		if w := op.Window; w != nil {
			reads.Add(w.Slice...)
			reads.Add(w.Earliest)
		}
	case *CountWindow:
		reads.Add(op.Partition...)
	case *Join:
		reads.Add(op.Times[:]...)
	case *Window:
		reads.Add(op.Time)
		reads.Add(op.Partition...)
	case *TopN:
		reads.Add(slices.Concat(op.Partition, KeyColumns(op.Order), op.Ties)...)
	case *Over:
		reads.Add(slices.Concat(op.Partition, KeyColumns(op.Order))...)
		for _, call := range op.Calls {
			reads.Add(call.Columns...)
			reads.Add(call.Filter, call.Frame.Key, call.Frame.Start.Value, call.Frame.End.Value)
		}
	case *Match:
		reads = op.reads()
	case *During:
		for _, bound := range op.Bounds {
			reads.Add(bound.Column)
		}
	case *Expand:
		reads.Add(op.Args...)
	case *Union:
		reads.Add(slices.Concat(op.Sources...)...)
	case *Recursion:
		reads.Add(slices.Concat(op.Sources...)...)
	}
	return reads
}

// KeyColumns returns the column of each key.
func KeyColumns(keys []vector.SortKey) []Column {
	columns := make([]Column, len(keys))
	for i, key := range keys {
		columns[i] = key.Column
	}
	return columns
}

// Free returns the columns that the tree reads from an enclosing query.
func (n *Node) Free() Set { return n.free(map[*Shared]Set{}) }

func (n *Node) free(known map[*Shared]Set) Set {
	if ref, ok := n.Op.(*Ref); ok {
		if _, seen := known[ref.Shared]; !seen {
			known[ref.Shared] = ref.Shared.Node.free(known)
		}
		return known[ref.Shared]
	}
	free := n.Reads()
	for _, input := range n.Inputs {
		free = free.Without(input.Outputs())
	}
	for _, input := range n.Inputs {
		free = free.With(input.free(known))
	}
	return free
}

// Walk visits every node once, those of shared sub-plans too, inputs first.
func (n *Node) Walk(visit func(*Node)) { n.walk(visit, map[*Shared]bool{}) }

func (n *Node) walk(visit func(*Node), seen map[*Shared]bool) {
	if ref, ok := n.Op.(*Ref); ok && !seen[ref.Shared] {
		seen[ref.Shared] = true
		ref.Shared.Node.walk(visit, seen)
	}
	for _, input := range n.Inputs {
		input.walk(visit, seen)
	}
	visit(n)
}

// CountRefs sets Refs on the shared sub-plans under n, and returns them, each after those that it reads.
func (n *Node) CountRefs() []*Shared {
	var all []*Shared
	seen := map[*Shared]bool{}
	n.Walk(func(n *Node) {
		if ref, ok := n.Op.(*Ref); ok {
			if !seen[ref.Shared] {
				seen[ref.Shared], ref.Shared.Refs, all = true, 0, append(all, ref.Shared)
			}
			ref.Shared.Refs++
		}
	})
	return all
}

// A Query is a tree and what is wanted of it.
type Query struct {
	*Space
	Root    *Node
	Columns []Column
	Names   []string
	// Order is that in which the rows are presented.
	Order []vector.SortKey
	// Lasting says that the inputs go on: it is a view, sink or continuous query.
	Lasting bool
	// Limit is the query's own LIMIT or OFFSET, if it has one.
	Limit *TopN
	// Op, if set, is the column that leads the result of a continuous query, and says what is added and retracted.
	Op Column
	Timing
	plan.Triggers
}

// Timing is what a lasting query's EMIT clause asks of operators that wait for the watermark. With no clause,
// windows appear at their close and all else at every change.
type Timing struct {
	// Final wants every row once, when it can no longer change.
	Final bool
	// Early wants open windows shown too.
	Early bool
	// Lateness is how long a closed window is kept for late rows to correct it.
	Lateness int64
	// StateTTL, unless zero, is how long untouched groups and join rows are kept.
	StateTTL int64
}

// Shape returns the names and types of the result.
func (q *Query) Shape() []vector.Column {
	shape := make([]vector.Column, len(q.Columns))
	for i, c := range q.Columns {
		shape[i] = vector.Column{Name: q.Names[i], Type: q.Type(c), Origin: q.columns[c-1].Origin}
	}
	if q.Op != 0 {
		return slices.Insert(shape, 0, vector.Column{Name: q.Name(q.Op), Type: q.Type(q.Op)})
	}
	return shape
}

// Constants returns the result, if the query is just a list of constant rows, or else nil.
func (q *Query) Constants() *vector.Batch {
	if values, ok := q.Root.Op.(*Values); ok && len(q.Order) == 0 && slices.Equal(values.Columns, q.Columns) {
		return values.Rows
	}
	return nil
}

// ReadsRoundOf reports whether n reads the working rows of a recursion.
func (n *Node) ReadsRoundOf(recursion *Recursion) (found bool) {
	n.Walk(func(n *Node) {
		working, ok := n.Op.(*Working)
		found = found || ok && working.Of == recursion
	})
	return found
}
