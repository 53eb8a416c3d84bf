package postgres

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

func (l *lowerer) createFunction(n *node) *ast.CreateFunction {
	if n.flag("is_procedure") {
		l.refuseStatement()
	}
	f := &ast.CreateFunction{OrReplace: n.flag("replace"), Params: each(n.get("parameters"), l.parameter)}
	f.Name.Schema, f.Name.Name = l.qualified(nil, n.get("funcname"))
	if returns := n.get("returnType"); returns != nil {
		f.Returns = l.typeName(returns)
	} else {
		l.fail(nil, pgerrcode.InvalidFunctionDefinition, "function result type must be specified")
	}
	quoted := l.functionOptions(f, n.get("options"))
	switch body := n.get("sql_body"); {
	case l.err != nil:
	case body == nil && quoted == nil:
		l.fail(nil, pgerrcode.InvalidFunctionDefinition, "no function body specified")
	case body != nil && quoted != nil:
		l.fail(nil, pgerrcode.InvalidFunctionDefinition, "duplicate function body specified")
	case quoted != nil:
		f.Body = l.quotedBody(quoted)
	case body.is("ReturnStmt"):
		f.Body = ast.Stored{Expr: l.expr(body.get("returnval")), Text: l.source.From(l.afterSignature("return") + 1).Text}
	default:
		body.accept() // parsed again, from its text
		atomic := l.source.Slice(l.afterSignature("atomic")+1, l.source.Len()-1)
		f.Body = l.bodyStatement(atomic.Text, atomic.Pos())
	}
	return f
}

// afterSignature finds a keyword past the function's name, which might be spelled the same.
func (l *lowerer) afterSignature(keyword string) int {
	return l.source.Find(l.source.Find(0, "("), keyword)
}

func (l *lowerer) parameter(n *node) ast.FunctionParam {
	if mode := strings.TrimPrefix(n.str("mode"), "FUNC_PARAM_"); mode != "DEFAULT" && mode != "IN" {
		l.refuse(n, "a function with %s parameters", mode)
	}
	return ast.FunctionParam{Name: n.str("name"), Type: l.typeName(n.get("argType"))}
}

// functionOptions applies a function's options, and returns AS 'body' if that is among them.
func (l *lowerer) functionOptions(f *ast.CreateFunction, options *node) (quoted *node) {
	for n := range options.items() {
		switch option := n.str("defname"); option {
		case "as":
			quoted = n
		case "strict":
			f.Strict = l.option(n).Value == "true"
		case "language":
			if language := l.option(n).Value; !strings.EqualFold(language, "sql") {
				l.refuse(n, "LANGUAGE %s", language)
			}
		case "volatility", "parallel", "cost": // hints, of no use for a body that is inlined
			n.accept()
		default:
			l.refuse(n, "function option %s", strings.ToUpper(option))
		}
	}
	return quoted
}

func (l *lowerer) quotedBody(n *node) ast.Stored {
	text := name(n.get("arg").get("items").first())
	// Positions are exact unless the string has escapes.
	literal := l.source.At(l.source.IndexAt(l.at(n).Pos) + 1)
	return l.bodyStatement(text, literal.Pos+sqlerr.Pos(max(strings.Index(literal.Text, text), 0)))
}

// bodyStatement turns a body of one statement into an expression.
func (l *lowerer) bodyStatement(text string, origin sqlerr.Pos) ast.Stored {
	scanner := lexer.NewScanner(text, origin)
	span, err := scanner.Statement()
	l.report(err)
	if span.Len() == 0 || scanner.Next().Kind != lexer.EOF {
		l.refuse(nil, "a function body that is not one statement")
	}
	if l.err != nil {
		return ast.Stored{}
	}
	if returns := span.Has(0, "return"); returns || span.Has(0, "select") {
		if e, err := Parser.Expr(span.From(1)); err == nil || returns {
			l.report(err)
			return ast.Stored{Expr: e, Text: span.From(1).Text}
		}
	}
	return l.bodyQuery(span)
}

// bodyQuery turns a query into a scalar subquery for its first row, which is what a function returns.
func (l *lowerer) bodyQuery(span lexer.Span) ast.Stored {
	var stmt ast.Statement
	if !span.Has(0, "create") { // a body within a body would nest with no bound
		var err error
		stmt, err = Parser.Statement(span)
		l.report(err)
	}
	read, ok := stmt.(*ast.Read)
	if !ok {
		l.refuse(nil, "a function body that is not a query")
		return ast.Stored{}
	}
	text := "(" + span.Text + ")"
	if read.Query.Limit == nil {
		text = "(" + span.Text + " LIMIT 1)"
	}
	e, err := ParseExpr(text, span.Pos()-1)
	l.report(err)
	return ast.Stored{Expr: e, Text: text}
}
