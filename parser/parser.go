// Package parser turns SQL text into the trees of package ast.
//
// Package lexer cuts the text into statements and bounds their size, package streaming lifts out the
// streaming clauses, and package postgres parses and lowers the rest. What the AST cannot hold is refused
// with 0A000. Every function here is safe for concurrent use.
package parser

import (
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/postgres"
	"github.com/streamsql/streamsql/sqlerr"
)

// Parse returns the statements of a script, leaving out empty ones. Positions are into sql.
// The trees share memory with sql.
func Parse(sql string) ([]ast.Statement, error) {
	if err := checkEncoding(sql); err != nil {
		return nil, err
	}
	var statements []ast.Statement
	for scanner := lexer.NewScanner(sql, 1); ; {
		if insert := postgres.LiteralInsert(&scanner); insert != nil {
			statements = append(statements, insert)
			continue
		}
		span, err := scanner.Statement()
		if err != nil {
			return nil, err
		}
		if span.Len() > 0 {
			stmt, err := postgres.Parser.Statement(span)
			if err != nil {
				return nil, err
			}
			statements = append(statements, stmt)
		}
		if span.After.Kind == lexer.EOF {
			return statements, nil
		}
	}
}

// ParseExpr parses one expression, such as the Text of an ast.Stored.
func ParseExpr(sql string) (ast.Expr, error) {
	if err := checkEncoding(sql); err != nil {
		return nil, err
	}
	return postgres.ParseExpr(sql, 1)
}

// QuoteIdent quotes a name if it would not be read back without quotes, as quote_ident does.
func QuoteIdent(name string) string { return postgres.QuoteIdent(name) }

// checkEncoding refuses what is not UTF-8, and NUL, at which C would stop reading.
func checkEncoding(sql string) error {
	if utf8.ValidString(sql) && strings.IndexByte(sql, 0) < 0 {
		return nil
	}
	for i := 0; ; {
		r, size := utf8.DecodeRuneInString(sql[i:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return sqlerr.New(pgerrcode.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, sql[i]).
				At(sqlerr.Pos(i + 1))
		}
		i += size
	}
}
