package parser

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// ParseFile is ParseScript for a file that psql would be given, such as pg_dump writes. The lines after a
// COPY FROM STDIN are its data, if a line \. ends them.
func ParseFile(sql string, dialect, initial lexer.Dialect) ([]ast.Statement, error) {
	return parseAll(sql, dialect, initial, nextInFile)
}

func nextInFile(scanner *lexer.Scanner, sql string, dialect lexer.Dialect) (ast.Statement, error) {
	// These keep psql from running any other command of its own, and none can be run here.
	if ahead := sql[nextToken(*scanner):]; strings.HasPrefix(ahead, `\restrict `) || strings.HasPrefix(ahead, `\unrestrict `) {
		scanner.SkipTo(lineEnd(sql, len(sql)-len(ahead)))
		return nil, nil
	}
	stmt, err := next(scanner, sql, dialect)
	if copyFrom, ok := stmt.(*ast.CopyFrom); ok && err == nil {
		copyFrom.Inline = inlineData(scanner, sql)
	}
	return stmt, err
}

// inlineData reads the data that starts on the next line. It returns nil, and reads nothing, if there is none.
func inlineData(scanner *lexer.Scanner, sql string) *string {
	start := lineEnd(sql, scanner.Offset())
	if rest := lexer.NewScanner(sql[scanner.Offset():start], 1); rest.Next().Kind != lexer.EOF {
		return nil
	}
	for at := start; at < len(sql); at = lineEnd(sql, at) {
		if end := lineEnd(sql, at); strings.TrimRight(sql[at:end], "\r\n") == `\.` {
			scanner.SkipTo(end)
			return new(sql[start:at])
		}
	}
	return nil
}

// nextToken returns its offset.
func nextToken(scanner lexer.Scanner) int { return int(scanner.Next().Pos) - 1 }

// lineEnd returns where the line after an offset starts.
func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}
