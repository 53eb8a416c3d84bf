package differential

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/vector"
)

// null is no value's text form.
const null = "\x00"

// An answer is rows in their text forms, or else an error.
type answer struct {
	names []string
	types []columnType
	rows  [][]string

	code, message string
}

type columnType struct {
	kind     vector.Kind
	modifier int32
}

func readAnswer(result *pgconn.ResultReader) (a answer) {
	for _, field := range result.FieldDescriptions() {
		kind, _ := vector.KindWithOID(field.DataTypeOID)
		a.names, a.types = append(a.names, field.Name), append(a.types, columnType{kind, field.TypeModifier})
	}
	for result.NextRow() {
		row := make([]string, len(a.names))
		for i, value := range result.Values() {
			if row[i] = string(value); value == nil {
				row[i] = null
			}
		}
		a.rows = append(a.rows, row)
	}
	_, _ = result.Close() // closing all the results returns the same error
	return a
}

func (a answer) failed() bool { return a.code != "" }

// refused reports an error that no rows could cure.
func (a answer) refused() bool { return strings.HasPrefix(a.code, "42") || a.code == "0A000" }

func (a answer) sorted() answer {
	a.rows = slices.SortedFunc(slices.Values(a.rows), slices.Compare)
	return a
}

func (a answer) String() string {
	if a.failed() {
		return "ERROR " + a.code + " " + a.message
	}
	var text strings.Builder
	for i, name := range a.names {
		fmt.Fprintf(&text, "%s %s(%d), ", name, a.types[i].kind.Name(), a.types[i].modifier)
	}
	fmt.Fprintf(&text, "%d rows: ", len(a.rows))
	for _, row := range a.rows {
		text.WriteString("(" + strings.ReplaceAll(strings.Join(row, "|"), null, "NULL") + ") ")
	}
	return fmt.Sprintf("%.600s", text.String())
}

// A margin is how far floats may be apart, beyond the rounding of their last digits.
type margin struct{ absolute, relative float64 }

func (a answer) equals(b answer, m margin) bool {
	if a.code != b.code || !slices.Equal(a.names, b.names) || !slices.Equal(a.types, b.types) {
		return false
	}
	return slices.EqualFunc(a.rows, b.rows, func(x, y []string) bool {
		for i, t := range a.types {
			if x[i] != y[i] && !m.covers(t.kind.Element(), x[i], y[i]) {
				return false
			}
		}
		return true
	})
}

// covers compares floats, or arrays of them.
func (m margin) covers(kind vector.Kind, a, b string) bool {
	rounding, isFloat := map[vector.Kind]float64{vector.Float4: 1e-6, vector.Float8: 1e-13}[kind]
	elements := func(text string) []string { return strings.Split(strings.Trim(text, "{}"), ",") }
	return isFloat && slices.EqualFunc(elements(a), elements(b), func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= m.absolute+(m.relative+rounding)*min(math.Abs(x), math.Abs(y))
	})
}
