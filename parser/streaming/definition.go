package streaming

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// liftKind reads the kind of relation at i, if any, and leaves TABLE or VIEW in its place.
func liftKind(s *Source, i int) (kind ast.ObjectKind, next int) {
	switch t := s.At(i); {
	case t.Is("table"):
		return ast.Table, i + 1
	case t.Is("view"):
		return ast.View, i + 1
	case t.IsAny("stream", "source"):
		s.Overwrite(i, i+1, "TABLE")
		return ast.Stream, i + 1
	case t.Is("sink"):
		s.Overwrite(i, i+1, "VIEW")
		return ast.Sink, i + 1
	case s.Has(i, "materialized", "view"):
		s.Overwrite(i, i+2, "VIEW")
		return ast.MaterializedView, i + 2
	}
	return "", i
}

func (p Parser) dropOrAlter(s *Source) (ast.Statement, error) {
	kind, _ := liftKind(s, 1)
	stmt, err := p.plain(s)
	if kind != "" {
		switch stmt := stmt.(type) {
		case *ast.Drop:
			stmt.Kind = kind
		case *ast.Alter:
			stmt.Kind = kind
		case *ast.Access:
			stmt.Tag, stmt.Action.(*ast.SetOwner).Kind = "ALTER "+string(kind), kind
		}
	}
	return stmt, err
}

// A definition holds what was lifted out of a CREATE.
type definition struct {
	kind                ast.ObjectKind
	ifNotExists, noData bool
	watermark           *ast.Watermark
	options             []ast.Option
	queryText           string
}

func (p Parser) create(s *Source) (ast.Statement, error) {
	d, err := p.liftDefinition(s)
	if err != nil {
		return nil, err
	}
	stmt, err := p.plain(s)
	if err != nil {
		return nil, err
	}
	switch stmt := stmt.(type) {
	case *ast.CreateRelation:
		stmt.Kind, stmt.IfNotExists, stmt.Watermark, stmt.Options = d.kind, d.ifNotExists, d.watermark, d.options
	case *ast.CreateQuery:
		switch {
		case d.kind == ast.Stream:
			return nil, sqlerr.Unsupported("CREATE STREAM AS").At(s.Pos())
		case d.watermark != nil:
			return nil, sqlerr.Unsupported("WATERMARK on the result of a query").At(d.watermark.Column.Pos)
		}
		stmt.Kind, stmt.IfNotExists, stmt.Options = d.kind, d.ifNotExists, d.options
		stmt.NoData, stmt.QueryText = d.noData, d.queryText
	}
	return stmt, nil
}

// liftDefinition reads CREATE [OR REPLACE] [TEMPORARY] kind [IF NOT EXISTS] name [(columns)] [WITH (options)] [AS query].
func (p Parser) liftDefinition(s *Source) (d definition, err error) {
	i := 1
	if s.Has(i, "or", "replace") {
		i += 2
	}
	for s.At(i).IsAny("global", "local", "temp", "temporary") {
		i++
	}
	if d.kind, i = liftKind(s, i); d.kind == "" {
		return d, nil
	}
	i, d.ifNotExists = s.lift(i, "if", "not", "exists")
	if i = findKeyword(s.Span, i, "(", "with", "as"); s.Has(i, "(") {
		if d.watermark, err = p.liftWatermark(s, i); err != nil {
			return d, err
		}
	}
	if i = findKeyword(s.Span, i, "with", "as"); s.Has(i, "with", "(") {
		if d.options, err = p.liftOptions(s, i); err != nil {
			return d, err
		}
	}
	if i = findKeyword(s.Span, i, "as"); s.Has(i, "as") {
		d.liftQuery(s, i+1)
	}
	return d, nil
}

// findKeyword is Find, passing over the last part of a qualified name, which may be any word.
func findKeyword(span lexer.Span, i int, texts ...string) int {
	for i = span.Find(i, texts...); i < span.Len() && span.Has(i-1, "."); {
		i = span.Find(i+1, texts...)
	}
	return i
}

func (d *definition) liftQuery(s *Source, start int) {
	end := s.Len()
	if d.kind == ast.Table || d.kind == ast.MaterializedView {
		if _, d.noData = s.lift(end-3, "with", "no", "data"); d.noData {
			end -= 3
		} else if _, found := s.lift(end-2, "with", "data"); found {
			end -= 2
		}
	}
	d.queryText = s.Slice(start, end).Text
}

// liftWatermark takes WATERMARK FOR column AS expr, with one comma, out of the list that opens at the given index.
func (p Parser) liftWatermark(s *Source, open int) (watermark *ast.Watermark, err error) {
	for end := open; end == open || s.Has(end, ","); {
		start := end + 1
		if end = s.Find(start, ","); !s.Has(start, "watermark", "for") {
			continue
		}
		if watermark != nil {
			return nil, sqlerr.New(pgerrcode.InvalidTableDefinition, "multiple watermarks are not allowed").At(s.At(start).Pos)
		}
		if watermark, err = p.watermark(s.Slice(start+2, end)); err != nil {
			return nil, err
		}
		switch {
		case s.Has(start-1, ","):
			s.Overwrite(start-1, end, "")
		case s.Has(end, ",") && !s.Has(end+1, ")"):
			s.Overwrite(start, end+1, "")
		default:
			s.Overwrite(start, end, "")
		}
	}
	return watermark, nil
}

func (p Parser) watermark(span lexer.Span) (*ast.Watermark, error) {
	as := span.Find(0, "as")
	column, err := p.column(span.Slice(0, as))
	switch {
	case err != nil:
		return nil, err
	case column.Table != "":
		return nil, span.At(1).Unexpected()
	}
	e, err := p.Expr(span.From(as + 1))
	return &ast.Watermark{Column: ast.Ident{At: column.At, Name: column.Name}, Expr: e}, err
}

// liftOptions takes out the WITH (...) at the given index.
func (p Parser) liftOptions(s *Source, with int) ([]ast.Option, error) {
	list, next, err := s.Inside(with + 1)
	if err != nil {
		return nil, err
	}
	s.Overwrite(with, next, "")
	var options []ast.Option
	for _, item := range list.Items() {
		option, err := p.option(item)
		if err != nil {
			return nil, err
		}
		options = append(options, option)
	}
	return options, nil
}

// option reads name [= value]. The name may have dots or, as in Flink, be a string.
func (p Parser) option(span lexer.Span) (option ast.Option, err error) {
	option = ast.Option{At: ast.At{Pos: span.Pos()}, Value: "true"}
	i := 0
	for ; ; i += 2 {
		switch t := span.At(i); t.Kind {
		case lexer.Word:
			option.Name += strings.ToLower(t.Text)
		case lexer.QuotedName, lexer.String:
			option.Name += strings.ToLower(t.Unquoted())
		default:
			return option, t.Unexpected()
		}
		if !span.Has(i+1, ".") {
			break
		}
		option.Name += "."
	}
	switch {
	case span.Has(i+1, "="):
		option.Value, err = p.optionValue(span.From(i + 2))
	case i+1 < span.Len():
		err = span.At(i + 1).Unexpected()
	}
	return option, err
}

func (p Parser) optionValue(span lexer.Span) (string, error) {
	if t := span.At(0); span.Len() == 1 && (t.Kind == lexer.Word || t.Kind == lexer.QuotedName) {
		return t.Name(), nil
	}
	e, err := p.Expr(span)
	if err != nil {
		return "", err
	}
	literal, ok := e.(*ast.Literal)
	if !ok {
		return "", span.At(0).Unexpected().WithHint("An option's value is a string, a number or a word.")
	}
	return literal.Text, nil
}
