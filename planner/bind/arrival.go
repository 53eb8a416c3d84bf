package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

func isProctime(call *ast.Call) bool {
	return call.Name == "proctime" && call.Schema == "" && len(call.Args) == 0
}

func isTimeColumn(e ast.Expr) bool {
	_, isColumn := e.(*ast.ColumnRef)
	call, isCall := e.(*ast.Call)
	return isColumn || isCall && isProctime(call)
}

// proctime binds proctime() as a hidden column of the block's FROM.
func (b *block) proctime(call *ast.Call) *expr.Expr {
	requirePlain(call)
	var c logical.Column
	if b.origin != nil {
		c = b.Proctime(b.origin)
	}
	if c == 0 {
		panic(errorAt(call.Pos, pgerrcode.InvalidColumnReference, "proctime() needs rows that each come from one row of a stream").
			WithHint("Select it as a column where the stream is read, before any grouping, materialized view or join with another stream."))
	}
	if b.fieldOf(c) == nil {
		b.fields = append(slices.Clip(b.fields), field{name: "proctime()", column: c, hidden: true})
	}
	return b.readAt(c, call.Pos)
}

// arrivalBehind returns what orders the rows that tie in key, if that is a proctime, or else nil.
func (b *block) arrivalBehind(key *expr.Expr) *expr.Expr {
	if key.Op != expr.OpColumn || b.origin == nil {
		return nil
	}
	scans := b.origin.ProctimeOf(key.Index)
	if len(scans) == 0 {
		return nil
	}
	if c, _ := b.Arrival(b.origin, scans); c != 0 {
		return b.Read(c)
	}
	return nil
}

// tieBreak returns a last sort key for an ORDER BY that has a proctime, or nil.
func (b *block) tieBreak(keys []*expr.Expr, orderBy []ast.Order) (arrival *expr.Expr, descending bool) {
	for i, key := range keys {
		if arrival := b.arrivalBehind(key); arrival != nil {
			return arrival, orderBy[i].Descending
		}
	}
	return nil, false
}

// breakOverTies orders a window by arrival after a proctime, unless the call needs those rows to be peers.
func (b *block) breakOverTies(d *deferred, call *ast.Call) {
	frame := d.over.Frame
	whole := frame.Start.Unbounded && (frame.End.Unbounded || call.Name == "first_value")
	byRows := slices.Contains([]string{"row_number", "lag", "lead", "ntile"}, call.Name)
	byPeers := slices.Contains([]string{"rank", "dense_rank", "percent_rank", "cume_dist"}, call.Name)
	if byPeers || frame.Exclude != "" || frame.Start.Value+frame.End.Value != 0 || !byRows && !whole && frame.Unit != "rows" {
		return
	}
	var keys []*expr.Expr
	for _, key := range d.over.order {
		keys = append(keys, d.operands[key.Column-1])
	}
	if arrival, descending := b.tieBreak(keys, call.Over.OrderBy); arrival != nil && len(b.aggregates) == 0 {
		d.over.order = append(d.over.order, vector.SortKey{Column: d.operand(arrival), Descending: descending})
	}
}

// orderByArrival settles the ties in an aggregate's order by arrival: after a proctime, and for first and last.
func (b *block) orderByArrival(c *aggregateCall) {
	if c.spec.Distinct || !aggregate.DependsOnOrder(c.spec.Name) || b.origin == nil {
		return
	}
	for _, key := range c.spec.Order {
		if arrival := b.arrivalBehind(c.args[key.Column]); arrival != nil {
			c.orderBy(arrival, vector.SortKey{Descending: key.Descending})
			return
		}
	}
	if c.spec.Name != "first" && c.spec.Name != "last" {
		return
	}
	arrival, scans := b.Arrival(b.origin, nil)
	if arrival == 0 {
		return
	}
	// Each stream numbers its own rows. When a connector's rows come depends on the reader.
	if len(scans) > 1 && !slices.ContainsFunc(scans, func(s *logical.Scan) bool { return s.Object.IsExternal() }) {
		c.orderBy(b.Read(b.Proctime(b.origin)), vector.SortKey{})
	}
	c.orderBy(b.Read(arrival), vector.SortKey{})
}
