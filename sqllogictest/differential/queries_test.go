package differential

import (
	"fmt"
	"slices"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

func TestQueries(t *testing.T) {
	const queriesPerRound, changes = 25, 2
	postgres, engines, counts := connectPostgres(t), []*server{startEngine(t, 3), startEngine(t, 1)}, newTally(t)
	seed := setting(t, "SEED", 1)
	for left := setting(t, "QUERIES", 2000); left > 0; left, seed = left-queriesPerRound, seed+1 {
		r := &round{chooser: newChooser(seed), tally: counts, us: engines[seed&1], postgres: postgres, script: fmt.Sprintf("-- seed %d\n", seed)}
		kinds := r.createTables()
		queries := make([]query, min(left, queriesPerRound))
		for i := range queries {
			queries[i] = generate(r.chooser, r.tables, kinds)
		}
		r.run(queries, changes)
	}
}

// createTables returns the kinds that it has used. They are few, so that columns often have one in common.
func (r *round) createTables() []vector.Kind {
	kinds := shuffled(r.chooser, kindsWhere(func(k vector.Kind) bool {
		return k.Comparable() && k.Element() < vector.OID && (!k.IsArray() || k.Element() == vector.Int4 || k.Element() == vector.Text)
	}))[:4]
	indexed := r.percent(50)
	for _, name := range []string{"r", "s", "t"} {
		own := slices.Concat([]vector.Kind{vector.Int4}, some(r.chooser, kinds, 4))
		t := &table{name: name, columns: slices.Concat([]column{{"id", vector.Int4}}, named(own)), keyed: indexed && r.percent(70)}
		r.tables = append(r.tables, t)
		r.onBoth(t.create())
		if r.percent(95) {
			r.onBoth(t.insert(r.chooser, 2+r.IntN(6)))
		}
		for i := 0; indexed && i < 2; i++ {
			r.onBoth(fmt.Sprintf("CREATE INDEX ON %s (%s);", name, list(sqlOf(some(r.chooser, t.columns[1:], 2)))))
		}
	}
	return append(kinds, vector.Int4, vector.Int4, vector.Int4)
}

// named calls columns after their kinds, so that USING and NATURAL find some that match.
func named(kinds []vector.Kind) []column {
	columns, seen := make([]column, len(kinds)), map[vector.Kind]int{}
	for i, kind := range kinds {
		seen[kind]++
		columns[i] = column{fmt.Sprintf("%s_%d", kind.Name(), seen[kind]), kind}
	}
	return columns
}
