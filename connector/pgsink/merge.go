package pgsink

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/vector"
)

// stage holds a transaction's rows, in columns c0, c1... of the target's types. Then comes turn, which counts them and is negative for a deletion.
const stage = "pg_temp.streamsql_stage"

// A merge applies the stage to the target by key.
type merge struct {
	create, upsert, deleteGone, deleteNullKeys string

	key                  []int
	turns                *vector.Vector
	turn                 int64
	hasGone, hasNullKeys bool // of the rows in the stage
}

func list(items []string) string { return strings.Join(items, ", ") }

// newMerge takes quoted names.
func newMerge(table string, names []string, key []int) *merge {
	all := vector.Positions(len(names))
	others := slices.DeleteFunc(slices.Clone(all), func(position int) bool { return slices.Contains(key, position) })
	each := func(positions []int, format, separator string) string { // format has a name and its position
		items := make([]string, len(positions))
		for i, position := range positions {
			items[i] = fmt.Sprintf(format, names[position], position)
		}
		return strings.Join(items, separator)
	}
	action := "NOTHING"
	if len(others) > 0 {
		action = "UPDATE SET " + each(others, "%[1]s = excluded.%[1]s", ", ")
	}
	deleteWhere := "DELETE FROM " + table + " AS t USING " + stage + " AS s WHERE "
	return &merge{
		key: key, turns: vector.New(vector.Int8),
		create: fmt.Sprintf("CREATE TEMP TABLE %s ON COMMIT DELETE ROWS AS SELECT %s, 0::bigint AS turn FROM %s WITH NO DATA",
			stage, each(all, "%s AS c%d", ", "), table),
		upsert: fmt.Sprintf(`INSERT INTO %[1]s AS t (%[2]s) OVERRIDING SYSTEM VALUE SELECT %[3]s
			FROM (SELECT DISTINCT ON (%[4]s) * FROM %[5]s ORDER BY %[4]s, abs(turn) DESC) AS latest WHERE turn > 0 ON CONFLICT (%[6]s) DO %[7]s;`,
			table, list(names), each(all, "c%[2]d", ", "), each(key, "c%[2]d", ", "), stage, each(key, "%[1]s", ", "), action),
		deleteGone: deleteWhere + "s.turn < 0 AND " + each(key, "t.%s = s.c%d", " AND ") + ";",
		// A NULL names a group like any other value, but neither = nor a unique index would match it.
		deleteNullKeys: deleteWhere + fmt.Sprintf("(%s) AND (%s) AND %s;",
			each(key, "s.c%[2]d IS NULL", " OR "), each(key, "t.%[1]s IS NULL", " OR "), each(key, "t.%s IS NOT DISTINCT FROM s.c%d", " AND ")),
	}
}

// number returns some rows as the stage takes them.
func (m *merge) number(b *vector.Batch) *vector.Batch {
	turns := m.turns.Resize(b.Len)
	for row := range turns {
		m.turn++
		turns[row] = m.turn * b.Weight(row)
	}
	m.hasGone = m.hasGone || slices.Contains(b.Weights, -1)
	m.hasNullKeys = m.hasNullKeys || slices.ContainsFunc(m.key, func(position int) bool { return b.Columns[position].Nulls.Any() })
	numbered := b.With(append(slices.Clip(b.Columns), m.turns))
	return &numbered
}

// statements returns those that the rows since the last call need, each with its semicolon. A nil merge needs none.
func (m *merge) statements() (sql string) {
	if m == nil {
		return ""
	}
	if m.hasGone {
		sql += m.deleteGone
	}
	if m.hasNullKeys {
		sql += m.deleteNullKeys
	}
	m.hasGone, m.hasNullKeys = false, false
	return sql + m.upsert
}
