package sqllogictest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// viewsAtOnce is how many views share one refilling of the tables.
const viewsAtOnce = 100

// ViewMode checks queries as materialized views. The script's tables are emptied, the views are
// created, and the rows come back in random pieces, with some deleted and put back on the way.
type ViewMode struct {
	Seed     uint64
	Fraction float64 // of the queries to check; the others are skipped
	Plain    bool    // create plain views, for a server that does not maintain materialized ones
}

type viewRunner struct {
	*runner
	kind string
	// Two generators, so that the queries chosen do not depend on what the server returns.
	choices, changes *rand.Rand
}

func newViewRunner(r *runner) *viewRunner {
	v := &viewRunner{
		runner:  r,
		kind:    "MATERIALIZED VIEW",
		choices: rand.New(rand.NewPCG(r.Views.Seed, 0)),
		changes: rand.New(rand.NewPCG(r.Views.Seed, 1)),
	}
	if r.Views.Plain {
		v.kind = "VIEW"
	}
	return v
}

func (v *viewRunner) runQueries(queries []*record) error {
	chosen := slices.DeleteFunc(slices.Clone(queries), func(*record) bool { return v.choices.Float64() >= v.Views.Fraction })
	for group := range slices.Chunk(chosen, viewsAtOnce) {
		if err := v.runGroup(group); err != nil {
			return fmt.Errorf("views from line %d: %w", group[0].line, err)
		}
	}
	return nil
}

func (v *viewRunner) runGroup(queries []*record) error {
	refill, err := v.emptyTables()
	if err != nil {
		return err
	}
	var created []*record
	var names []string
	for _, q := range queries {
		if _, failure := v.client.query(v.definition(q)); failure == nil {
			created, names = append(created, q), append(names, viewName(q))
		} else if err := v.tally(q, failure); err != nil {
			return err
		}
	}
	if err := v.client.execAll(refill); err != nil || len(created) == 0 {
		return err
	}
	for _, q := range created {
		if err := v.tally(q, v.checkView(q)); err != nil {
			return err
		}
	}
	return v.client.execAll([]string{"DROP " + v.kind + " " + strings.Join(names, ", ")})
}

// emptyTables returns the statements that fill the tables again.
func (v *viewRunner) emptyTables() ([]string, error) {
	var changes [][]string
	for _, name := range v.footprint.tables() {
		contents, err := v.client.query("SELECT * FROM " + name)
		if err != nil {
			return nil, err
		}
		if err := v.client.execAll([]string{"DELETE FROM " + name}); err != nil {
			return nil, err
		}
		changes = append(changes, refill(name, contents, v.changes))
	}
	return interleave(changes, v.changes), nil
}

func viewName(q *record) string { return fmt.Sprint("query_at_line_", q.line) }

// definition names the columns, because a query's own names may repeat.
func (v *viewRunner) definition(q *record) string {
	columns := make([]string, len(q.types))
	for i := range columns {
		columns[i] = fmt.Sprint("c", i+1)
	}
	return fmt.Sprintf("CREATE %s %s (%s) AS %s", v.kind, viewName(q), strings.Join(columns, ", "), q.sql)
}

const positionKey = `\d+(?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+(?:FIRST|LAST))?`

var orderByPositions = regexp.MustCompile(`(?i)\bORDER\s+BY\s+` + positionKey + `(?:\s*,\s*` + positionKey + `)*\s*$`)

func (v *viewRunner) checkView(q *record) error {
	read := "SELECT * FROM " + viewName(q)
	if q.sort != noSort {
		return v.checkQuery(q, read)
	}
	if order := orderByPositions.FindString(q.sql); order != "" {
		return v.checkQuery(q, read+" "+order)
	}
	// The order cannot be told from the view's columns, so the query itself vouches for the rows.
	direct, err := v.client.query(q.sql)
	if err != nil {
		return err
	}
	if err := v.checker.check(q, direct); err != nil {
		return err
	}
	viewed, err := v.client.query(read)
	if err != nil {
		return err
	}
	return compare(v.checker.lines(viewed, q.types, rowSort), v.checker.lines(direct, q.types, rowSort))
}
