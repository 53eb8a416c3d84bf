package mysql

import (
	"encoding/hex"
	"strconv"

	"github.com/streamsql/streamsql/parser/ast"
)

// These build the nodes of the AST, each placed where its first argument is.

func start(e ast.Expr) ast.At { return ast.At{Pos: e.Position()} }

func text(at ast.At, s string) ast.Expr { return &ast.Literal{At: at, Kind: ast.String, Text: s} }

func number(n int) ast.Expr { return &ast.Literal{Kind: ast.Number, Text: strconv.Itoa(n)} }

func bytea(at ast.At, bytes []byte) ast.Expr {
	return cast(text(at, `\x`+hex.EncodeToString(bytes)), "bytea")
}

func cast(e ast.Expr, typeName string) ast.Expr {
	return &ast.Cast{At: start(e), Arg: e, Type: ast.TypeName{At: start(e), Name: typeName}}
}

func call(name string, args ...ast.Expr) *ast.Call {
	c := &ast.Call{Name: name, Args: args}
	if len(args) > 0 {
		c.At = start(args[0])
	}
	return c
}

func operate(operator string, args ...ast.Expr) ast.Expr {
	c := call(operator, args...)
	c.Operator = true
	return c
}

func negateIf(negated bool, e ast.Expr) ast.Expr {
	if !negated {
		return e
	}
	return &ast.Logic{At: start(e), Op: ast.Not, Args: []ast.Expr{e}}
}

func isNull(e ast.Expr) ast.Expr { return &ast.Is{At: start(e), Arg: e, What: "null"} }

func choose(condition, then, otherwise ast.Expr) ast.Expr {
	return &ast.Case{At: start(condition), Whens: []ast.When{{Condition: condition, Result: then}}, Else: otherwise}
}

// constantText returns a string that must be written out, because it is translated here.
func constantText(e ast.Expr, what string) string {
	literal, ok := e.(*ast.Literal)
	if !ok || literal.Kind == ast.Null {
		panic(unsupported(start(e), "%s that is not a constant", what))
	}
	return literal.Text
}
