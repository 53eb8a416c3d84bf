// Package mysql parses MySQL's dialect with TiDB's grammar, and lowers it to the AST.
//
// Names are folded to lower case, quoted or not. The few differences in meaning (exact division, NULLs first, MySQL's
// functions) are settled here, so nothing after the parser knows of dialects. What a dump says about storage, locks
// and its session becomes a notice. Lowering reports an error by panicking with it.
package mysql

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/streaming"
	"github.com/streamsql/streamsql/sqlerr"
)

// Mark starts all SQL of this dialect that the catalog stores. Other stored SQL starts with a token, never a comment.
const Mark = "/* mysql */ "

// Statement parses one statement, with the streaming clauses.
func Statement(span lexer.Span) (stmt ast.Statement, err error) {
	defer sqlerr.Recover(&err)
	span = span.OnlyTokens()
	if stmt := administrative(span); stmt != nil {
		return stmt, nil
	}
	g := newGrammar(span)
	stmt = must(g.parser().Statement(g.withoutViewOptions(span)))
	if create, ok := stmt.(*ast.CreateQuery); ok {
		create.QueryText = Mark + create.QueryText
	}
	if len(g.indexes)+len(g.skipped) == 0 {
		return stmt, nil
	}
	sequence := &ast.Sequence{Tag: command(stmt), Statements: []ast.Statement{stmt}, Skipped: g.skipped}
	for _, index := range g.indexes {
		if create, ok := stmt.(*ast.CreateRelation); ok {
			index.IfNotExists = create.IfNotExists
		}
		sequence.Statements = append(sequence.Statements, index)
	}
	return sequence, nil
}

// command is the tag of a statement that may have parts to skip.
func command(stmt ast.Statement) string {
	switch stmt := stmt.(type) {
	case *ast.CreateRelation:
		return "CREATE " + string(stmt.Kind)
	case *ast.CreateQuery:
		return "CREATE " + string(stmt.Kind)
	case *ast.CreateIndex:
		return "CREATE INDEX"
	}
	return "ALTER TABLE"
}

// ParseExpr parses one stored expression.
func ParseExpr(text string) (ast.Expr, error) {
	scanner := lexer.NewScanner(text, 1)
	scanner.Use(lexer.MySQL)
	span, err := scanner.Statement()
	if err != nil {
		return nil, err
	}
	return newGrammar(span).parser().Expr(span.OnlyTokens())
}

// QuoteName puts a name in backticks.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuoteString writes a string literal.
func QuoteString(text string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", "''") + "'"
}

// A grammar serves one statement, whose parts it may be given one by one.
type grammar struct {
	markers []sqlerr.Pos // of each ?, in order
	depth   int
	indexes []*ast.CreateIndex // to be made after the statement
	skipped []string
}

func newGrammar(span lexer.Span) *grammar {
	g := &grammar{}
	for _, t := range span.Tokens {
		if t.Text == "?" {
			g.markers = append(g.markers, t.Pos)
		}
	}
	return g
}

func (g *grammar) parser() streaming.Parser { return streaming.Parser{Grammar: g} }

func (g *grammar) skip(what string) {
	if !slices.Contains(g.skipped, what) {
		g.skipped = append(g.skipped, what)
	}
}

// withoutViewOptions drops what a dump writes between CREATE and VIEW.
func (g *grammar) withoutViewOptions(span lexer.Span) lexer.Span {
	start := 1
	if span.Has(start, "or", "replace") {
		start += 2
	}
	if !span.Has(0, "create") || !span.At(start).IsAny("algorithm", "definer", "sql") {
		return span
	}
	view := span.Find(start, "view", "trigger", "procedure", "function", "event")
	g.skip("the view's algorithm, definer and security")
	span.Tokens = slices.Concat(span.Tokens[:start], span.Tokens[view:])
	return span.OnlyTokens()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(sqlerr.From(err))
	}
	return value
}
