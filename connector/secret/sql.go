package secret

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// A mention is a secret in SQL: the bytes from start to end, which are the value of an option.
type mention struct {
	start, end int
	option     ast.Option
}

// mentions works on tokens, so that it finds the secrets of a statement that does not parse too.
func mentions(sql string) (found []mention) {
	scanner := lexer.NewScanner(sql, 1)
	for more := true; more; {
		var tokens []lexer.Token
		t := scanner.Next()
		hasNone := t.IsAny("select", "insert", "update", "delete", "with", "values")
		for ; t.Kind != lexer.EOF && !t.Is(";"); t = scanner.Next() {
			if !hasNone {
				tokens = append(tokens, t)
			}
		}
		found, more = append(found, mentionsIn(sql, tokens)...), t.Kind != lexer.EOF
	}
	return found
}

func mentionsIn(sql string, tokens []lexer.Token) (found []mention) {
	aboutRole := len(tokens) > 1 && tokens[1].IsAny("role", "user", "group")
	for i := 1; i < len(tokens); i++ {
		name, last := "", i
		switch before := tokens[i-1]; {
		case before.Is("password") && (aboutRole || isString(tokens[i])), aboutRole && before.Is("by"):
			name, last = "password", len(tokens)-1 // to the end, in case a quote in it was not doubled
		case tokens[i].Is("=") && i+1 < len(tokens):
			name, i = nameBefore(tokens[:i]), i+1
			for last = i; last+1 < len(tokens) && !tokens[last+1].IsAny(",", ")"); {
				last++
			}
		case isString(tokens[i]) && before.Kind == lexer.Word: // an option that lacks its =
			name = nameBefore(tokens[:i])
		default:
			continue
		}
		m := mention{start: int(tokens[i].Pos) - 1, end: int(tokens[last].End()) - 1}
		m.option = ast.Option{Name: name, Value: strings.Trim(sql[m.start:m.end], `'"`)}
		if Value(name, m.option.Value) != m.option.Value {
			found, i = append(found, m), last
		}
	}
	return found
}

func isString(t lexer.Token) bool { return t.Kind == lexer.String || t.Kind == lexer.Other }

// nameBefore returns the option's name with which some tokens end. It may have dots.
func nameBefore(tokens []lexer.Token) string {
	last := len(tokens) - 1
	name := strings.ToLower(tokens[last].Text)
	for ; last >= 2 && tokens[last-1].Is("."); last -= 2 {
		name = strings.ToLower(tokens[last-2].Text) + "." + name
	}
	return name
}

// SQL returns the text of statements as it may be shown.
func SQL(sql string) string {
	var shown strings.Builder
	from := 0
	for _, m := range mentions(sql) {
		shown.WriteString(sql[from:m.start] + "'" + Value(m.option.Name, m.option.Value) + "'")
		from = m.end
	}
	if from == 0 {
		return sql
	}
	return shown.String() + sql[from:]
}

// Conceal returns an error of some SQL without the secrets in that. Clients print the line that a position is
// in, so the error loses its position if that line has a secret.
func Conceal(err *sqlerr.Error, sql string) *sqlerr.Error {
	found := mentions(sql)
	if found == nil {
		return err
	}
	concealed, offset := *err, int(err.Pos)-1
	var options []ast.Option
	for _, m := range found {
		options = append(options, m.option)
		if offset < 0 || offset > len(sql) || !m.sharesLine(sql, offset) {
			continue
		}
		concealed.Pos = 0
		if m.start <= offset && offset < m.end && strings.Contains(err.Message, `"`) {
			concealed.Message = "syntax error in or after a password or secret option"
		}
	}
	return Scrub(&concealed, options)
}

func (m mention) sharesLine(sql string, offset int) bool {
	between := sql[min(offset, m.start):m.start] + sql[m.end:max(offset, m.end)]
	return !strings.Contains(between, "\n")
}
