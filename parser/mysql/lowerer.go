package mysql

import (
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgerrcode"
	"github.com/pingcap/tidb/pkg/parser"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // despite its name, the driver for use outside TiDB

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/streaming"
	"github.com/streamsql/streamsql/sqlerr"
)

// A lowerer turns the nodes of one source into the AST.
type lowerer struct {
	*grammar
	source *streaming.Source
	origin sqlerr.Pos // of TiDB's offset 0

	lifted       map[sqlerr.Pos]ast.Expr // what each placeholder stands for
	standIns     map[string]sqlerr.Pos   // the table names that stand for windows
	places       map[string]sqlerr.Pos   // where each name is first written
	declarations map[string]lexer.Span   // of columns, by name

	windows  map[string]*tidb.WindowSpec // the WINDOW clause of the query being lowered
	upserted string                      // the table whose columns bare names are, in ON DUPLICATE KEY UPDATE
}

// Statement implements streaming.Grammar.
func (g *grammar) Statement(source *streaming.Source) (_ ast.Statement, err error) {
	defer sqlerr.Recover(&err)
	l := &lowerer{grammar: g, source: source}
	l.disguiseDefinition()
	return l.statement(l.parse("")), nil
}

// Expr implements streaming.Grammar.
func (g *grammar) Expr(source *streaming.Source) (_ ast.Expr, err error) {
	defer sqlerr.Recover(&err)
	l := &lowerer{grammar: g, source: source}
	if comma := source.Find(0, ","); comma < source.Len() || source.Len() == 0 {
		return nil, source.At(comma).Unexpected()
	}
	return l.expr(l.parse("DO ").(*tidb.DoStmt).Exprs[0]), nil
}

var parsers = sync.Pool{New: func() any { return parser.New() }}

// parse gives the source, after a prefix, to TiDB's parser.
func (l *lowerer) parse(prefix string) tidb.StmtNode {
	l.disguise()
	l.origin = l.source.Pos() - sqlerr.Pos(len(prefix))
	text := prefix + l.source.Plain()
	p := parsers.Get().(*parser.Parser)
	// The first mode reads COUNT (*), and the second a table that is named as a function is.
	var furthest *sqlerr.Error
	for _, mode := range []mysql.SQLMode{mysql.ModeIgnoreSpace, mysql.ModeNone} {
		p.SetSQLMode(mode)
		stmt, err := p.ParseOneStmt(text, "", "")
		if err == nil {
			parsers.Put(p)
			return stmt
		}
		if placed := l.syntaxError(err.Error(), text); furthest == nil || placed.Pos > furthest.Pos {
			furthest = placed
		}
	}
	panic(furthest)
}

// syntaxError places an error by the text that its message quotes: all that was left, or its start and its length.
func (l *lowerer) syntaxError(message, text string) *sqlerr.Error {
	_, near, _ := strings.Cut(message, ` near "`)
	left := strings.LastIndexByte(near, '"')
	if left < 0 {
		_, cause, _ := strings.Cut(message, "]") // after TiDB's own code
		return sqlerr.New(pgerrcode.SyntaxError, "syntax error: %s", cause).At(l.source.Pos())
	}
	if total, ok := strings.CutPrefix(near[left:], `"(total length `); ok {
		total, _, _ = strings.Cut(total, ")")
		left, _ = strconv.Atoi(total)
	}
	return l.token(ast.At{Pos: l.origin + sqlerr.Pos(len(text)-left)}).Unexpected()
}

// at returns where an expression starts. TiDB places no other nodes.
func (l *lowerer) at(n tidb.Node) ast.At { return l.atOffset(n.OriginTextPosition()) }

func (l *lowerer) atOffset(offset int) ast.At {
	if offset == 0 {
		return ast.At{}
	}
	return ast.At{Pos: l.origin + sqlerr.Pos(offset)}
}

func (l *lowerer) token(at ast.At) lexer.Token { return l.source.At(l.source.IndexAt(at.Pos)) }

func fold(name tidb.CIStr) string { return lexer.FoldName(name.O) }

// ident places a name where it is first written.
func (l *lowerer) ident(name tidb.CIStr) ast.Ident {
	if l.places == nil {
		l.places = map[string]sqlerr.Pos{}
		for _, t := range l.source.Tokens {
			if (t.Kind == lexer.Word || t.Kind == lexer.QuotedName) && l.places[t.Name()] == 0 {
				l.places[t.Name()] = t.Pos
			}
		}
	}
	return ast.Ident{At: ast.At{Pos: l.places[fold(name)]}, Name: fold(name)}
}

func (l *lowerer) columnName(n *tidb.ColumnName) ast.Ident { return l.ident(n.Name) }

func (l *lowerer) relation(n *tidb.TableName) ast.Name {
	l.refuseIf(len(n.PartitionNames) > 0, "PARTITION")
	l.refuseIf(n.TableSample != nil, "TABLESAMPLE")
	l.refuseIf(n.AsOf != nil, "AS OF")
	name := l.ident(n.Name)
	return ast.Name{At: name.At, Schema: fold(n.Schema), Name: name.Name}
}

// refuseIf refuses a construct that the AST cannot hold, where its first word is written or else at the start.
func (l *lowerer) refuseIf(written bool, construct string) {
	if written {
		first, _, _ := strings.Cut(construct, " ")
		panic(unsupported(l.ident(tidb.NewCIStr(first)).At, "%s", construct).At(l.source.Pos()))
	}
}

func unsupported(at ast.At, format string, args ...any) *sqlerr.Error {
	return sqlerr.Unsupported(format, args...).At(at.Pos)
}

// descend bounds the depth of the tree, which the lexer does only for PostgreSQL's operators. Call its result to return.
func (g *grammar) descend(levels int, at ast.At) (ascend func()) {
	if g.depth += levels; g.depth > lexer.MaxDepth {
		panic(lexer.ErrTooDeep.At(at.Pos))
	}
	return func() { g.depth -= levels }
}

func each[N, T any](nodes []N, lower func(N) T) (lowered []T) {
	for _, n := range nodes {
		lowered = append(lowered, lower(n))
	}
	return lowered
}
