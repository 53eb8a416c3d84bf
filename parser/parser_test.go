package parser

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cockroachdb/datadriven"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// TestParse runs the files of testdata. The command "parse" takes a script, "each" a script on each line, and
// "expr" an expression on each line. With the argument "positions", each node shows the text that it points at.
func TestParse(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			inputs := strings.Split(d.Input, "\n")
			if d.Cmd == "parse" {
				inputs = []string{d.Input}
			}
			var out strings.Builder
			for _, sql := range inputs {
				p := printer{t: t, sql: sql, positions: d.HasArg("positions")}
				out.WriteString(p.parse(d.Cmd == "expr") + "\n")
			}
			return out.String()
		})
	})
}

// A printer shows a tree by its fields that are not zero.
type printer struct {
	t         *testing.T
	sql       string
	positions bool
}

func (p printer) parse(isExpr bool) string {
	var trees any
	var err error
	if isExpr {
		trees, err = ParseExpr(p.sql)
	} else {
		trees, err = Parse(p.sql)
	}
	if err != nil {
		e := sqlerr.From(err)
		column := utf8.RuneCountInString(p.sql[:max(e.Pos-1, 0)]) + 1
		return fmt.Sprintf("%s at %d%s: %s", e.Code, column, p.pointee(e.Pos), e.Message)
	}
	if statements, ok := trees.([]ast.Statement); ok && len(statements) > 0 {
		return strings.Join(p.items(reflect.ValueOf(statements)), "\n")
	}
	return p.show(reflect.ValueOf(trees))
}

// pointee returns the first few characters at pos.
func (p printer) pointee(pos sqlerr.Pos) string {
	if pos == 0 {
		return ""
	}
	word, _, _ := strings.Cut(p.sql[pos-1:], " ")
	return fmt.Sprintf("‹%.6s›", word)
}

func (p printer) show(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return p.show(v.Elem())
	case reflect.Slice:
		return "[" + strings.Join(p.items(v), ", ") + "]"
	case reflect.Struct:
		return p.node(v)
	}
	return fmt.Sprint(v)
}

func (p printer) items(v reflect.Value) (items []string) {
	for _, item := range v.Seq2() {
		items = append(items, p.show(item))
	}
	return items
}

func (p printer) node(v reflect.Value) string {
	place := ""
	if at := v.FieldByName("Pos"); p.positions && at.IsValid() {
		place = p.pointee(sqlerr.Pos(at.Int()))
	}
	switch n := v.Interface().(type) {
	case ast.Literal:
		return []string{"NULL", n.Text, n.Text, fmt.Sprintf("%q", n.Text)}[n.Kind] + place
	case ast.ColumnRef:
		return strings.TrimLeft(n.Schema+"."+n.Table+"."+n.Name, ".") + place
	case ast.Name:
		return strings.TrimLeft(n.Schema+"."+n.Name, ".") + place
	case ast.Ident:
		return n.Name + place
	case ast.Logic:
		return []string{"And", "Or", "Not"}[n.Op] + place + p.show(reflect.ValueOf(n.Args))
	case ast.Stored:
		p.checkReadsBack(n)
		return "`" + n.Text + "`"
	}
	var fields []string
	for field, value := range v.Fields() {
		switch {
		case value.IsZero(), field.Name == "At":
		case value.Kind() == reflect.Bool:
			fields = append(fields, field.Name)
		case field.Name == value.Type().Name() && value.Kind() == reflect.Struct:
			fields = append(fields, p.show(value))
		default:
			fields = append(fields, field.Name+"="+p.show(value))
		}
	}
	return v.Type().Name() + place + "(" + strings.Join(fields, " ") + ")"
}

func (p printer) checkReadsBack(stored ast.Stored) {
	p.positions = false
	want := p.show(reflect.ValueOf(stored.Expr))
	if p.sql = stored.Text; p.parse(true) != want {
		p.t.Errorf("%q reads back as %s, want %s", stored.Text, p.parse(true), want)
	}
}

func TestQuoteIdent(t *testing.T) {
	for name, want := range map[string]string{
		"a_1": `a_1`, "_": `_`, "emit": `emit`, "text": `text`, "": `""`, "1a": `"1a"`, "aBc": `"aBc"`, "a$": `"a$"`,
		"é": `"é"`, `a"b`: `"a""b"`, "select": `"select"`, "left": `"left"`, "time": `"time"`,
	} {
		if got := QuoteIdent(name); got != want {
			t.Errorf("QuoteIdent(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestEncoding(t *testing.T) {
	for sql, want := range map[string]sqlerr.Pos{"SELECT '\ufffd\xff'": 12, "SELECT 1\x00 + 1": 9} {
		if _, err := Parse(sql); err == nil || sqlerr.From(err).Code != "22021" || sqlerr.From(err).Pos != want {
			t.Errorf("Parse(%q): %#v, want 22021 at %d", sql, err, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	const row = "(1007, -42, 3.25, 'a channel', TIMESTAMP '2024-01-01 00:00:01')"
	for name, sql := range map[string]string{
		"select": "SELECT ALL - a * + 71 + CAST(NULL AS integer) AS x, c FROM t WHERE NOT (b + - 13) BETWEEN c / 4 AND 77 OR a IN (1, 2, 3)",
		"window": "SELECT window_start, count(*) FROM TUMBLE(bids, ts, INTERVAL '10 seconds') GROUP BY window_start",
		"row":    "INSERT INTO t VALUES " + row,
		"rows":   "INSERT INTO t VALUES " + row + strings.Repeat(", "+row, 999),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(sql); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
