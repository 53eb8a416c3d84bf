package streaming

import (
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// A patternParser reads a row pattern:
//
//	choice   = sequence {"|" sequence}
//	sequence = {(variable | "(" [choice] ")") [quantifier ["?"]]}
//
// After an error it reads nothing more.
type patternParser struct {
	tokens lexer.Span
	next   int
	err    error
}

func parsePattern(span lexer.Span) (*ast.Pattern, error) {
	p := patternParser{tokens: lexer.Span{After: span.After}}
	for _, t := range span.Tokens {
		if t.Kind != lexer.Operator {
			p.tokens.Tokens = append(p.tokens.Tokens, t)
			continue
		}
		for i := range len(t.Text) { // to SQL, *?| is one operator
			p.tokens.Tokens = append(p.tokens.Tokens, lexer.Token{Text: t.Text[i : i+1], Pos: t.Pos + sqlerr.Pos(i), Kind: t.Kind})
		}
	}
	pattern := p.choice()
	if p.next < p.tokens.Len() {
		p.unexpected()
	}
	return pattern, p.err
}

func (p *patternParser) peek() lexer.Token { return p.tokens.At(p.next) }

func (p *patternParser) take(symbol string) bool {
	found := p.err == nil && p.tokens.Has(p.next, symbol)
	if found {
		p.next++
	}
	return found
}

func (p *patternParser) expect(symbol string) {
	if !p.take(symbol) {
		p.unexpected()
	}
}

func (p *patternParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *patternParser) unexpected() {
	switch t := p.peek(); {
	case t.IsAny("^", "$"):
		p.fail(sqlerr.Unsupported("an anchor in a pattern").At(t.Pos))
	case p.atExclusion():
		p.fail(sqlerr.Unsupported("an exclusion in a pattern").At(t.Pos))
	default:
		p.fail(t.Unexpected())
	}
}

func (p *patternParser) atExclusion() bool { return p.tokens.Has(p.next, "{", "-") }

func (p *patternParser) choice() *ast.Pattern {
	choice := &ast.Pattern{Kind: "choice", Parts: []*ast.Pattern{p.sequence()}}
	for p.take("|") {
		choice.Parts = append(choice.Parts, p.sequence())
	}
	return unwrapped(choice)
}

func (p *patternParser) sequence() *ast.Pattern {
	sequence := &ast.Pattern{Kind: "sequence"}
	for part := p.primary(); part != nil; part = p.primary() {
		sequence.Parts = append(sequence.Parts, p.quantified(part))
	}
	if len(sequence.Parts) == 0 {
		p.unexpected()
	}
	return unwrapped(sequence)
}

func unwrapped(list *ast.Pattern) *ast.Pattern {
	if len(list.Parts) == 1 {
		return list.Parts[0]
	}
	return list
}

// primary returns nil if none comes next.
func (p *patternParser) primary() *ast.Pattern {
	switch t := p.peek(); {
	case p.tokens.Has(p.next, "permute", "("):
		p.fail(sqlerr.Unsupported("PERMUTE").At(t.Pos))
	case p.err == nil && isName(t):
		p.next++
		return &ast.Pattern{Kind: "one", Variable: identOf(t)}
	case p.take("("):
		if p.take(")") {
			return &ast.Pattern{Kind: "sequence"}
		}
		inner := p.choice()
		p.expect(")")
		return inner
	}
	return nil
}

func (p *patternParser) quantified(part *ast.Pattern) *ast.Pattern {
	repeat := &ast.Pattern{Kind: "repeat", Parts: []*ast.Pattern{part}, Max: -1}
	switch start := p.peek(); {
	case p.take("*"):
	case p.take("+"):
		repeat.Min = 1
	case p.take("?"):
		repeat.Max = 1
	case !p.atExclusion() && p.take("{"):
		if p.bounds(repeat); repeat.Max >= 0 && repeat.Max < max(repeat.Min, 1) {
			p.fail(sqlerr.New(pgerrcode.SyntaxError, "a quantifier's upper bound must be above zero, and not below its lower bound").At(start.Pos))
		}
	default:
		return part
	}
	repeat.Reluctant = p.take("?")
	return repeat
}

// bounds reads the rest of {n}, {n,}, {,m} or {n,m}.
func (p *patternParser) bounds(repeat *ast.Pattern) {
	if !p.peek().Is(",") {
		repeat.Min = p.count()
	}
	if !p.take(",") {
		repeat.Max = repeat.Min
	} else if !p.peek().Is("}") {
		repeat.Max = p.count()
	}
	p.expect("}")
}

func (p *patternParser) count() int {
	n, err := strconv.ParseInt(p.peek().Text, 10, 32)
	if err != nil {
		p.unexpected()
	}
	p.next++
	return int(n)
}

func isName(t lexer.Token) bool { return t.Kind == lexer.Word || t.Kind == lexer.QuotedName }

func identOf(t lexer.Token) ast.Ident { return ast.Ident{At: ast.At{Pos: t.Pos}, Name: t.Name()} }
