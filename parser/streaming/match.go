package streaming

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// A matchClause is a part of MATCH_RECOGNIZE. One that is not supported has no read.
type matchClause struct {
	start []string
	read  func(m *ast.Match, body lexer.Span) error
}

// matchClauses returns them in the order in which they must come.
func (p Parser) matchClauses() []matchClause {
	return []matchClause{
		{[]string{"partition", "by"}, p.matchPartition},
		{[]string{"order", "by"}, p.matchOrder},
		{[]string{"measures"}, p.measures},
		{[]string{"one", "row", "per", "match"}, func(_ *ast.Match, body lexer.Span) error { return requireEnd(body, 0) }},
		{[]string{"all", "rows", "per", "match"}, nil},
		{[]string{"after", "match", "skip"}, p.skip},
		{[]string{"pattern", "("}, p.pattern},
		{[]string{"within"}, p.within},
		{[]string{"subset"}, nil},
		{[]string{"define"}, p.define},
	}
}

// matchAfter returns where the relation at i ends, and where MATCH_RECOGNIZE follows it and its alias, if it does.
func matchAfter(span lexer.Span, i int) (end, keyword int, found bool) {
	if span.At(i).IsAny("select", "values", "with", "lateral") {
		return 0, 0, false
	}
	if end = i + 1; span.Has(i, "(") {
		end = span.Find(i+1) + 1
	} else if span.Has(end, ".") {
		end += 2
	}
	keyword = end
	if span.Has(end, "as") {
		keyword += 2
	} else if isName(span.At(end)) && !span.At(end).IsAny("match_recognize", "join") {
		keyword++
	}
	isClause := span.At(keyword+2).IsAny("partition", "order", "measures", "one", "all", "after", "pattern")
	return end, keyword, isClause && span.Has(keyword, "match_recognize", "(")
}

func startsMatch(span lexer.Span, i int) bool {
	_, _, found := matchAfter(span, i)
	return found
}

// liftMatch takes out the relation that starts at i with its MATCH_RECOGNIZE, and returns the index after them.
func (p Parser) liftMatch(s *Source, i int) (next int, err error) {
	end, keyword, _ := matchAfter(s.Span, i)
	body, next, err := s.Inside(keyword + 1)
	if err != nil {
		return 0, err
	}
	m := &ast.Match{At: ast.At{Pos: s.At(keyword).Pos}}
	if m.Input, err = p.windowInput(s.Slice(i, end)); err != nil {
		return 0, err
	}
	if keyword > end {
		m.InputAlias.Name = s.At(keyword - 1).Name()
	}
	if err := p.readMatch(m, body); err != nil {
		return 0, err
	}
	s.standIn(i, next, m, &m.Alias)
	return next, nil
}

func (p Parser) readMatch(m *ast.Match, body lexer.Span) error {
	clauses := p.matchClauses()
	for i, clause := range clauses {
		if !body.Has(0, clause.start...) {
			continue
		}
		if clause.read == nil {
			return sqlerr.Unsupported("%s", strings.ToUpper(strings.Join(clause.start, " "))).At(body.Pos())
		}
		first := len(clause.start)
		if clause.start[first-1] == "(" {
			first--
		}
		end := clauseEnd(body, first, clauses[i+1:])
		if err := clause.read(m, body.Slice(first, end)); err != nil {
			return err
		}
		body = body.From(end)
	}
	switch {
	case body.Len() > 0:
		return body.At(0).Unexpected()
	case m.Pattern == nil:
		return sqlerr.New(pgerrcode.SyntaxError, "MATCH_RECOGNIZE requires a PATTERN").At(m.Pos)
	case len(m.OrderBy) == 0:
		return sqlerr.Unsupported("MATCH_RECOGNIZE without ORDER BY").At(m.Pos).WithHint("Order it by a time column.")
	}
	return nil
}

// clauseEnd returns where the first of the later clauses starts. A clause's words may also be names,
// so none is looked for past the PATTERN, which must come, or where a name must stand.
func clauseEnd(body lexer.Span, first int, later []matchClause) int {
	end := body.Len()
	for _, clause := range later {
		i := body.Find(first, clause.start[0])
		for i < end && (!body.Has(i, clause.start...) || len(clause.start) == 1 && body.At(i-1).IsAny("as", ".", ",", "by")) {
			i = body.Find(i+1, clause.start[0])
		}
		if end = min(end, i); clause.start[0] == "pattern" {
			break
		}
	}
	return end
}

