package planner

import (
	"fmt"

	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/plan"
)

func (e *explainer) graph(g *plan.Graph, depth int, notes []string) {
	for i, n := range g.Nodes {
		e.line(depth, "%d: %s%s%s%s", i+1, plan.Name(n.Op), detail(n.Op, e.scanned), e.from(g, n), clause("; keeps ", e.keeps(n.Op)))
		e.note(depth, notes, i)
		if recursion, ok := n.Op.(*plan.Recursion); ok {
			e.graph(recursion.Step, depth+1, nil)
		}
	}
}

func (e *explainer) from(g *plan.Graph, n plan.Node) string {
	return clause(" from ", list(n.From, func(_ int, edge plan.Edge) string { return fmt.Sprint(edge.Node+1) + e.exchange(g, edge) }))
}

func (e *explainer) note(depth int, notes []string, node int) {
	if node < len(notes) {
		e.line(depth+2, "%s", notes[node])
	}
}

func (e *explainer) exchange(g *plan.Graph, edge plan.Edge) string {
	switch {
	case edge.Exchange == plan.Forward || edge.InPlace:
		return ""
	case edge.Exchange == plan.Keyed && g == e.Graph:
		return fmt.Sprintf(" (keyed by %s)", e.names(e.builder.Layouts[edge.Node][:len(edge.Keys)]))
	}
	return fmt.Sprintf(" (%s)", edge.Exchange)
}

func detail(op plan.Op, nameOf func(*plan.Scan) string) string {
	if each, ok := op.(*plan.EachWindow); ok {
		return " " + plan.Name(each.Run.Op)
	}
	scan, ok := op.(*plan.Scan)
	if !ok {
		return ""
	}
	text := " " + nameOf(scan)
	if scan.Lookup != nil {
		text += " by index " + scan.Lookup.Index
	}
	if scan.ByClock {
		text += ", with the clock as its watermark"
	}
	return text
}

func (e *explainer) scanned(scan *plan.Scan) string { return e.relations[scan.Relation] }

func (e *explainer) keeps(op plan.Op) string { return keeps(op, e.query.Lasting, e.query.Lateness) }

// keeps says what an operator keeps, and what frees it.
func keeps(op plan.Op, lasting bool, lateness int64) string {
	until := map[plan.Mode]string{plan.Once: "until its input ends", plan.Appending: "for good", plan.Retracting: "until they are retracted"}
	closes := "until the watermark closes it"
	if lateness > 0 {
		closes += " and the allowed lateness has passed"
	}
	if !lasting {
		closes = until[plan.Once]
	}
	switch op := op.(type) {
	case *plan.During:
		return "each row, until the clock has brought it in and taken it out"
	case *plan.Hold:
		return "the sum of the changes, until the next emission"
	case *plan.Aggregate:
		if op.Forgets {
			return "each group, until it has had no row for the state_ttl"
		}
		if op.Resets {
			return "each group, until the next reset"
		}
		if op.Expiry != nil {
			return "each key's window, " + closes
		}
		if op.Stepwise {
			return ""
		}
		if op.Updating {
			return "each group, while it has rows"
		}
		return "each group, " + until[plan.Once]
	case *plan.CountWindow:
		return fmt.Sprintf("the last %d rows of each key", op.Size)
	case *plan.HopAggregate:
		return "each key's slice of time, " + closes
	case *plan.SessionAggregate:
		return "each key's session, " + closes
	case *plan.Sort:
		if !op.Stepwise {
			return "the rows that it may give, " + until[plan.Once]
		}
	case *plan.Join:
		if op.Mode == plan.Once {
			return "the rows of its second input, until both end"
		}
		return "the rows of both inputs, " + until[op.Mode]
	case *plan.EachWindow:
		return "each window's rows, " + closes
	case *plan.IntervalJoin:
		return "the rows of both inputs, until the watermark passes their bounds"
	case *plan.AsofJoin:
		if op.Mode == plan.Once {
			return "the rows of both inputs, until both end"
		} else if op.Forward {
			return "the rows that the watermark has not passed, and each left row until it has a match"
		}
		return "the rows that the watermark has not passed, and each key's latest right row"
	case *plan.LookupJoin:
		return "the rows of its second input, " + until[op.Mode]
	case *plan.TopN:
		if op.Mode != plan.Retracting {
			return "the first rows of each group, " + until[op.Mode]
		}
		return "all rows, " + until[op.Mode]
	case *plan.TimedOver:
		return timedOverKeeps(frame.NeedsOf(op.Calls))
	case *plan.Match:
		return matchKeeps(op)
	case *plan.Over:
		return "all rows, " + until[op.Mode]
	}
	return ""
}

func timedOverKeeps(needs frame.Needs) string {
	text := "each row, until the watermark has passed it and no frame needs it"
	switch {
	case needs.KeepsRows():
		return text + "; so some rows of each key, for good"
	case needs.Running:
		return text + "; and each key's totals, for good"
	}
	return text
}

func matchKeeps(op *plan.Match) string {
	if op.Mode == plan.Once {
		return "all rows, until its input ends"
	}
	text := "the rows of unfinished matches, until later rows settle them"
	if op.Within > 0 {
		text += " or the watermark passes WITHIN"
	}
	if rows := op.Lookback(); rows > 0 {
		text += fmt.Sprintf("; and the last %d of each key, for good", rows)
	}
	return text
}
