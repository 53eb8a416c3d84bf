package expr_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A sort is a type in the random expressions: a column, its values, and the forms that give it.
// In a form, <i> is any expression of the sort whose column is i, and <> one of the form's own sort.
type sort struct {
	kind   vector.Kind
	values []string
	forms  []string
}

var conditionalForms = []string{
	"CASE WHEN <b> THEN <> ELSE <> END", "CASE WHEN <b> THEN <> WHEN <b> THEN <> END",
	"coalesce(<>, <>, <>)", "nullif(<>, <>)", "greatest(<>, <>)",
}

var sorts = map[string]sort{
	"b": {vector.Bool, []string{"t", "f"}, []string{
		"<b> AND <b>", "<b> OR <b>", "<b> AND <b> AND <b>", "<b> OR <b> OR <b>", "NOT <b>", "<b> IS TRUE", "<b> IS FALSE", "<s> IS NULL",
		"<i> < <i>", "<i> >= <l>", "<n> <= <l>", "<i> > <l> * 0.908", "<i> * 1.5 = <i>", "<f> != <f>", "<s> = <s>", "<s> > <s>", "<n> IS DISTINCT FROM <n>", "<s> LIKE <s>", "<s> ~ <s>",
		"<i> IN (0, <i>, 2)", "<n> IN (1, 2, 3, 4, 5, 0.50, 1e30, NULL)", "<s> IN ('a', 'b', 'c', 'd', 'e', '', 'é')", "<s> IN ('a', NULL)",
	}},
	"i": {vector.Int4, []string{"0", "1", "2", "-1", "7", "2147483647", "-2147483648"}, []string{
		"<i> + <i>", "<i> - <i>", "<i> / <i>", "<i> % 3", "<i> / 7", "- <i>", "length(<s>)", "<l>::int", "<n>::int", "<b>::int",
	}},
	"l": {vector.Int8, []string{"0", "5", "4294967295", "4294967296", "9223372036854775807", "-9223372036854775808"}, []string{
		"<l> * <i>", "<l> - <l>", "<l> % <l>", "<l> % 123", "abs(<l>)",
	}},
	"n": {vector.Numeric, []string{"0", "1.0", "0.5", "-12.345", "1e30", "NaN"}, []string{
		"<n> + <n>", "<l> * 0.908", "<n> / <n>", "extract(hour from <t>)", "extract(epoch from <t>)", "<n>::numeric(5,1)",
	}},
	"f": {vector.Float8, []string{"0", "-0", "1.5", "1e308", "1e-308", "NaN", "Infinity"}, []string{
		"<f> + <f>", "<f> * <i>", "<f> / <f>", "sqrt(<f>)",
	}},
	"s": {vector.Text, []string{"", "a", "é", "%a_", " banana ", "12"}, []string{
		"<s> || <i>", "substr(<s>, <i>)", "btrim(<s>)", "replace(<s>, 'a', <s>)", "upper(<s>)", "concat(<n>, <s>)", "<s>::varchar(2)::text",
		"to_char(<t>, 'YYYY-MM-DD')", "to_char(<t>, <s>)", "regexp_replace(<s>, 'a', <s>, 'g')",
	}},
	"t": {vector.Timestamp, []string{"1999-12-31 23:59:59.5", "2000-01-01", "2000-01-01 19:30", "2024-02-29 08:00", "infinity"}, []string{
		"<t> + interval '1 hour' * <i>", "date_trunc('day', <t>)", "<t>::date::timestamp",
	}},
}

const sortNames = "bilnfst"

var placeholder = regexp.MustCompile(`<[a-z]>`)

func randomSQL(r *rand.Rand, name string, depth int) string {
	s := sorts[name]
	switch {
	case depth > 0 && r.IntN(5) > 0:
		forms := [][]string{s.forms, s.forms, conditionalForms}[r.IntN(3)]
		template := forms[r.IntN(len(forms))]
		return "(" + placeholder.ReplaceAllStringFunc(strings.ReplaceAll(template, "<>", "<"+name+">"), func(p string) string {
			return randomSQL(r, p[1:2], depth-1)
		}) + ")"
	case r.IntN(4) > 0:
		return name
	case r.IntN(5) == 0:
		return "NULL::" + s.kind.Name()
	}
	return fmt.Sprintf("'%s'::%s", s.values[r.IntN(len(s.values))], s.kind.Name())
}

