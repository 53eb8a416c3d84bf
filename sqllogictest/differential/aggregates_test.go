package differential

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/ranking"
	"github.com/streamsql/streamsql/vector"
)

// TestAggregates has a round for each kind, over a table with two columns of that kind, x and y.
func TestAggregates(t *testing.T) {
	const rows, changes = 24, 5
	postgres, us, counts, seed := connectPostgres(t), startEngine(t, 3), newTally(t), setting(t, "SEED", 1)
	for i, kind := range kindsWhere(func(k vector.Kind) bool { return !k.IsArray() || k.Element() == vector.Int4 }) {
		data := &table{name: "t", keyed: true, columns: []column{{"id", vector.Int4}, {"g", vector.Int4}, {"x", kind}, {"y", kind}}}
		r := &round{chooser: newChooser(seed<<8 + i), tally: counts, us: us, postgres: postgres, tables: []*table{data}}
		r.onBoth(data.create() + data.insert(r.chooser, rows))
		var queries []query
		for _, f := range aggregate.Functions() {
			queries = append(queries, r.aggregateQueries(f, kind)...)
		}
		for _, f := range ranking.Functions() {
			queries = append(queries, r.rankingQueries(f)...)
		}
		r.run(queries, changes)
	}
}

// aggregateArguments returns nothing unless the aggregate takes the kind.
func aggregateArguments(f aggregate.Function, kind vector.Kind) (args []string) {
	columns := []string{"x", "y"}
	for i, param := range f.Args {
		isFraction := f.OrderedSet && i < len(f.Args)-1 || f.Name == "approx_percentile" && i == 1
		switch {
		case isFraction && param.IsArray():
			args = append(args, "ARRAY[0, 0.3, 1]::float8[]")
		case isFraction:
			args = append(args, "0.3")
		case param == kind || param == aggregate.AnyKind || param == aggregate.AnyArray && kind.IsArray():
			args, columns = append(args, columns[0]), columns[1:]
		default:
			return nil
		}
	}
	if len(args) == 0 {
		return []string{"*"}
	}
	return args
}

func (r *round) aggregateQueries(f aggregate.Function, kind vector.Kind) (queries []query) {
	args := aggregateArguments(f, kind)
	if args == nil {
		return nil
	}
	call, last := f.Name+"("+list(args), len(args)-1
	calls := []string{call + ")", f.Name + "(DISTINCT " + list(args) + ")"}
	switch {
	case f.OrderedSet:
		calls = []string{fmt.Sprintf("%s(%s) WITHIN GROUP (ORDER BY %s%s)", f.Name, list(args[:last]), args[last], r.direction())}
	case aggregate.DependsOnOrder(f.Name):
		calls = []string{call + " ORDER BY id)", f.Name + "(DISTINCT " + list(args) + " ORDER BY " + list(args) + ")"}
	}
	grouped := func(call string) string { return "SELECT g, " + call + " AS a FROM t GROUP BY ROLLUP (g)" }
	if reference, ok := recomputed[f.Name]; ok {
		if kind.IsArray() || !kind.Comparable() { // PostgreSQL can neither gather nor sort them
			return nil
		}
		reference = strings.NewReplacer("$1", args[0], "$2", args[last]).Replace(reference)
		return []query{{sql: grouped(calls[0]), reference: grouped(reference), width: 2, margin: margin{relative: 0.0101}}}
	}
	// PostgreSQL rounds at each row, which leaves a residue where the exact result is zero.
	residue := margin{absolute: 1e-9, relative: 1e-9}
	for _, call := range calls {
		queries = append(queries, query{sql: grouped(call), width: 2, margin: residue})
	}
	if !f.OrderedSet {
		queries = append(queries, query{sql: r.windowed(call + ")"), width: 2, margin: residue})
	}
	return queries
}

func (r *round) windowed(call string) string {
	return "SELECT id, " + call + " OVER (PARTITION BY g % 2 ORDER BY id" + r.frame("ROWS", []string{"0", "1", "3"}) + ") FROM t"
}

func (r *round) rankingQueries(f ranking.Function) (queries []query) {
	args := each(f.Args, func(k vector.Kind) string {
		if k == ranking.AnyKind {
			return r.oneOf("x", "y")
		}
		return r.oneOf("1", "2", "5", "0", "-1", "NULL", "2147483647")
	})
	for count := len(args) - f.Optional; count <= len(args); count++ {
		queries = append(queries, query{sql: r.windowed(f.Name + "(" + list(slices.Clone(args[:count])) + ")"), width: 2})
	}
	return queries
}
