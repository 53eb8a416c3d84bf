package logical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A Link is a subquery that no longer reads its outer query's columns. Joining them by On gives each outer row the
// rows that the subquery had for it.
type Link struct {
	Inner *Node
	On    []*expr.Expr
	// Keys, if asked for, are the inner columns in On, each of which is equated with something of the outer row.
	Keys []Column
}

// Decorrelate links inner to outer, which it may change in place. With byKeys, the link has Keys.
// Where inner might fail, it is computed only for the outer rows that meet the guards.
//
// A subquery that only filters by outer columns becomes a plain join. Any other is computed for all the distinct
// values of those columns at once: the domain.
func (s *Space) Decorrelate(outer, inner *Node, guards []*expr.Expr, byKeys bool) Link {
	available := outer.Outputs()
	free := inner.Free().Within(available)
	if free.IsEmpty() {
		return Link{Inner: inner}
	}
	if link, ok := s.liftFilters(inner, free, byKeys); ok {
		return link
	}
	columns := s.spellings(outer, free.List())
	d := &domain{Space: s, columns: columns, set: SetOf(columns...), shared: map[*Shared]bool{}, free: map[*Shared]Set{}}
	rows := Share(outer)
	guarded := ColumnsIn(guards...).Within(available).With(d.set).List()
	d.rows = Share(New(&Aggregate{Keys: columns}, Where(rows(guarded, guarded), guards...)))
	return d.link(d.push(inner))
}

// spellings adds the text of each column whose equal values can be told apart, as 1.0 and 1.00 can.
func (s *Space) spellings(outer *Node, columns []Column) []Column {
	var texts []*expr.Expr
	for _, c := range columns {
		switch s.Type(c).Kind.Element() {
		case vector.Numeric, vector.Float4, vector.Float8, vector.Interval, vector.Char, vector.JSONB, vector.Record:
			// A cast to text would drop the padding of a char(n).
			texts = append(texts, &expr.Expr{Op: expr.OpCall, Type: vector.Text.Type(), Name: "concat", Args: []*expr.Expr{s.Read(c)}})
		}
	}
	if len(texts) == 0 {
		return columns
	}
	below := *outer
	spelled, added := s.Compute(&below, texts...)
	*outer = *spelled
	return append(columns, added...)
}

// liftFilters takes the conditions on outer columns out of inner, if that is all that it reads them for.
func (s *Space) liftFilters(inner *Node, outer Set, byKeys bool) (link Link, ok bool) {
	filters, ok := correlatedFilters(inner, outer)
	if !ok {
		return link, false
	}
	own := inner.Outputs()
	correlated := func(e *expr.Expr) bool { return ColumnsIn(e).Meets(outer) }
	var keys []*expr.Expr
	for _, filter := range filters {
		for _, e := range filter.Conditions {
			if !correlated(e) {
				continue
			}
			_, key, equated := EquatedSides(e, outer, own)
			if byKeys && (!equated || e.CanFail()) {
				return link, false
			}
			link.On, keys = append(link.On, e), append(keys, key)
		}
	}
	for _, filter := range filters {
		filter.Conditions = slices.DeleteFunc(filter.Conditions, correlated)
	}
	if link.Inner = inner; !byKeys {
		return link, true
	}
	link.Inner, link.Keys = s.Compute(inner, keys...)
	for i, e := range link.On {
		equality := *e
		outerSide, _, _ := EquatedSides(e, outer, own)
		equality.Args = []*expr.Expr{outerSide, s.Read(link.Keys[i])}
		link.On[i] = &equality
	}
	return link, true
}

// correlatedFilters returns the filters that could as well be above n, if nothing else in it reads outer.
func correlatedFilters(n *Node, outer Set) (filters []*Filter, ok bool) {
	if !n.Free().Meets(outer) {
		return nil, true
	}
	switch op := n.Op.(type) {
	case *Filter:
		filters, ok = correlatedFilters(n.Inputs[0], outer)
		return append(filters, op), ok
	case *Map:
		if !n.Reads().Meets(outer) && !slices.ContainsFunc(op.Exprs, (*expr.Expr).CanFail) {
			return correlatedFilters(n.Inputs[0], outer)
		}
	case *Join:
		if op.Kind != plan.Full && !n.Reads().Meets(outer) && !n.Inputs[1].Free().Meets(outer) {
			return correlatedFilters(n.Inputs[0], outer)
		}
	}
	return nil, false
}

// A domain is the distinct values of the outer columns that a subquery reads. It keeps their numbers, so that
// the subquery's expressions need no change.
type domain struct {
	*Space
	columns []Column
	set     Set
	rows    func(columns, sources []Column) *Node
	shared  map[*Shared]bool // those that it has been pushed into
	free    map[*Shared]Set
	// recursions are those that it has been pushed into. Their working rows carry its values from round to round.
	recursions []*Recursion
}

