package planner

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Growth is an operator whose state has no bound.
type Growth struct{ Operator, Keeps, Cure string }

// Growth lists those of a plan, each once.
func (p *Plan) Growth() (all []Growth) {
	growing, e := p.builder.Growing(), explainer{Plan: p}
	for _, n := range p.Graph.Nodes {
		from := n.From
		if _, looksUp := n.Op.(*plan.LookupJoin); looksUp {
			from = from[1:]
		}
		if cure := cureFor(n.Op); cure != "" && slices.ContainsFunc(from, func(edge plan.Edge) bool { return growing[edge.Node] }) {
			if growth := (Growth{plan.Name(n.Op), e.keeps(n.Op), cure}); !slices.Contains(all, growth) {
				all = append(all, growth)
			}
		}
	}
	return all
}

// cureFor says how to bound what an operator keeps of ever more rows, or nothing if that has a bound.
func cureFor(op plan.Op) string {
	const fewerKeys = "That is harmless if the keys are few. "
	switch op := op.(type) {
	case *plan.Aggregate:
		if op.Keys > 0 && op.Expiry == nil && !op.Stepwise && !op.Resets && !op.Forgets {
			return fewerKeys + "Otherwise group by a window over the event time, or set state_ttl."
		}
	case *plan.Join:
		return "Bound the event times of the two sides by each other, look a table up with FOR SYSTEM_TIME AS OF proctime(), or set state_ttl."
	case *plan.LookupJoin:
		return "Look up a table, not a stream."
	case *plan.TopN:
		if op.Mode == plan.Retracting {
			return "Rank the rows of a window that has closed, or filter them by now()."
		} else if op.Partition > 0 {
			return fewerKeys + "Otherwise partition by a window too, or filter the rows by now()."
		}
	case *plan.Over:
		return "Order the window by the event time, and use EMIT ON WINDOW CLOSE."
	case *plan.TimedOver:
		if needs := frame.NeedsOf(op.Calls); op.Partition > 0 && (needs.KeepsRows() || needs.Running) {
			return fewerKeys + "Otherwise give the frame a RANGE of time."
		}
	case *plan.Match:
		if op.Within == 0 {
			return "Add WITHIN to the pattern."
		}
	case *plan.CountWindow:
		if op.Partition > 0 {
			return fewerKeys + "Otherwise use a window of time."
		}
	}
	return ""
}

// checkService refuses the options of a view or sink that its plan cannot honour.
func checkService(o *catalog.Object) error {
	if column, _ := o.AgingColumn(); o.Retention > 0 && column < 0 {
		return sqlerr.Unsupported("retention on a view whose rows have no window bound or event time, or can change after their window has closed,").
			WithHint("Group by a window last, and select window_end. Emit at its close, or at every change.")
	}
	if o.StateTTL > 0 && !o.Plan.Forgets() {
		return sqlerr.Unsupported("state_ttl where no GROUP BY, DISTINCT or join keeps the rows of an endless stream").
			WithDetail("Rows that can be retracted are never forgotten, and windows are freed as they close.")
	}
	return nil
}
