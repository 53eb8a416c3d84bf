package parser

import (
	"strconv"

	"github.com/streamsql/streamsql/parser/lexer"
)

// mostLiterals is how many a Shape takes out. A long list is seldom seen twice at one length.
const mostLiterals = 256

// A Shape is a query, INSERT, UPDATE or DELETE with parameters in place of the literals that tend to vary: those that
// are compared, matched by LIKE, assigned, added, or listed by IN or VALUES. In those places the two mean the same.
type Shape struct {
	Text     []byte
	Literals []lexer.Token // each a Number, with any minus sign, or a String
}

// Read takes the shape of text in PostgreSQL's dialect, and reuses memory. It returns false for other statements.
// One that has parameters of its own keeps its literals.
func (s *Shape) Read(sql string) bool {
	scanner := lexer.NewScanner(sql, 0)
	token := scanner.Next()
	if !token.IsAny("select", "insert", "update", "delete", "with") {
		return false
	}
	s.Text, s.Literals = s.Text[:0], s.Literals[:0]
	var place placeTracker
	copied := 0
	for token.Kind != lexer.EOF {
		next := scanner.Next()
		if token.Kind == lexer.Param || len(s.Literals) > mostLiterals {
			s.Text, s.Literals = append(s.Text[:0], sql...), s.Literals[:0]
			return token.Kind == lexer.Param
		}
		if place.open && token.Text == "-" && next.Kind == lexer.Number {
			token, next = lexer.Token{Text: scanner.Text(token, next), Pos: token.Pos, Kind: lexer.Number}, scanner.Next()
		}
		if place.open && isPlainLiteral(token) && endsOperand(next) {
			s.Literals = append(s.Literals, token)
			s.Text = append(append(s.Text, sql[copied:token.Pos]...), " $"...)
			s.Text, copied = append(strconv.AppendInt(s.Text, int64(len(s.Literals)), 10), ' '), int(token.End())
		}
		place.pass(token, next)
		token = next
	}
	s.Text = append(s.Text, sql[copied:]...)
	return true
}

// isPlainLiteral leaves out a minus sign that blanks or comments follow.
func isPlainLiteral(t lexer.Token) bool {
	return t.Kind == lexer.String || t.Kind == lexer.Number && (t.Text[0] != '-' || '0' <= t.Text[1] && t.Text[1] <= '9')
}

// endsOperand is false of a cast above all, which reads a literal in ways of its own.
func endsOperand(t lexer.Token) bool {
	return t.Kind == lexer.EOF || t.Kind == lexer.Word || t.Text == "," || t.Text == ")" || t.Text == ";"
}

// A placeTracker knows whether a literal could be taken out of the next place.
type placeTracker struct {
	open     bool
	depth    int
	list     int  // the depth of the items of the IN list or row that it is in, or zero
	rows     bool // that is a row of VALUES
	expected bool // a parenthesis would start one
}

func (p *placeTracker) pass(t, next lexer.Token) {
	expected := p.expected
	p.open, p.expected = false, false
	switch {
	case t.Kind == lexer.Operator:
		switch t.Text {
		case "=", "<", ">", "<=", ">=", "<>", "!=", "+":
			p.open = true
		}
	case t.Kind == lexer.Word:
		if p.open = t.Is("like"); p.list == 0 && t.IsAny("in", "values") {
			p.expected, p.rows = true, t.Is("values")
		}
	case t.Opens():
		if p.depth++; expected && t.Text == "(" && !next.IsAny("(", "select", "with", "values", "table") {
			p.list, p.open = p.depth, true
		}
	case t.Closes():
		if p.depth == p.list {
			p.list, p.expected = 0, p.rows && next.Text == ","
		}
		p.depth--
	case t.Text == ",":
		p.open, p.expected = p.list > 0 && p.depth == p.list, expected
	}
}