func (d *domain) values() *Node { return d.rows(d.columns, d.columns) }

// link gives the domain's columns in n new numbers, and equates those with the old.
func (d *domain) link(n *Node) Link {
	link := Link{Keys: d.Copies(d.columns)}
	rest := n.Outputs().Without(d.set).List()
	link.Inner = Rename(n, slices.Concat(link.Keys, rest), slices.Concat(d.columns, rest))
	for i, c := range d.columns {
		link.On = append(link.On, d.Same(c, link.Keys[i]))
	}
	return link
}

// reaches reports whether n reads the domain's columns, as it did before any shared sub-plan was pushed into.
func (d *domain) reaches(n *Node) bool {
	return n.free(d.free).Meets(d.set) || slices.ContainsFunc(d.recursions, n.ReadsRoundOf)
}

// push returns, for each value of the domain, that value with the rows that n has for it.
func (d *domain) push(n *Node) *Node {
	if !d.reaches(n) {
		return New(&Join{Kind: plan.Inner}, d.values(), n)
	}
	switch op := n.Op.(type) {
	case *Join:
		return d.pushJoin(n, op)
	case *Ref:
		op.Columns, op.Sources = append(op.Columns, d.columns...), append(op.Sources, d.columns...)
		if !d.shared[op.Shared] {
			d.shared[op.Shared] = true
			op.Shared.Node = d.push(op.Shared.Node)
		}
		return n
	case *Recursion:
		d.recursions = append(d.recursions, op)
	case *Working:
		op.Columns = slices.Concat(op.Columns, d.columns)
	}
	for i, input := range n.Inputs {
		n.Inputs[i] = d.push(input)
	}
	switch op := n.Op.(type) {
	case *Aggregate:
		if len(op.Keys) == 0 {
			d.keepEmptyGroups(n, op)
		}
		op.Keys = d.extend(op.Keys)
	case *TopN:
		op.Partition = d.extend(op.Partition)
	case *Match:
		op.Partition = d.extend(op.Partition)
	case *Over:
		op.Partition = d.extend(op.Partition)
	case *CountWindow:
		op.Partition = d.extend(op.Partition)
	case *Window:
		op.Partition = d.extend(op.Partition)
	case *Union:
		d.widen(op)
	case *Recursion:
		d.widen(&op.Union)
	}
	return n
}

func (d *domain) widen(op *Union) {
	op.Columns = slices.Concat(op.Columns, d.columns)
	for i, sources := range op.Sources {
		op.Sources[i] = slices.Concat(sources, d.columns)
	}
}

func (d *domain) extend(columns []Column) []Column { return SetOf(columns...).With(d.set).List() }

func (d *domain) pushJoin(n *Node, op *Join) *Node {
	left, right := d.reaches(n.Inputs[0]), d.reaches(n.Inputs[1]) || op.Kind == plan.Full
	if right && !left && op.Kind == plan.Inner && !op.IsOneWay() {
		n.Inputs[1] = d.push(n.Inputs[1])
		return n
	}
	if n.Inputs[0] = d.push(n.Inputs[0]); !right {
		return n
	}
	link := d.link(d.push(n.Inputs[1]))
	n.Inputs[1], op.Conditions = link.Inner, append(link.On, op.Conditions...)
	if op.Kind != plan.Full {
		return n
	}
	either := make([]*expr.Expr, len(d.columns))
	for i, c := range d.columns {
		either[i] = Coalesce(d.Read(c), d.Read(link.Keys[i]))
	}
	rest := n.Outputs().Without(d.set).List()
	n, merged := d.Compute(n, either...)
	return Rename(n, slices.Concat(d.columns, rest), slices.Concat(merged, rest))
}

// keepEmptyGroups gives an aggregate with no keys a row, which every call filters out, for each value of the domain.
func (d *domain) keepEmptyGroups(n *Node, op *Aggregate) {
	always, read := expr.Bool(true), n.Reads().Without(d.set).List()
	actual, flag := d.Compute(n.Inputs[0], always)
	read = append(read, flag[0])
	nulls := make([]*expr.Expr, len(read))
	for i, c := range read {
		nulls[i] = expr.Null(d.Type(c))
	}
	padding, padded := d.Compute(d.values(), nulls...)
	columns := slices.Concat(d.columns, read)
	n.Inputs[0] = New(&Union{Columns: columns, Sources: [][]Column{slices.Clone(columns), slices.Concat(d.columns, padded)}}, actual, padding)
	for i := range op.Calls {
		call := &op.Calls[i]
		filter := d.Read(flag[0])
		if call.Filter != 0 {
			filter = expr.And(filter, d.Read(call.Filter))
		}
		var filters []Column
		n.Inputs[0], filters = d.Compute(n.Inputs[0], filter)
		call.Filter = filters[0]
	}
}
