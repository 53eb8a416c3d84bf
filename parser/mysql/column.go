package mysql

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// column lowers a column's definition, and adds its keys and checks to the table's.
func (l *lowerer) column(n *tidb.ColumnDef, constraints *ast.Constraints) ast.ColumnDef {
	declaration := l.declarations[fold(n.Name.Name)]
	c := ast.ColumnDef{Name: l.columnName(n.Name), Type: typeName(ast.At{Pos: declaration.At(1).Pos}, n.Tp)}
	if name, tokens := postgresType(declaration); tokens > 0 {
		c.Type.Name = name
	}
	for _, option := range n.Options {
		l.columnOption(option, declaration, &c, constraints)
	}
	if c.Identity != "" && c.Type.Name == "numeric" { // BIGINT UNSIGNED, whose upper half no counter reaches
		c.Type.Name, c.Type.Modifiers = "int8", nil
	}
	if mysql.HasZerofillFlag(n.Tp.GetFlag()) {
		l.skip("ZEROFILL")
	}
	if rule := typeRule(n); rule != "" {
		condition := Mark + QuoteName(c.Name.Name) + rule
		constraints.Checks = append(constraints.Checks, ast.Check{Condition: ast.Stored{Expr: must(ParseExpr(condition)), Text: condition}})
	}
	return c
}

// typeRule returns the test that keeps a column to the values of MySQL's type.
func typeRule(n *tidb.ColumnDef) string {
	switch {
	case n.Tp.GetType() == mysql.TypeEnum:
		return " IN (" + strings.Join(each(n.Tp.GetElems(), QuoteString), ", ") + ")"
	case isUnsigned(n.Tp):
		return " >= 0"
	}
	return ""
}

func (l *lowerer) columnOption(n *tidb.ColumnOption, declaration lexer.Span, c *ast.ColumnDef, constraints *ast.Constraints) {
	switch n.Tp {
	case tidb.ColumnOptionNull, tidb.ColumnOptionNotNull:
		c.NotNull = n.Tp == tidb.ColumnOptionNotNull
	case tidb.ColumnOptionPrimaryKey, tidb.ColumnOptionUniqKey:
		constraints.Keys = append(constraints.Keys, ast.Key{At: c.Name.At, Columns: []ast.Ident{c.Name}, Primary: n.Tp == tidb.ColumnOptionPrimaryKey})
	case tidb.ColumnOptionAutoIncrement:
		c.NotNull, c.Identity = true, ast.AutoIncrement
	case tidb.ColumnOptionDefaultValue:
		if written := defaultValue(declaration); !written.Has(0, "null") {
			c.Default = &ast.Stored{Expr: l.expr(n.Expr), Text: Mark + written.Text}
		}
	case tidb.ColumnOptionGenerated:
		c.Generated = new(l.parenthesized(n.Expr))
	case tidb.ColumnOptionCheck:
		if test, ok := n.Expr.(*tidb.FuncCallExpr); ok && test.FnName.L == tidb.JSONValid { // how MariaDB spells the type
			c.Type.Name, c.Type.Modifiers = "json", nil
		} else {
			l.check(n.ConstraintName, n.Expr, n.Enforced, constraints)
		}
	case tidb.ColumnOptionReference:
		l.skip("foreign keys")
	case tidb.ColumnOptionOnUpdate:
		l.skip("ON UPDATE CURRENT_TIMESTAMP")
	default:
		l.skip("column comments and storage options")
	}
}

// defaultValue returns the tokens after DEFAULT: a literal with any sign or prefix, a call, or parentheses.
func defaultValue(declaration lexer.Span) lexer.Span {
	s := declaration.From(declaration.Find(2, "default") + 1)
	end := 1
	switch first := s.At(0); {
	case first.Is("("):
		end = s.Find(1) + 1
	case s.Has(1, "("):
		end = s.Find(2) + 1
	case first.Kind == lexer.Operator:
		end = 2
	}
	for end < s.Len() && (s.At(end).Kind == lexer.String || s.At(end).Kind == lexer.Escaped) {
		end++
	}
	return s.Slice(0, end)
}

func (l *lowerer) check(name string, condition tidb.ExprNode, enforced bool, constraints *ast.Constraints) {
	if !enforced {
		l.skip("checks that are not enforced")
		return
	}
	constraints.Checks = append(constraints.Checks, ast.Check{Name: lexer.FoldName(name), Condition: l.parenthesized(condition)})
}

// parenthesized returns the expression of CHECK (...) or AS (...).
func (l *lowerer) parenthesized(n tidb.ExprNode) ast.Stored {
	inside, _ := l.inside(l.source.IndexAt(l.at(n).Pos) - 1)
	return ast.Stored{Expr: l.expr(n), Text: Mark + inside.Text}
}
