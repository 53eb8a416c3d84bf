// Package parser turns SQL text into the trees of package ast.
//
// Package lexer cuts the text into statements and bounds their size, package streaming lifts out the
// streaming clauses, and package postgres or mysql parses and lowers the rest. What the AST cannot hold is
// refused with 0A000. Every function here is safe for concurrent use.
package parser

import (
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/mysql"
	"github.com/streamsql/streamsql/parser/postgres"
	"github.com/streamsql/streamsql/sqlerr"
)

// DialectSetting is the name of the setting that chooses the grammar.
const DialectSetting = "sql_dialect"

// Parse is ParseScript for PostgreSQL's dialect, and for a stored query, which names its dialect if it has another.
func Parse(sql string) ([]ast.Statement, error) {
	if strings.HasPrefix(sql, mysql.Mark) {
		return ParseScript(sql, lexer.MySQL, lexer.MySQL)
	}
	return ParseScript(sql, lexer.Postgres, lexer.Postgres)
}

// ParseScript returns the statements of a script, leaving out empty ones. Positions are into sql, and the trees
// share memory with it. A SET of the dialect applies to the statements after it; a RESET brings back initial.
func ParseScript(sql string, dialect, initial lexer.Dialect) ([]ast.Statement, error) {
	return parseAll(sql, dialect, initial, next)
}

func parseAll(sql string, dialect, initial lexer.Dialect, next func(*lexer.Scanner, string, lexer.Dialect) (ast.Statement, error)) ([]ast.Statement, error) {
	var statements []ast.Statement
	for scanner := lexer.NewScanner(sql, 1); scanner.Offset() < len(sql); {
		scanner.Use(dialect)
		stmt, err := next(&scanner, sql, dialect)
		if err != nil {
			return nil, err
		}
		if stmt != nil {
			statements, dialect = append(statements, stmt), dialectAfter(stmt, dialect, initial)
		}
	}
	return statements, nil
}

// next parses one statement, or returns nil for an empty one.
func next(scanner *lexer.Scanner, sql string, dialect lexer.Dialect) (ast.Statement, error) {
	start := scanner.Offset()
	if insert := postgres.LiteralInsert(scanner); insert != nil {
		if dialect == lexer.MySQL { // a dump has the bytes of its blobs in strings
			insert.Recomputes = true
			return insert, nil
		}
		return insert, checkEncoding(sql[:scanner.Offset()], start)
	}
	span, err := scanner.Statement()
	if err == nil {
		err = checkEncoding(sql[:scanner.Offset()], start)
	}
	switch {
	case err != nil || span.Len() == 0:
		return nil, err
	case dialect == lexer.MySQL:
		return mysql.Statement(span)
	}
	return postgresStatement(span)
}

func dialectAfter(stmt ast.Statement, dialect, initial lexer.Dialect) lexer.Dialect {
	switch stmt := stmt.(type) {
	case *ast.Sequence:
		for _, part := range stmt.Statements {
			dialect = dialectAfter(part, dialect, initial)
		}
	case *ast.Discard:
		if stmt.What == "ALL" {
			return initial
		}
	case *ast.Set:
		if stmt.Reset && (stmt.Name == DialectSetting || stmt.Name == "all") {
			return initial
		} else if stmt.Name == DialectSetting {
			return lexer.Dialect(strings.ToLower(stmt.Value))
		}
	}
	return dialect
}

// ParseExpr parses one expression, such as the Text of an ast.Stored.
func ParseExpr(sql string) (ast.Expr, error) {
	if err := checkEncoding(sql, 0); err != nil {
		return nil, err
	}
	if strings.HasPrefix(sql, mysql.Mark) {
		return mysql.ParseExpr(sql)
	}
	return postgres.ParseExpr(sql, 1)
}

// QuoteIdent quotes a name if it would not be read back without quotes, as quote_ident does.
func QuoteIdent(name string) string { return postgres.QuoteIdent(name) }

// checkEncoding refuses, from the given offset on, what is not UTF-8, and NUL, at which C would stop reading.
func checkEncoding(sql string, from int) error {
	if lexer.IsText(sql[from:]) {
		return nil
	}
	for i := from; ; {
		r, size := utf8.DecodeRuneInString(sql[i:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return sqlerr.New(pgerrcode.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, sql[i]).
				At(sqlerr.Pos(i + 1))
		}
		i += size
	}
}
