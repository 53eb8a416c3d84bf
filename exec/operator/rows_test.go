package operator_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A row has the text form of each value.
type row []string

const null = "null"

func (r row) String() string { return "(" + strings.Join(r, ", ") + ")" }

// int returns a value that is an integer.
func (r row) int(column int) int { return must(strconv.Atoi(r[column])) }

// failure stands, in a result, for an error with the given SQLSTATE.
func failure(code string) row { return row{"error " + code} }

// oneOf draws one of the values.
func oneOf(r *rand.Rand, values ...string) string { return values[r.IntN(len(values))] }

// below draws an integer from 0 to n-1, or sometimes NULL.
func below(r *rand.Rand, n int) string {
	if r.IntN(8) == 0 {
		return null
	}
	return strconv.Itoa(r.IntN(n))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func scan(kinds ...vector.Kind) plan.Node { return plan.Node{Op: &plan.Scan{}, Kinds: kinds} }

// byLeading is an edge that is keyed by its first columns, or gathered if there are none.
func byLeading(node, keys int) plan.Edge {
	edge := plan.Edge{Node: node, Exchange: plan.Gather}
	for key := range keys {
		edge.Exchange, edge.Keys = plan.Keyed, append(edge.Keys, key)
	}
	return edge
}

func morselOf(node int, b *vector.Batch) exec.Morsel {
	return exec.Morsel{Input: node, Read: func(int) (*vector.Batch, error) { return b, nil }}
}

func batchOf(kinds []vector.Kind, rows ...row) *vector.Batch {
	b := vector.NewBatch(kinds)
	b.Len = len(rows)
	for c, column := range b.Columns {
		parse := form.TextParser(column.Kind.Type(), datetime.UTC)
		for _, r := range rows {
			if r[c] == null {
				column.AppendNull()
			} else {
				column.AppendWord(must(parse(column, []byte(r[c]))))
			}
		}
	}
	return b
}

func rowsOf(b *vector.Batch) []row {
	rows := make([]row, b.Len)
	for i := range rows {
		for _, column := range b.Columns {
			rows[i] = append(rows[i], form.Format(column, i, datetime.UTC))
		}
	}
	return rows
}

// A bag counts rows.
type bag map[string]int64

func bagOf(rows []row) bag {
	b := bag{}
	for _, r := range rows {
		b.add(r, 1)
	}
	return b
}

func (b bag) add(r row, weight int64) {
	key := r.String()
	if b[key] += weight; b[key] == 0 {
		delete(b, key)
	}
}

// difference describes the first few rows whose counts differ.
func (b bag) difference(want bag) string {
	all := maps.Clone(b)
	maps.Copy(all, want)
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if b[key] != want[key] && len(lines) < 10 {
			lines = append(lines, fmt.Sprintf("%s: got %d, want %d", key, b[key], want[key]))
		}
	}
	return strings.Join(lines, "\n")
}
