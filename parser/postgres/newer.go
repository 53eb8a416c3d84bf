package postgres

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// newerSyntax is PostgreSQL 18's that the grammar, which is 17's, does not know. In a statement that starts with one of
// some commands, the grammar takes the first few of some words and fails at the next token.
var newerSyntax = []struct {
	commands, words string
	taken           int
	construct       string
}{
	{"create alter", "not enforced", 1, "NOT ENFORCED"},
	{"create alter", "enforced", 0, "ENFORCED"},
	{"create alter", "without overlaps", 0, "WITHOUT OVERLAPS"},
	{"create alter", ", period", 2, "PERIOD in a foreign key"},
	{"create alter", "not null no inherit", 2, "NOT NULL NO INHERIT"},
	{"create alter", "not null", 0, "NOT NULL as a table constraint"},
	{"alter", "inherit", 0, "altering a constraint's INHERIT"},
	{"alter", "on large objects", 1, "a default privilege on large objects"},
	{"insert update delete merge with", "returning with (", 1, "RETURNING WITH"},
	{"vacuum analyze analyse", "only", 0, "ONLY in VACUUM or ANALYZE"},
}

// refuseNewerSyntax restates a syntax error as a refusal, if PostgreSQL 18 would have gone on there.
func refuseNewerSyntax(span lexer.Span, err *sqlerr.Error) *sqlerr.Error {
	if err.Code != pgerrcode.SyntaxError {
		return err
	}
	for _, syntax := range newerSyntax {
		start := span.IndexAt(err.Pos) - syntax.taken
		if span.At(0).IsAny(strings.Fields(syntax.commands)...) && span.Has(start, strings.Fields(syntax.words)...) {
			return sqlerr.Unsupported("%s", syntax.construct).At(span.At(start).Pos)
		}
	}
	return err
}
