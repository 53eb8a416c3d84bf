package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/plan"
)

// Describe says what each node of a stored plan works on and keeps. Such a plan has no names for its columns.
func Describe(g *plan.Graph, c *catalog.Catalog) []string {
	nameOf := func(scan *plan.Scan) string { return c.Scanned(scan).Name }
	details := make([]string, len(g.Nodes))
	for i, n := range g.Nodes {
		parts := []string{cmp.Or(strings.TrimSpace(detail(n.Op, nameOf)), settings(n.Op)), clause("keeps ", keeps(n.Op, true, latenessOf(n.Op)))}
		details[i] = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
	}
	return details
}

// ExplainStored is Explain for a stored plan.
func ExplainStored(g *plan.Graph, c *catalog.Catalog, notes ...string) []string {
	e := explainer{Plan: new(Plan)}
	e.line(0, "Dataflow")
	for i, detail := range Describe(g, c) {
		n := g.Nodes[i]
		if len(n.From) > 0 {
			detail = e.from(g, n) + clause("; ", detail)
		}
		e.line(1, "%d: %s %s", i+1, plan.Name(n.Op), strings.TrimSpace(detail))
		e.note(1, notes, i)
	}
	return e.lines
}

// settings stands in for what EXPLAIN says in the logical plan.
func settings(op plan.Op) string {
	switch op := op.(type) {
	case *plan.AssignHop:
		if op.Slide == op.Size {
			return fmt.Sprintf("size %s", length(op.Size))
		}
		return fmt.Sprintf("size %s, every %s", length(op.Size), length(op.Slide))
	case *plan.AssignSession:
		return fmt.Sprintf("gap %s", length(op.Gap))
	case *plan.Join:
		return string(op.Kind)
	case *plan.IntervalJoin:
		return fmt.Sprintf("%s, from %s to %s", op.Kind, length(op.Lower), length(op.Upper))
	case *plan.TopN:
		if op.Count != plan.None {
			return fmt.Sprintf("first %d", op.Count)
		}
	}
	return ""
}

func latenessOf(op plan.Op) int64 {
	switch op := op.(type) {
	case *plan.Aggregate:
		if op.Expiry != nil {
			return op.Expiry.Lateness
		}
	case *plan.SessionAggregate:
		return op.Lateness
	}
	return 0
}
