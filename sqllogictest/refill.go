package sqllogictest

import (
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	piecesPerTable = 3 // on average
	mostDeleted    = 8 // distinct rows, after each piece
)

// A rowGroup is all the copies of one row. A DELETE cannot tell them apart, so they move together.
type rowGroup struct {
	values    []string // one "(1, 2)" for each copy
	condition string
}

// refill returns statements that take an empty table to the given contents: the rows arrive in random
// pieces, and after each of the first few some are deleted, to arrive again later.
func refill(name string, contents table, random *rand.Rand) []string {
	absent := groupRows(contents)
	largestPiece := 2*len(absent)/piecesPerTable + 1
	var present []rowGroup
	var statements []string
	for round := 0; len(absent) > 0; round++ {
		piece := takeRandom(&absent, 1+random.IntN(largestPiece), random)
		present = append(present, piece...)
		statements = append(statements, insertStatement(name, piece))
		if round < piecesPerTable {
			deleted := takeRandom(&present, 1+random.IntN(min(mostDeleted, len(piece))), random)
			absent = append(absent, deleted...)
			statements = append(statements, deleteStatement(name, deleted))
		}
	}
	return statements
}

// groupRows sorts the groups, so that a seed gives the same statements whatever order the server read in.
func groupRows(contents table) []rowGroup {
	var rows []rowGroup
	for _, row := range contents.rows {
		literals, tests := make([]string, len(row)), make([]string, len(row))
		for i, value := range row {
			literals[i], tests[i] = "NULL", contents.columns[i]+" IS NULL"
			if value != nil {
				literals[i] = "'" + strings.ReplaceAll(string(value), "'", "''") + "'"
				tests[i] = contents.columns[i] + " = " + literals[i]
			}
		}
		rows = append(rows, rowGroup{[]string{"(" + strings.Join(literals, ", ") + ")"}, strings.Join(tests, " AND ")})
	}
	slices.SortFunc(rows, func(a, b rowGroup) int { return strings.Compare(a.condition, b.condition) })
	var groups []rowGroup
	for _, row := range rows {
		if last := len(groups) - 1; last >= 0 && groups[last].condition == row.condition {
			groups[last].values = append(groups[last].values, row.values...)
		} else {
			groups = append(groups, row)
		}
	}
	return groups
}

// takeRandom removes up to n of the groups and returns them.
func takeRandom(groups *[]rowGroup, n int, random *rand.Rand) []rowGroup {
	all := *groups
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	kept := max(0, len(all)-n)
	*groups = slices.Clip(all[:kept])
	return all[kept:]
}

func insertStatement(name string, groups []rowGroup) string {
	var values []string
	for _, g := range groups {
		values = append(values, g.values...)
	}
	return "INSERT INTO " + name + " VALUES " + strings.Join(values, ", ")
}

func deleteStatement(name string, groups []rowGroup) string {
	var conditions []string
	for _, g := range groups {
		conditions = append(conditions, g.condition)
	}
	return "DELETE FROM " + name + " WHERE " + strings.Join(conditions, " OR ")
}

// interleave merges the lists at random, and keeps the order of each.
func interleave(lists [][]string, random *rand.Rand) []string {
	var turns []int
	for i, list := range lists {
		turns = append(turns, slices.Repeat([]int{i}, len(list))...)
	}
	random.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	merged := make([]string, len(turns))
	for i, turn := range turns {
		merged[i], lists[turn] = lists[turn][0], lists[turn][1:]
	}
	return merged
}
