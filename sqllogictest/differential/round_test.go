package differential

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/vector"
)

// A column is an expression that a query can use as it is.
type column struct {
	sql  string
	kind vector.Kind
}

func sqlOf(columns []column) []string { return each(columns, func(c column) string { return c.sql }) }

// A table's first column is the integer id.
type table struct {
	name    string
	columns []column
	keyed   bool
	lastID  int
}

func (t *table) create() string {
	definitions := each(t.columns, func(c column) string { return c.sql + " " + columnTypeName(c.kind) })
	if t.keyed {
		definitions[0] += " PRIMARY KEY"
	}
	return fmt.Sprintf("CREATE TABLE %s (%s);", t.name, list(definitions))
}

func (t *table) insert(c chooser, count int) string {
	var rows []string
	for len(rows) < count {
		values := each(t.columns, func(col column) string { return c.literal(col.kind, nil) })
		t.lastID++
		values[0] = strconv.Itoa(t.lastID)
		if rows = append(rows, "("+list(values)+")"); !t.keyed && c.percent(25) {
			rows = append(rows, rows[len(rows)-1])
		}
	}
	return fmt.Sprintf("INSERT INTO %s VALUES %s;", t.name, list(rows))
}

func (t *table) change(c chooser) string {
	where := fmt.Sprintf(c.oneOf("id = %d", "id %% 3 = %d %% 3", "id %% 2 = %d %% 2", "id >= %d"), 1+c.IntN(t.lastID+1))
	switch c.IntN(3) {
	case 0:
		return t.insert(c, 1+c.IntN(3))
	case 1:
		return fmt.Sprintf("DELETE FROM %s WHERE %s;", t.name, where)
	}
	assignments := each(some(c, t.columns[1:], 3), func(col column) string { return col.sql + " = " + c.literal(col.kind, nil) })
	return fmt.Sprintf("UPDATE %s SET %s WHERE %s;", t.name, list(assignments), where)
}

// A round compares queries over some tables, first as snapshots and then as views under change.
type round struct {
	chooser
	*tally
	us, postgres *server
	tables       []*table
	script       string // what has been run on both
}

func (r *round) onBoth(sql string) {
	r.script += sql + "\n"
	r.us.must(sql)
	r.postgres.must(sql)
}

func (r *round) run(queries []query, changes int) {
	views := map[int]query{}
	for i, q := range queries {
		want := r.postgres.askPostgres(q.forPostgres())
		result := r.compare("SELECT", q, r.us.ask(q.sql), want, r.script)
		// What fails on a row can still be a view: it is in error until the row changes.
		if result != differing && !want.refused() && q.width > 0 {
			r.createView(i, q, want, views)
		}
	}
	for range changes {
		r.onBoth(strings.Join(each(r.tables, func(t *table) string { return t.change(r.chooser) }), " "))
		for i := range queries {
			if q, kept := views[i]; kept && r.readView(i, q) == differing {
				delete(views, i)
			}
		}
	}
	names := make([]string, len(queries))
	for i := range names {
		names[i] = fmt.Sprint("v", i)
	}
	r.us.must("DROP MATERIALIZED VIEW IF EXISTS " + list(names))
	r.onBoth("DROP TABLE " + list(each(r.tables, func(t *table) string { return t.name })))
}

func (r *round) createView(i int, q query, want answer, views map[int]query) {
	names := make([]string, q.width)
	for c := range names {
		names[c] = fmt.Sprint("c", c)
	}
	if created := r.us.ask(fmt.Sprintf("CREATE MATERIALIZED VIEW v%d (%s) AS %s", i, list(names), q.sql)); created.failed() {
		r.compare("CREATE", q, created, want, r.script)
	} else {
		views[i] = q
	}
}

func (r *round) readView(i int, q query) outcome {
	got, want := r.us.ask(fmt.Sprint("SELECT * FROM v", i)), r.postgres.askPostgres(q.forPostgres())
	if q.ordered = false; !got.failed() && !want.failed() {
		got.names = want.names
	}
	return r.compare("view", q, got, want, r.script)
}
