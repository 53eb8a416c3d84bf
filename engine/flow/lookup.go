package flow

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
)

// takeLookups brings the tables of lookup joins up to date, in steps of their own, and returns the other backlogs.
// One that has a connector is read whole as the flow begins, and never again.
func (f *Flow) takeLookups(ctx context.Context, backlogs []*backlog, beginning bool) ([]*backlog, error) {
	for i := 0; beginning && i < len(f.lookups); i++ {
		if err := f.driver.feedSource(ctx, f.config, f.lookups[i]); err != nil {
			return nil, err
		}
		f.driver.dataflow.End(f.lookups[i].Node)
	}
	isFirst := func(b *backlog) bool { return f.graph.Nodes[b.node].Op.(*plan.Scan).First }
	if !slices.ContainsFunc(backlogs, isFirst) {
		return backlogs, nil
	}
	first := slices.DeleteFunc(slices.Clone(backlogs), func(b *backlog) bool { return !isFirst(b) })
	if err := f.takeBacklogs(ctx, first); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(backlogs, isFirst), f.driver.run(ctx, false)
}
