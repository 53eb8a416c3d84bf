package differential

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// A caller compares calls on constants, which are folded, and then the same calls on the columns of a batch.
type caller struct {
	chooser
	*tally
	us, postgres *server
	calls        int
}

func TestFunctions(t *testing.T) {
	c := caller{newChooser(setting(t, "SEED", 1)), newTally(t), startEngine(t, 1), connectPostgres(t), setting(t, "CALLS", 30)}
	for f := range expr.Functions() {
		if f.Is(kernel.ReadsCatalog | kernel.Volatile) {
			continue // it may sleep, lock or end a session
		}
		for _, kinds := range c.argumentKinds(f) {
			if f.Is(kernel.ReadsCatalog) || slices.ContainsFunc(kinds, func(k vector.Kind) bool { return !hasValues(k) }) {
				continue
			}
			c.check(kinds, !f.Is(kernel.Volatile) && !unrepeatable.MatchString(f.Name), func(args []string) string { return callOf(f, args) })
		}
	}
	all := kindsWhere(func(vector.Kind) bool { return true })
	for _, from := range all {
		for _, to := range all {
			// Array casts are those of their elements, so a sample will do.
			if (from.IsArray() || to.IsArray()) && !c.percent(10) {
				continue
			}
			for _, name := range slices.Compact([]string{typeName(to), columnTypeName(to)}) {
				c.check([]vector.Kind{from}, true, func(args []string) string { return "SELECT " + args[0] + "::" + name })
			}
		}
	}
}

// argumentKinds returns lists of kinds to call a function with: some for each number of arguments that it takes.
func (c caller) argumentKinds(f *kernel.Function) (lists [][]vector.Kind) {
	elements := []vector.Kind{vector.Int4}
	if slices.ContainsFunc(f.Params, kernel.IsPolymorphic) {
		elements = append(elements, shuffled(c.chooser, kindsWhere(func(k vector.Kind) bool { return !k.IsArray() }))[:4]...)
	}
	for count := range len(f.Params) + 3 {
		for i := 0; f.Takes(count) && i < len(elements); i++ {
			kinds := make([]vector.Kind, count)
			for arg := range kinds {
				kinds[arg] = concrete(f.Param(arg), elements[i])
			}
			lists = append(lists, kinds)
		}
	}
	return lists
}

func concrete(param, element vector.Kind) vector.Kind {
	switch {
	case param == kernel.AnyArray || param == kernel.SameArray:
		return element.Array()
	case kernel.IsPolymorphic(param):
		return element
	}
	return param
}

func callOf(f *kernel.Function, args []string) string {
	isOperator := !unicode.IsLetter(rune(f.Name[0]))
	switch {
	case isOperator && len(args) == 1:
		return "SELECT " + f.Name + " " + args[0]
	case isOperator:
		return "SELECT " + args[0] + " " + f.Name + " " + args[1]
	case f.Is(kernel.ReturnsSet):
		return fmt.Sprintf("SELECT * FROM %s(%s)", f.Name, list(args))
	case slices.Contains([]string{"coalesce", "nullif", "greatest", "least"}, f.Name):
		return fmt.Sprintf("SELECT %s(%s)", f.Name, list(args))
	case f.Name == "pg_typeof": // we have no regtype
		return "SELECT pg_typeof(" + args[0] + ")::text"
	case strings.HasPrefix(f.Name, "current_") || strings.HasPrefix(f.Name, "localtime"): // keywords, with at most a literal
		return "SELECT " + f.Name + strings.Repeat("(3)", len(args))
	}
	return fmt.Sprintf("SELECT %q(%s)", f.Name, list(args))
}

func (c caller) check(kinds []vector.Kind, repeatable bool, call func(args []string) string) {
	var rows []string
	seen := map[string]bool{}
	for range c.calls {
		args := each(kinds, func(k vector.Kind) string { return c.literal(k, edgeValues) })
		q := query{sql: call(args), ordered: true}
		if seen[q.sql] {
			continue
		}
		seen[q.sql] = true
		got, want := c.us.ask(q.sql), c.postgres.ask(q.sql)
		if !repeatable {
			got.rows, want.rows = nil, nil
		}
		if c.compare("call", q, got, want, "") == agreeing && repeatable && len(args) > 0 {
			rows = append(rows, fmt.Sprintf("(%d, %s)", len(rows), list(args)))
		}
	}
	if len(rows) > 0 {
		names := list(sqlOf(named(kinds)))
		q := query{sql: fmt.Sprintf("SELECT n, result.* FROM (VALUES %s) args (n, %s), LATERAL (%s) result", list(rows), names, call(sqlOf(named(kinds))))}
		if from := call(sqlOf(named(kinds))); !strings.Contains(from, " FROM ") {
			q.sql = fmt.Sprintf("SELECT n, %s FROM (VALUES %s) args (n, %s)", strings.TrimPrefix(from, "SELECT "), list(rows), names)
		}
		c.compare("batch", q, c.us.ask(q.sql), c.postgres.ask(q.sql), "")
	}
}
