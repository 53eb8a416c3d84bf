package postgres

import (
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// LiteralInsert reads the scanner's next statement if it is an INSERT of literal VALUES, with the tree that
// the grammar would give it at a small part of the cost. Otherwise it returns nil and consumes nothing.
// It serves MySQL's dialect too, where such a statement differs only in its tokens.
func LiteralInsert(scanner *lexer.Scanner) *ast.Insert {
	r := literalReader{scanner: *scanner}
	r.advance()
	insert := r.insert()
	if insert == nil || r.token.Kind != lexer.EOF && r.token.Text != ";" {
		return nil
	}
	*scanner = r.scanner
	return insert
}

// A literalReader's methods return nil or false on meeting anything that is better left to the grammar.
type literalReader struct {
	scanner  lexer.Scanner
	token    lexer.Token
	literals slab[ast.Literal]
	casts    slab[ast.Cast]
	params   slab[ast.Param]
}

// A slab allocates values many at a time.
type slab[T any] []T

func (s *slab[T]) add(value T) *T {
	const least, most = 4, 512
	if len(*s) == cap(*s) {
		*s = make([]T, 0, min(max(2*cap(*s), least), most))
	}
	*s = append(*s, value)
	return &(*s)[len(*s)-1]
}

func (r *literalReader) advance() (passed lexer.Token) {
	passed, r.token = r.token, r.scanner.Next()
	return passed
}

func (r *literalReader) take(text string) bool {
	if !r.token.Is(text) {
		return false
	}
	r.advance()
	return true
}

func (r *literalReader) insert() *ast.Insert {
	if !r.take("insert") || !r.take("into") {
		return nil
	}
	table, ok := r.table()
	if !ok {
		return nil
	}
	columns, ok := r.columns()
	if !ok || !r.take("values") {
		return nil
	}
	rows := r.rows()
	if rows == nil {
		return nil
	}
	query := &ast.Query{At: ast.At{Pos: rows[0][0].Position()}, Body: &ast.Values{Rows: rows}}
	return &ast.Insert{Write: ast.Write{Table: table}, Columns: columns, Query: query}
}

func (r *literalReader) ident() (ast.Ident, bool) {
	t := r.advance()
	if t.Kind != lexer.Word && t.Kind != lexer.QuotedName {
		return ast.Ident{}, false
	}
	name := t.Name()
	return ast.Ident{At: ast.At{Pos: t.Pos}, Name: name}, t.Kind == lexer.QuotedName || !reservedWords[name]
}

func (r *literalReader) table() (ast.Name, bool) {
	first, ok := r.ident()
	if !ok || !r.take(".") {
		return ast.Name{At: first.At, Name: first.Name}, ok
	}
	second, ok := r.ident()
	return ast.Name{At: first.At, Schema: first.Name, Name: second.Name}, ok
}

func (r *literalReader) columns() (columns []ast.Ident, ok bool) {
	if !r.take("(") {
		return nil, true
	}
	for more := true; more; more = r.take(",") {
		column, ok := r.ident()
		if !ok {
			return nil, false
		}
		columns = append(columns, column)
	}
	return columns, r.take(")")
}

func (r *literalReader) rows() (rows [][]ast.Expr) {
	const mostRowsAtOnce = 128
	cells := make([]ast.Expr, 0, 8) // shared by successive rows
	for more := true; more; more = r.take(",") {
		if !r.take("(") {
			return nil
		}
		for more := true; more; more = r.take(",") {
			value := r.value()
			if value == nil {
				return nil
			}
			cells = append(cells, value)
		}
		if !r.take(")") {
			return nil
		}
		width := len(cells)
		rows = append(rows, cells[:width:width])
		if cells = cells[width:]; cap(cells) < width && r.token.Text == "," {
			cells = make([]ast.Expr, 0, width*min(len(rows), mostRowsAtOnce))
		}
	}
	return rows
}

func (r *literalReader) value() ast.Expr {
	at := ast.At{Pos: r.token.Pos}
	switch {
	case r.token.Kind == lexer.Operator:
		return r.signed() // which takes no cast, as that would bind before the sign
	case r.take("default"):
		return &ast.Default{At: at}
	case r.take("cast"):
		if !r.take("(") {
			return nil
		}
		arg := r.constant()
		if arg == nil || !r.take("as") {
			return nil
		}
		if cast := r.cast(at, arg); r.take(")") {
			return cast
		}
		return nil
	}
	value := r.constant()
	if at.Pos = r.token.Pos; value != nil && r.take("::") {
		return r.cast(at, value)
	}
	return value
}

func (r *literalReader) constant() ast.Expr {
	t := r.advance()
	at := ast.At{Pos: t.Pos}
	switch {
	case isPlainNumber(t):
		return r.literals.add(ast.Literal{At: at, Kind: ast.Number, Text: t.Text})
	case t.Kind == lexer.String:
		return r.literals.add(ast.Literal{At: at, Kind: ast.String, Text: t.Unquoted()})
	case t.Kind == lexer.Escaped:
		return r.literals.add(ast.Literal{At: at, Kind: ast.Bytes, Text: t.Unescaped()})
	case t.Kind == lexer.Hex && len(t.Text)%2 == 0:
		digits := r.literals.add(ast.Literal{At: at, Kind: ast.String, Text: `\` + t.Text[1:]})
		return r.casts.add(ast.Cast{At: at, Arg: digits, Type: ast.TypeName{At: at, Name: "bytea"}})
	case t.Is("_binary") && r.token.Kind == lexer.Escaped:
		return r.constant()
	case t.Kind == lexer.Param:
		if number, err := strconv.ParseInt(t.Text[1:], 10, 32); err == nil {
			return r.params.add(ast.Param{At: at, Number: int(number)})
		}
	case t.Is("null"):
		return r.literals.add(ast.Literal{At: at, Kind: ast.Null})
	case t.Is("true"):
		return r.literals.add(ast.Literal{At: at, Kind: ast.Boolean, Text: "true"})
	case t.Is("false"):
		return r.literals.add(ast.Literal{At: at, Kind: ast.Boolean, Text: "false"})
	case r.token.Kind == lexer.String:
		if typ, ok := simpleType(t); ok {
			return r.casts.add(ast.Cast{At: at, Arg: r.constant(), Type: typ})
		}
	}
	return nil
}

func (r *literalReader) signed() ast.Expr {
	sign, number := r.advance(), r.token
	if !isPlainNumber(number) {
		return nil
	}
	at := ast.At{Pos: sign.Pos}
	switch {
	case sign.Text == "+":
		return &ast.Call{At: at, Name: "+", Operator: true, Args: []ast.Expr{r.constant()}}
	case sign.Text == "-" && sign.End() == number.Pos && number.Text != "0":
		r.advance()
		return r.literals.add(ast.Literal{At: at, Kind: ast.Number, Text: r.scanner.Text(sign, number)})
	}
	return nil
}

// isPlainNumber reports whether t is a number that the grammar would keep as written, unlike 007.
func isPlainNumber(t lexer.Token) bool {
	return t.Kind == lexer.Number && (t.Text[0] != '0' || len(t.Text) == 1 || strings.HasPrefix(t.Text, "0."))
}

func (r *literalReader) cast(at ast.At, arg ast.Expr) ast.Expr {
	typ, ok := simpleType(r.advance())
	if !ok {
		return nil
	}
	return r.casts.add(ast.Cast{At: at, Arg: arg, Type: typ})
}

// simpleTypes are the usual types that are written as one word, each with its name in pg_type.
var simpleTypes = []struct{ word, name string }{
	{"timestamp", "timestamp"}, {"timestamptz", "timestamptz"}, {"date", "date"}, {"time", "time"}, {"interval", "interval"},
	{"smallint", "int2"}, {"int", "int4"}, {"integer", "int4"}, {"bigint", "int8"}, {"int2", "int2"}, {"int4", "int4"}, {"int8", "int8"},
	{"real", "float4"}, {"float", "float8"}, {"float4", "float4"}, {"float8", "float8"}, {"numeric", "numeric"}, {"decimal", "numeric"},
	{"boolean", "bool"}, {"bool", "bool"}, {"text", "text"}, {"varchar", "varchar"},
	{"uuid", "uuid"}, {"bytea", "bytea"}, {"json", "json"}, {"jsonb", "jsonb"},
}

func simpleType(t lexer.Token) (ast.TypeName, bool) {
	for _, typ := range simpleTypes {
		if t.Is(typ.word) {
			return ast.TypeName{At: ast.At{Pos: t.Pos}, Name: typ.name}, true
		}
	}
	return ast.TypeName{}, false
}
