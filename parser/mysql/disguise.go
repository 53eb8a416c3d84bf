package mysql

import (
	"strconv"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	// placeholder is a literal that stands for a lifted expression.
	placeholder = "0.0"
	// anyFunction is a name under which TiDB reads any arguments. The real one is in the tokens.
	anyFunction = "f"
	// longestNumber is within what TiDB's decimals hold.
	longestNumber = 60
)

// disguise overwrites what TiDB's grammar lacks with something that it has, in the same place.
func (l *lowerer) disguise() {
	s, plain := l.source, l.source.Plain()
	l.lifted, l.standIns = map[sqlerr.Pos]ast.Expr{}, map[string]sqlerr.Pos{}
	for i := 0; i < s.Len(); i++ {
		t := s.At(i)
		switch at := (ast.At{Pos: t.Pos}); {
		case s.LiftedTokens(t.Pos) > 0: // TiDB does not place table names, so each window needs its own
			name := "$" + strconv.FormatInt(int64(len(l.standIns)), 36)
			l.standIns[name] = t.Pos
			s.Overwrite(i, i+s.LiftedTokens(t.Pos), name)
		case plain[t.Pos-s.Pos()] != t.Text[0], s.Has(i-1, "."): // lifted already, or a name
		case t.Kind == lexer.Param:
			s.Overwrite(i, i+1, "?")
		case t.Kind == lexer.Number && len(t.Text) > longestNumber:
			i = l.lift(i, i+1, &ast.Literal{At: at, Kind: ast.Number, Text: t.Text})
		case t.Is("interval"):
			i = l.liftInterval(i)
		case t.Is("timestamptz") && s.At(i+1).Kind == lexer.String:
			i = l.lift(i, i+2, cast(text(at, s.At(i+1).Unquoted()), "timestamptz"))
		case s.Has(i, "default", "(") && s.At(0).IsAny("create", "alter") && !s.Has(i+2, ")"):
			inside, next := l.inside(i + 1)
			i = l.lift(i+1, next, must(l.parser().Expr(inside)))
		case s.Has(i+1, "(") && t.IsAny("date_add", "date_sub", "adddate", "subdate", "session") && !namesTable(s.At(i-1)):
			s.Overwrite(i, i+1, anyFunction)
		}
	}
}

// namesTable reports whether a word between t and a parenthesis is no function.
func namesTable(t lexer.Token) bool {
	return t.IsAny("table", "stream", "source", "view", "exists", "into", "on", "key", "index", "references", "with")
}

// lift puts a placeholder for e in place of the tokens from i up to j, and returns the index of the last.
func (l *lowerer) lift(i, j int, e ast.Expr) int {
	l.lifted[l.source.At(i).Pos] = e
	l.source.Overwrite(i, j, placeholder)
	return j - 1
}

// inside returns what the parenthesis at i encloses, and the index after the one that closes it.
func (l *lowerer) inside(i int) (lexer.Span, int) {
	inside, next, err := l.source.Inside(i)
	return must(inside, err), next
}

// liftInterval makes a value of the INTERVAL at i, which to MySQL is only a part of date arithmetic.
// It returns the index of the last token that it has read.
func (l *lowerer) liftInterval(i int) int {
	s, at := l.source, ast.At{Pos: l.source.At(i).Pos}
	if amount := s.At(i + 1); amount.Kind == lexer.String && !s.At(i+2).IsAny(units...) {
		return l.lift(i, i+2, cast(text(at, amount.Unquoted()), "interval"))
	}
	first := i + 1
	if s.At(first).IsAny(units...) { // a column
		first++
	}
	unit := s.Find(first, units...)
	for s.Has(unit-1, ".") || s.Has(unit+1, "(") {
		unit = s.Find(unit+1, units...)
	}
	switch {
	case !s.At(unit).IsAny(units...):
		panic(s.At(i).Unexpected().WithHint("Write INTERVAL 10 SECOND or INTERVAL '10 seconds'."))
	case s.At(unit+1).IsAny("preceding", "following"):
		return unit
	}
	return l.lift(i, unit+1, interval(must(l.parser().Expr(s.Slice(i+1, unit))), s.At(unit).Name()))
}

// disguiseDefinition finds the columns of a CREATE or ALTER TABLE, and takes out its table options.
func (l *lowerer) disguiseDefinition() {
	s := l.source
	if !s.At(1).IsAny("table", "stream", "source") {
		return
	}
	l.declarations = map[string]lexer.Span{}
	if s.Has(0, "alter") {
		for _, item := range s.From(s.Find(0, "add")).Items() {
			for item.Len() > 0 && item.At(0).IsAny("add", "column", "if", "not", "exists") {
				item = item.From(1)
			}
			l.declare(item)
		}
	} else if open := s.Find(0, "(", "as", "select"); s.Has(0, "create") && s.Has(open, "(") {
		list, next := l.inside(open)
		for _, item := range list.Items() {
			l.declare(item)
		}
		// TiDB knows only some of the engines, collations and options that dumps name.
		if s.At(next).IsAny("engine", "default", "charset", "character", "collate", "auto_increment", "comment") {
			l.skip("table options")
			s.Overwrite(next, s.Find(next, "as", "select"), "")
		}
	}
}

// declare notes an item of a table's definition, if it is a column.
func (l *lowerer) declare(item lexer.Span) {
	name := item.At(0)
	if item.Len() < 2 || name.IsAny("constraint", "primary", "unique", "key", "index", "fulltext", "foreign", "check") || item.Has(0, "watermark", "for") {
		return
	}
	l.declarations[name.Name()] = item
	start := l.source.IndexAt(name.Pos)
	if _, tokens := postgresType(item); tokens > 0 {
		l.source.Overwrite(start+1, start+1+tokens, "INT")
	}
	if i := item.Find(2, "collate"); i+1 < item.Len() {
		l.skip("collations")
		l.source.Overwrite(start+i, start+i+2, "")
	}
}
