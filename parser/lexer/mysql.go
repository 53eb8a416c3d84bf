package lexer

import (
	"strings"
	"unicode/utf8"
)

// A Dialect is a value of the setting sql_dialect.
type Dialect string

// The dialects.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
)

// Use has the scanner read what follows in the given dialect.
func (s *Scanner) Use(dialect Dialect) { s.mysql = dialect == MySQL }

// skipMySQLBlanks passes white space, comments, and the marks around a conditional comment, whose contents are SQL.
func (s *Scanner) skipMySQLBlanks() int {
	for i := s.offset; ; {
		i = skip(s.text, i, space)
		switch rest := s.text[i:]; {
		case byteAt(rest, 0) == '#', strings.HasPrefix(rest, "--") && byteAt(rest, 2) <= ' ':
			line, _, _ := strings.Cut(rest, "\n")
			i += len(line)
		case s.conditional && strings.HasPrefix(rest, "*/"):
			s.conditional, i = false, i+2
		case strings.HasPrefix(rest, "/*!") && skip(rest, 3, digit) <= len("/*!80000"): // longer versions are MariaDB's
			s.conditional, i = true, i+skip(rest, 3, digit)
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			i += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return i
		}
	}
}

// scanMySQL measures the token that starts text.
func scanMySQL(text string) (kind Kind, size int) {
	const comparing = "<>=!|&"
	switch c := text[0]; {
	case c == '\'', c == '"', c == '`':
		return scanMySQLQuoted(text)
	case c == '?':
		return Param, 1
	case is(c, letter), c == '$' && !is(byteAt(text, 1), digit):
		return Word, skip(text, 1, letter|digit|dollar)
	case strings.HasPrefix(text, "0x") && len(text) > 2:
		size = len(text) - len(strings.TrimLeft(text[2:], "0123456789abcdefABCDEF"))
		return withSuffix(Hex, text, size)
	case strings.IndexByte(comparing, c) >= 0:
		return Operator, len(text) - len(strings.TrimLeft(text, comparing))
	case c == ':', c == '-', is(c, operator) && !strings.HasPrefix(text, "/*"):
		return Operator, 1
	}
	return scan(text)
}

func scanMySQLQuoted(text string) (Kind, int) {
	end, closed := quoteEnd(text, 1, text[0], text[0] != '`')
	switch quoted := text[:end]; {
	case !closed:
		return Other, len(text)
	case text[0] != '`' && IsPlainText(quoted):
		return String, end
	case text[0] != '`':
		return Escaped, end
	case end > len("``") && IsText(quoted):
		return QuotedName, end
	}
	return Other, end
}

// IsText reports whether a value of type text can hold s.
func IsText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// IsPlainText reports whether s is text that means the same bytes when it is read as a bytea.
func IsPlainText(s string) bool { return strings.IndexByte(s, '\\') < 0 && IsText(s) }

// Unescaped returns the bytes of an Escaped string.
func (t Token) Unescaped() string {
	const letters, meanings = "0bnrtZ", "\x00\b\n\r\t\x1a"
	bytes := make([]byte, 0, len(t.Text))
	for i := 1; i < len(t.Text)-1; i++ {
		c := t.Text[i]
		switch c {
		case t.Text[0]:
			i++
		case '\\':
			i++
			c = t.Text[i]
			if known := strings.IndexByte(letters, c); known >= 0 {
				c = meanings[known]
			} else if c == '%' || c == '_' { // kept for LIKE
				bytes = append(bytes, '\\')
			}
		}
		bytes = append(bytes, c)
	}
	return string(bytes)
}

// OnlyTokens returns the span with white space for all else in its text, so that any part of it can be read by itself.
func (s Span) OnlyTokens() Span {
	text := []byte(s.Text)
	for i := 1; i < s.Len(); i++ {
		gap := text[s.Tokens[i-1].End()-s.Pos() : s.Tokens[i].Pos-s.Pos()]
		for k, c := range gap {
			if c != '\n' {
				gap[k] = ' '
			}
		}
	}
	s.Text = string(text)
	return s
}
