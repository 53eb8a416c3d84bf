// Package postgres parses PostgreSQL's dialect with PostgreSQL's own grammar, and lowers it to the AST.
//
// The C library hands over its tree as JSON, which takes a third of the time that its protobuf does. Lowering marks
// each field that it reads, and any field left unread refuses the statement, so nothing is parsed and then ignored.
package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgerrcode"
	pgquery "github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/streaming"
	"github.com/streamsql/streamsql/sqlerr"
)

// Parser reads PostgreSQL's dialect with the streaming clauses.
var Parser = streaming.Parser{Grammar: grammar{}}

// ParseExpr parses one expression, whose first byte is at origin.
func ParseExpr(text string, origin sqlerr.Pos) (ast.Expr, error) {
	scanner := lexer.NewScanner(text, origin)
	span, err := scanner.Statement()
	switch {
	case err != nil:
		return nil, err
	case span.After.Kind != lexer.EOF:
		return nil, span.After.Unexpected()
	}
	return Parser.Expr(span)
}

type grammar struct{}

func (grammar) Statement(source *streaming.Source) (ast.Statement, error) {
	disguiseVirtualColumns(source)
	return parse(source, "", (*lowerer).statement)
}

func (grammar) Expr(source *streaming.Source) (ast.Expr, error) {
	// This is the one statement in which an expression comes last, with nothing allowed after it.
	return parse(source, "CREATE FUNCTION f() RETURN ", func(l *lowerer, n *node) ast.Expr {
		n.get("funcname").accept()
		return l.expr(n.get("sql_body").get("returnval"))
	})
}

// parse gives the source, after a prefix, to the C parser, and lowers the statement that it finds.
func parse[T any](source *streaming.Source, prefix string, lower func(*lowerer, *node) T) (result T, err error) {
	l := lowerer{source: source, origin: source.Pos() - sqlerr.Pos(len(prefix))}
	// Unlike PostgreSQL, the library trips on a comment inside NOT IN, NULLS FIRST or a continued string.
	text := prefix + lexer.BlankComments(source.Plain())
	printed, err := pgquery.ParseToJSON(text)
	if err != nil {
		return result, l.grammarError(err, text)
	}
	tree := newTree()
	defer tree.release()
	statements := tree.read(printed).get("stmts")
	lowered := lower(&l, statements.first().get("stmt"))
	l.refuseUnread(statements)
	if l.err != nil {
		return result, l.err
	}
	return lowered, nil
}

// grammarError restores what the C library drops from an error: its SQLSTATE, and its place in bytes.
func (l *lowerer) grammarError(err error, text string) error {
	cause, ok := errors.AsType[*pgquery.Error](err)
	if !ok {
		return err
	}
	if cause.Message == "syntax error at end of input" {
		return l.source.After.Unexpected()
	}
	var pos sqlerr.Pos
	characters := 0
	for offset := range text {
		if characters++; characters == cause.Cursorpos {
			pos = l.origin + sqlerr.Pos(offset)
			break
		}
	}
	if strings.HasPrefix(cause.Message, "memory exhausted") { // the grammar's own stack
		return lexer.ErrTooDeep.At(pos)
	}
	return refuseNewerSyntax(l.source.Span, sqlerr.New(grammarErrorCode(cause.Message), "%s", cause.Message).At(pos))
}

func grammarErrorCode(message string) string {
	message, _, _ = strings.Cut(message, " at or near ")
	switch {
	case message == "invalid Unicode escape":
		return pgerrcode.InvalidEscapeSequence
	case strings.HasPrefix(message, "invalid byte sequence"):
		return pgerrcode.CharacterNotInRepertoire
	case strings.HasPrefix(message, "role name "), strings.Contains(message, " as a role name"):
		return pgerrcode.ReservedName
	case strings.HasPrefix(message, "frame "):
		return pgerrcode.WindowingError
	case strings.HasPrefix(message, "precision for type float"):
		return pgerrcode.InvalidParameterValue
	case strings.HasSuffix(message, " implemented"), strings.HasSuffix(message, " no longer supported"),
		strings.Contains(message, "constraints cannot be marked"):
		return pgerrcode.FeatureNotSupported
	}
	return pgerrcode.SyntaxError
}
