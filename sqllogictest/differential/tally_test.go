package differential

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// An outcome is how a comparison ended. Any but these is the reason for which a difference is tolerated.
type outcome string

const (
	agreeing        outcome = "agreeing"
	agreeingOnError outcome = "agreeing on an error"
	differing       outcome = "DIFFERING"
)

// A query is what is asked of both servers.
type query struct {
	sql string
	// reference, if set, is what PostgreSQL is asked in its place.
	reference string
	// width is the number of columns, or zero if the query cannot be a view.
	width   int
	ordered bool
	margin  margin
	// unsure lists the SQLSTATEs of expressions that SQL leaves a planner free to evaluate, or not, on a failing row.
	unsure []string
	// untyped says that a literal has no cast, so that it may become text and make several expressions ill-typed.
	untyped bool
}

func (q query) forPostgres() string { return cmp.Or(q.reference, q.sql) }

// A tally counts outcomes, and reports the shortest differences when the test ends.
type tally struct {
	counts      map[string]int
	differences []difference
}

type difference struct {
	sql, report string
}

func newTally(t *testing.T) *tally {
	const mostReports = 200
	y := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		slices.SortStableFunc(y.differences, func(a, b difference) int { return len(a.sql) - len(b.sql) })
		for _, d := range y.differences[:min(len(y.differences), mostReports)] {
			t.Errorf("%s\n%s", d.sql, d.report)
		}
		for _, what := range slices.Sorted(maps.Keys(y.counts)) {
			t.Logf("%7d %s", y.counts[what], what)
		}
	})
	return y
}

// compare counts one comparison of the given sort. setup is what a reader needs to repeat it.
func (y *tally) compare(sort string, q query, got, want answer, setup string) outcome {
	if !q.ordered {
		got, want = got.sorted(), want.sorted()
	}
	result := agreeing
	switch {
	case !got.equals(want, q.margin):
		result = excuse(q, got, want)
	case got.failed():
		result = agreeingOnError
	}
	y.counts[sort+": "+string(result)]++
	if result == differing {
		y.differences = append(y.differences, difference{q.sql, fmt.Sprintf("%s got  %s\n%s want %s\n%s", sort, got, sort, want, setup)})
	}
	return result
}