func randomRow(t *testing.T, r *rand.Rand, nullShare float64) *vector.Batch {
	row := &vector.Batch{Len: 1}
	for _, name := range sortNames {
		s := sorts[string(name)]
		v := vector.New(s.kind)
		if row.Columns = append(row.Columns, v); r.Float64() < nullShare {
			v.AppendNull()
			continue
		}
		word, err := form.TextParser(s.kind.Type(), datetime.UTC)(v, []byte(s.values[r.IntN(len(s.values))]))
		if err != nil {
			t.Fatal(err)
		}
		v.AppendWord(word)
	}
	return row
}

// evaluateRow is the plain definition: it reaches only the arms that it must, and applies one function at a time.
func evaluateRow(e *expr.Expr, row *vector.Batch) (*vector.Vector, error) {
	switch e.Op {
	case expr.OpColumn:
		return row.Columns[e.Index], nil
	case expr.OpConstant:
		return e.Value, nil
	}
	applied, result := *e, expr.Bool(e.Op == expr.OpAnd).Value
	applied.Args = nil
	for i := 0; i < len(e.Args); i++ {
		v, err := evaluateRow(e.Args[i], row)
		switch last := i == len(e.Args)-1; {
		case err != nil:
			return nil, err
		case e.Op == expr.OpCase && last, e.Op == expr.OpCoalesce && (last || !v.IsNull(0)):
			return v, nil
		case e.Op == expr.OpCase && v.Words[0] != 0:
			return evaluateRow(e.Args[i+1], row)
		case e.Op == expr.OpCase:
			i++
		case v.IsNull(0):
			result = v
		case e.Op == expr.OpAnd && v.Words[0] == 0, e.Op == expr.OpOr && v.Words[0] != 0:
			return v, nil
		}
		applied.Args = append(applied.Args, expr.Constant(v))
	}
	if e.Op == expr.OpAnd || e.Op == expr.OpOr {
		return result, nil
	}
	folded, err := expr.Fold(&applied, datetime.UTC)
	if err != nil {
		return nil, err
	}
	return folded.Value, nil
}

func TestProgramMatchesRowAtATime(t *testing.T) {
	b := &binder{Builder: expr.Builder{Zone: datetime.UTC}}
	for _, name := range sortNames {
		b.columns = append(b.columns, vector.Column{Name: string(name), Type: sorts[string(name)].kind.Type()})
	}
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		sql := randomSQL(r, string(sortNames[r.IntN(len(sortNames))]), 1+r.IntN(4))
		e, err := b.parse(sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		compiled := e
		if folded, err := expr.Fold(e, datetime.UTC); err == nil && seed%2 == 0 {
			compiled = folded
		}
		program, err := expr.Compile([]*expr.Expr{compiled}, datetime.UTC)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		for _, n := range []int{3, 70, 0, 20} {
			if problem := checkBatch(t, r, program, e, compiled == e, b.columns, n); problem != "" {
				t.Fatalf("seed %d: %s: %s", seed, sql, problem)
			}
		}
	}
}

// checkBatch runs the rows that raise no error, and then, if exact, those with one that does.
func checkBatch(t *testing.T, r *rand.Rand, program *expr.Program, e *expr.Expr, exact bool, columns []vector.Column, n int) string {
	batch, want, nullShare := vector.NewBatch(vector.Kinds(columns)), vector.New(e.Type.Kind), float64(r.IntN(2))/4
	var failing *vector.Batch
	for range n {
		row := randomRow(t, r, nullShare)
		if v, err := evaluateRow(e, row); err != nil {
			failing = row
		} else {
			batch.AppendAll(row)
			want.AppendRow(v, 0)
		}
	}
	got, err := program.Run(batch)
	if err != nil || got[0].Len() != want.Len() || got[0].Kind != want.Kind {
		return fmt.Sprintf("got %v, %v for %d rows", got, err, want.Len())
	}
	for row := range want.Len() {
		if !vector.Identical(got[0], row, want, row) || want.IsNull(row) && got[0].Words[row] != 0 {
			return fmt.Sprintf("row %d is %s, want %s", row, form.Format(got[0], row, datetime.UTC), form.Format(want, row, datetime.UTC))
		}
	}
	if failing == nil || !exact {
		return ""
	}
	_, wantErr := evaluateRow(e, failing)
	batch.AppendAll(failing)
	if _, err := program.Run(batch); err == nil || !e.CanFail() || sqlerr.From(err).Code != sqlerr.From(wantErr).Code {
		return fmt.Sprintf("got error %v, want %v; CanFail is %t", err, wantErr, e.CanFail())
	}
	return ""
}
