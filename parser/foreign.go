package parser

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/postgres"
	"github.com/streamsql/streamsql/sqlerr"
)

// postgresStatement looks for Flink's and RisingWave's spellings only after a syntax error, so that what is valid
// PostgreSQL keeps its meaning: in SELECT INTERVAL '5' MINUTES, the plural is the column's name.
func postgresStatement(span lexer.Span) (ast.Statement, error) {
	stmt, err := postgres.Parser.Statement(span)
	if err == nil || sqlerr.From(err).Code != pgerrcode.SyntaxError {
		return stmt, err
	}
	if singular, found := withSingularUnits(span); found {
		return postgresStatement(singular)
	}
	if e := sqlerr.From(err); e.Hint == "" {
		return nil, e.WithHint("%s", respelling(span, span.IndexAt(e.Pos)))
	}
	return nil, err
}

// withSingularUnits blanks the last letter of each INTERVAL '5' MINUTES, so that every position still holds.
func withSingularUnits(span lexer.Span) (_ lexer.Span, found bool) {
	text, tokens := []byte(span.Text), slices.Clone(span.Tokens)
	for i, t := range tokens {
		if span.Has(i-2, "interval") && span.At(i-1).Kind == lexer.String && t.IsAny("years", "months", "days", "hours", "minutes", "seconds") {
			tokens[i].Text, found = t.Text[:len(t.Text)-1], true
			text[tokens[i].End()-span.Pos()] = ' '
		}
	}
	span.Text, span.Tokens = string(text), tokens
	return span, found
}

const (
	computedColumn = "Write a computed column as: name type GENERATED ALWAYS AS (expression)."
	nestedType     = "Write an array's type as integer[], and use jsonb for a map or a row."
)

// foreignSyntax has our spelling of other engines' syntax. The first match counts.
var foreignSyntax = []struct {
	statement string // the first word of those that may have it; empty for any
	words     string
	failsAt   int // the word at which the grammar gives up
	hint      string
}{
	{"create", "as proctime (", 0, "Leave this column out, and call proctime() in the query."},
	{"create", "metadata", 0, "Declare a plain column, and name it in the option timestamp_column, partition_column or offset_column."},
	{"create", "include", 0, "Declare a plain column, and name it in the option timestamp_column, partition_column or offset_column."},
	{"create", "comment", 0, "Use COMMENT ON, as a statement of its own."},
	{"create", "append only", 0, "Use CREATE STREAM for rows that are only added."},
	{"create", "partitioned by", 0, "Give a file sink the option partition_by."},
	{"create", "format plain", 0, "Give the encoding in the WITH list, as in format = 'json'."},
	{"create", "format upsert", 0, "Give the encoding in the WITH list, as in format = 'json', and a table a primary key or a sink the option key."},
	{"create", "format debezium", 0, "Put format = 'debezium-json' in the WITH list."},
	{"", "array <", 0, nestedType},
	{"", "array <", 1, nestedType},
	{"", "map <", 1, nestedType},
	{"", "row <", 0, nestedType},
	{"", "struct <", 1, nestedType},
	{"execute", "statement set", 1, "Write a CREATE SINK ... AS SELECT for each INSERT."},
}

// respelling returns the hint for a syntax error at a token, if what stands there is another engine's.
func respelling(span lexer.Span, at int) string {
	for _, syntax := range foreignSyntax {
		if (syntax.statement == "" || span.Has(0, syntax.statement)) && span.Has(at-syntax.failsAt, strings.Fields(syntax.words)...) {
			return syntax.hint
		}
	}
	switch t, call := span.At(at), span.At(enclosing(span, at)-1); {
	case hasBacktick(t) || hasBacktick(span.At(at-1)):
		return `Quote a name with double quotes, as in "user". A name with no quotes is put in lower case.`
	case t.Kind == lexer.String && at == 1 && span.Has(0, "set"):
		return "Leave out Flink's settings. A view takes the option state_ttl, and a stream idle_timeout."
	case isForeignUnit(span, at) || isForeignUnit(span, at-1): // it may have been taken for a column's name
		return "Put the unit inside the quotes, as in INTERVAL '2 weeks'."
	case t.Is("to") && call.Is("floor"):
		return "Write date_trunc('minute', ts)."
	case t.Is("as") && isColumnList(span, enclosing(span, at)):
		return computedColumn
	}
	return ""
}

func isForeignUnit(span lexer.Span, i int) bool {
	return span.Has(i-2, "interval") && span.At(i).IsAny("week", "weeks", "millisecond", "milliseconds")
}

func hasBacktick(t lexer.Token) bool {
	return t.Kind == lexer.Operator && strings.Contains(t.Text, "`")
}

// enclosing returns the index of the parenthesis that is open at a token, or -1.
func enclosing(span lexer.Span, at int) int {
	for depth := 0; at > 0; {
		at--
		if t := span.At(at); t.Closes() {
			depth++
		} else if t.Opens() {
			if depth--; depth < 0 {
				return at
			}
		}
	}
	return -1
}

func isColumnList(span lexer.Span, open int) bool {
	return span.Has(0, "create") && span.Find(0, "(", "as") == open && span.Find(0, "table", "stream", "source") < open
}