func requireEnd(span lexer.Span, i int) error {
	if i < span.Len() {
		return span.At(i).Unexpected()
	}
	return nil
}

func (p Parser) matchPartition(m *ast.Match, body lexer.Span) (err error) {
	m.PartitionBy, err = parseEach(body.Items(), p.column)
	return err
}

func (p Parser) matchOrder(m *ast.Match, body lexer.Span) (err error) {
	m.OrderBy, err = parseEach(body.Items(), func(item lexer.Span) (key ast.Order, err error) {
		end := item.Find(1, "asc", "desc", "nulls")
		if key.Expr, err = p.column(item.Slice(0, end)); err != nil {
			return key, err
		}
		if key.Descending = item.Has(end, "desc"); key.Descending || item.Has(end, "asc") {
			end++
		}
		if key.NullsFirst = key.Descending; item.Has(end, "nulls", "first") || item.Has(end, "nulls", "last") {
			key.NullsFirst, end = item.Has(end+1, "first"), end+2
		}
		return key, requireEnd(item, end)
	})
	return err
}

func (p Parser) measures(m *ast.Match, body lexer.Span) (err error) {
	m.Measures, err = parseEach(body.Items(), func(item lexer.Span) (measure ast.Target, err error) {
		name := item.At(item.Len() - 1)
		if !item.Has(item.Len()-2, "as") || !isName(name) {
			return measure, item.After.Unexpected().WithHint("A measure is written as: expression AS name.")
		}
		// With one row per match, the two are the same.
		measure.Expr, err = p.matchExpr(item.Slice(0, item.Len()-2), "running", "final")
		measure.Alias = name.Name()
		return measure, err
	})
	return err
}

// matchExpr parses an expression in which the given words may come before a function's name.
func (p Parser) matchExpr(span lexer.Span, prefixes ...string) (ast.Expr, error) {
	source := &Source{Span: span}
	for i, t := range span.Tokens {
		next := span.At(i + 1)
		if t.IsAny(prefixes...) && next.Kind == lexer.Word && span.Has(i+2, "(") && !span.Has(i-1, ".") &&
			!next.IsAny("and", "or", "in", "between", "like", "ilike", "when", "then", "else") {
			source.Overwrite(i, i+1, "")
		}
	}
	e, err := p.Grammar.Expr(source)
	return e, source.explain(err)
}

func (Parser) skip(m *ast.Match, body lexer.Span) error {
	switch {
	case body.Has(0, "past", "last", "row"):
		return requireEnd(body, 3)
	case body.Has(0, "to", "next", "row"):
		m.SkipTo = "next row"
		return requireEnd(body, 3)
	case !body.Has(0, "to"):
		return body.At(0).Unexpected()
	}
	variable := 1
	if m.SkipTo = "last"; body.Len() > 2 && body.At(1).IsAny("first", "last") {
		m.SkipTo, variable = body.At(1).Name(), 2
	}
	if variable >= body.Len() || !isName(body.At(variable)) {
		return body.At(variable).Unexpected()
	}
	m.SkipVariable = identOf(body.At(variable))
	return requireEnd(body, variable+1)
}

func (Parser) pattern(m *ast.Match, body lexer.Span) error {
	inside, err := unwrap(body)
	if err == nil {
		m.Pattern, err = parsePattern(inside)
	}
	return err
}

func (p Parser) within(m *ast.Match, body lexer.Span) (err error) {
	m.Within, err = p.Expr(body)
	return err
}

func (p Parser) define(m *ast.Match, body lexer.Span) (err error) {
	m.Define, err = parseEach(body.Items(), func(item lexer.Span) (d ast.Definition, err error) {
		if !isName(item.At(0)) {
			return d, item.At(0).Unexpected()
		}
		if !item.Has(1, "as") {
			return d, item.At(1).Unexpected()
		}
		d.Variable = identOf(item.At(0))
		d.Condition, err = p.matchExpr(item.From(2), "running")
		return d, err
	})
	return err
}
