package report

import (
	"fmt"

	"github.com/streamsql/streamsql/bench/large"
	"github.com/streamsql/streamsql/bench/result"
)

func fixed(value float64, unit result.Unit) series {
	return func(string) (result.Figure, bool) { return result.Figure{Value: value, Unit: unit}, true }
}

func (r Report) largeTargets() []target {
	state, view := r.Sizes.StateMB, r.Sizes.ViewMB
	budgeted, ceiling := r.series(result.Large, state, result.Budgeted), fixed(large.BudgetBytes*1.5/(1<<20), "MiB")
	noMore, within := goal{text: "no more", each: 1}, "`--memory "+large.Budget+"`"
	restarted, twoSeconds := r.series(result.Large, view, result.Streamsql), fixed(2000, result.Milliseconds)
	unsaved := func(string) (result.Figure, bool) { return r.series(result.Large, 0, result.Streamsql)(large.Commit) }
	return []target{
		{fmt.Sprintf("An aggregate, a join and a top-N with %s MB of state and 99%% of rows on 1%% of keys, under %s", count(state), within),
			"all in memory", large.JobNames(), budgeted, r.series(result.Large, state, result.Streamsql), goal{text: "each ≥ 0.25×", each: 0.25}},
		{"Their peak memory", "1.5× the budget", large.JobNames(), budgeted.memory(), ceiling, noMore},
		{fmt.Sprintf("Peak memory of one `COPY` of %s MB under %s", count(view), within), "1.5× the budget", []string{large.OneCopy},
			r.series(result.Large, view, result.Budgeted).memory(), ceiling, noMore},
		{fmt.Sprintf("Restart to a key's last write, in a view of %s MB killed under %s rows/s, 99%% on 1%% of keys", count(view), count(large.WriteRate)), "2 s",
			[]string{large.FirstRead}, restarted, twoSeconds, noMore},
		{"A commit under that load, p99", "a small view and no checkpoints", []string{large.Commit}, restarted, unsaved, atLeast(0.5)},
		{"That restart, with the rows on all keys alike", "2 s", []string{large.FirstRead + large.Even}, restarted, twoSeconds, noMore},
		{"A commit under that load, p99", "a small view and no checkpoints", []string{large.Commit + large.Even}, restarted, unsaved, atLeast(0.5)},
	}
}
