package planner

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// Explain returns the lines that describe the logical plan and the graph. notes, if any, has one to add under each node.
func (p *Plan) Explain(notes ...string) []string {
	e := explainer{Plan: p, shared: map[*logical.Shared]int{}, relations: map[uint64]string{}}
	e.line(0, "Logical plan")
	all := p.query.Root.CountRefs()
	for i, shared := range all {
		e.shared[shared] = i + 1
	}
	e.tree(p.query.Root, 1)
	for i, shared := range all {
		e.line(1, "Shared %d", i+1)
		e.tree(shared.Node, 2)
	}
	e.line(0, "Dataflow")
	e.graph(p.Graph, 1, notes)
	return e.lines
}

type explainer struct {
	*Plan
	shared    map[*logical.Shared]int
	relations map[uint64]string // the names of those that are scanned
	lines     []string
}

func (e *explainer) line(depth int, format string, args ...any) {
	e.lines = append(e.lines, strings.Repeat("  ", depth)+strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (e *explainer) tree(n *logical.Node, depth int) {
	if _, ok := n.Op.(*logical.Union); ok && len(n.Inputs) == 1 && e.keepsNames(n) {
		e.tree(n.Inputs[0], depth)
		return
	}
	e.line(depth, "%s", e.describe(n))
	for _, input := range n.Inputs {
		e.tree(input, depth+1)
	}
}

func (e *explainer) keepsNames(n *logical.Node) bool {
	op := n.Op.(*logical.Union)
	return e.names(op.Columns) == e.names(op.Sources[0])
}

func (e *explainer) describe(n *logical.Node) string {
	switch op := n.Op.(type) {
	case *logical.Scan:
		e.relations[op.Object.ID] = op.Object.Name
		return fmt.Sprintf("Scan %s (%s)", op.Object.Name, e.names(op.Columns))
	case *logical.Values:
		return fmt.Sprintf("Values (%s), rows: %d", e.names(op.Columns), op.Rows.Len)
	case *logical.Map:
		return "Compute " + list(op.Exprs, func(i int, x *expr.Expr) string { return e.name(op.Columns[i]) + " = " + x.Format(e.name) })
	case *logical.Filter:
		return "Filter " + expr.And(op.Conditions...).Format(e.name)
	case *logical.During:
		return "While " + list(op.Bounds, func(_ int, b plan.Bound) string {
			operators := map[plan.Bound]string{{}: ">=", {After: true}: ">", {Until: true}: "<", {Until: true, After: true}: "<="}
			return "now() " + operators[plan.Bound{Until: b.Until, After: b.After}] + " " + e.name(b.Column)
		})
	case *logical.Join:
		return fmt.Sprintf("Join, %s, on %s%s", op.Kind, expr.And(op.Conditions...).Format(e.name), e.joinTiming(op))
	case *logical.Aggregate:
		return e.aggregate(op)
	case *logical.Window:
		return e.window(op)
	case *logical.CountWindow:
		return fmt.Sprintf("Count window, size %d, slide %d", op.Size, op.Slide) + clause(", for each ", e.names(op.Partition))
	case *logical.TopN:
		return e.topN(op)
	case *logical.Over:
		return "Over " + e.names(op.Results) + clause(" for each ", e.names(op.Partition)) + clause(" by ", e.order(op.Order))
	case *logical.Match:
		return "Match " + e.names(op.Results) + clause(" for each ", e.names(op.Partition)) + " by " + e.order(op.Order)
	case *logical.Expand:
		return fmt.Sprintf("Expand (%s)", e.names(op.Args))
	case *logical.Union:
		return fmt.Sprintf("Union (%s)", e.names(op.Columns))
	case *logical.Ref:
		return fmt.Sprintf("Read shared %d (%s)", e.shared[op.Shared], e.names(op.Columns))
	case *logical.Recursion:
		return fmt.Sprintf("Recursion (%s)", e.names(op.Columns))
	}
	return "Previous round"
}

func (e *explainer) joinTiming(op *logical.Join) string {
	switch {
	case op.Within != nil:
		return fmt.Sprintf(", with right %s from %s to %s after left %s",
			e.name(op.Times[1]), length(op.Within.Lower), length(op.Within.Upper), e.name(op.Times[0]))
	case op.Asof != "":
		return fmt.Sprintf(", the nearest with %s %s %s", e.name(op.Times[0]), op.Asof, e.name(op.Times[1]))
	case op.Lookup:
		return ", as of each row's arrival"
	}
	return ""
}

func length(micros int64) []byte {
	return datetime.AppendInterval(nil, datetime.Interval{Micros: micros})
}

func (e *explainer) aggregate(op *logical.Aggregate) string {
	calls := list(op.Calls, func(_ int, call logical.Call) string {
		text := fmt.Sprintf("%s(%s)", call.Spec.Name, e.names(call.Args))
		if call.Filter != 0 {
			text += " where " + e.name(call.Filter)
		}
		return text
	})
	keys := e.names(op.Keys)
	if op.Window != nil {
		keys = strings.TrimSuffix("window, "+keys, ", ")
	}
	return "Aggregate" + clause(" ", calls) + clause(" for each ", keys)
}

func (e *explainer) window(op *logical.Window) string {
	switch {
	case op.Session != nil:
		return fmt.Sprintf("Session on %s, gap %s", e.name(op.Time), length(op.Session.Gap)) + clause(", for each ", e.names(op.Partition))
	case op.Calendar != nil:
		return fmt.Sprintf("Calendar windows on %s, every %s, size %s", e.name(op.Time),
			datetime.AppendInterval(nil, op.Calendar.Slide), datetime.AppendInterval(nil, op.Calendar.Size))
	case op.Hop.Cumulate:
		return fmt.Sprintf("Cumulate on %s, step %s, size %s", e.name(op.Time), length(op.Hop.Slide), length(op.Hop.Size))
	case op.Hop.Size == op.Hop.Slide:
		return fmt.Sprintf("Tumble on %s, size %s", e.name(op.Time), length(op.Hop.Size))
	}
	return fmt.Sprintf("Hop on %s, slide %s, size %s", e.name(op.Time), length(op.Hop.Slide), length(op.Hop.Size))
}

func (e *explainer) topN(op *logical.TopN) string {
	text := "First"
	if op.Count != plan.None {
		text += fmt.Sprintf(" %d", op.Count)
	}
	if op.Offset > 0 {
		text += fmt.Sprintf(" after %d", op.Offset)
	}
	return text + clause(" for each ", e.names(op.Partition)) + clause(" by ", e.order(op.Order))
}

func (e *explainer) name(c logical.Column) string {
	if name := e.query.Name(c); name != "" {
		return name
	}
	return fmt.Sprintf("#%d", c)
}

func (e *explainer) names(columns []logical.Column) string {
	return list(columns, func(_ int, c logical.Column) string { return e.name(c) })
}

func (e *explainer) order(keys []vector.SortKey) string {
	return list(keys, func(_ int, key vector.SortKey) string {
		if key.Descending {
			return e.name(key.Column) + " DESC"
		}
		return e.name(key.Column)
	})
}

func list[T any](items []T, text func(int, T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(i, item)
	}
	return strings.Join(texts, ", ")
}

func clause(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
