package streaming

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// window reads a window function's arguments: [TABLE] rel [PARTITION BY k, ...], ts or DESCRIPTOR(ts), and the rest.
func (p Parser) window(name lexer.Token, args lexer.Span) (w *ast.Window, err error) {
	if arrow := args.Find(0, "=>"); arrow < args.Len() {
		return nil, sqlerr.Unsupported("a named argument of a window function").At(args.At(arrow - 1).Pos)
	}
	w = &ast.Window{At: ast.At{Pos: name.Pos}, Function: name.Name()}
	items := args.Items()
	input, keys, rest := items[0], []lexer.Span(nil), items[1:]
	if by := input.Find(0, "by"); input.Has(by-1, "partition", "by") {
		if !name.IsAny("session", "count_window") {
			return nil, sqlerr.Unsupported("PARTITION BY in %s", strings.ToUpper(name.Text)).At(input.At(by - 1).Pos)
		}
		time := timeIndex(rest)
		if name.Is("count_window") {
			time = sizeIndex(rest)
		}
		input, keys, rest = input.Slice(0, by-1), append([]lexer.Span{input.From(by + 1)}, rest[:time]...), rest[time:]
	}
	if w.Input, err = p.windowInput(input); err != nil {
		return nil, err
	}
	if len(rest) == 0 {
		return nil, args.After.Unexpected().WithHint("A window function takes a relation, its time column and an interval.")
	}
	if w.PartitionBy, err = p.partitionKeys(keys); err != nil {
		return nil, err
	}
	if !name.Is("count_window") {
		if w.Time, err = p.timeColumn(rest[0]); err != nil {
			return nil, err
		}
		rest = rest[1:]
	}
	w.Args, err = parseEach(rest, p.Expr)
	return w, err
}

// timeIndex finds the time column among the items after the first partition key. Only the gap follows it.
func timeIndex(items []lexer.Span) int {
	if i := slices.IndexFunc(items, isDescriptor); i >= 0 {
		return i
	}
	return max(len(items)-2, 0)
}

// sizeIndex finds a count window's size among the items after the first partition key: the first that is no name.
func sizeIndex(items []lexer.Span) int {
	isName := func(item lexer.Span) bool {
		kind := item.At(0).Kind
		return (kind == lexer.Word || kind == lexer.QuotedName) && (item.Len() == 1 || item.Has(1, "."))
	}
	i := 0
	for i < len(items) && isName(items[i]) {
		i++
	}
	return i
}

func isDescriptor(item lexer.Span) bool { return item.Has(0, "descriptor", "(") }

func (p Parser) windowInput(span lexer.Span) (ast.FromItem, error) {
	if span.Has(0, "table") {
		span = span.From(1)
	}
	if span.Len() == 1 && span.At(0).Kind == lexer.String {
		return fileRef(span.At(0)), nil
	}
	if !span.Has(0, "(") {
		name, err := p.relationName(span)
		return &ast.TableRef{Name: name}, err
	}
	stmt, err := p.plain(&Source{Span: span})
	if err != nil {
		return nil, err
	}
	read, ok := stmt.(*ast.Read)
	if !ok {
		return nil, span.At(0).Unexpected()
	}
	return &ast.Subquery{Query: read.Query}, nil
}

// partitionKeys reads k, ... or, as in Flink, (k, ...).
func (p Parser) partitionKeys(keys []lexer.Span) ([]*ast.ColumnRef, error) {
	if len(keys) == 1 && keys[0].Has(0, "(") {
		list, err := unwrap(keys[0])
		if err != nil {
			return nil, err
		}
		keys = list.Items()
	}
	return parseEach(keys, p.column)
}

func (p Parser) timeColumn(span lexer.Span) (_ ast.Expr, err error) {
	if isDescriptor(span) {
		if span, err = unwrap(span.From(1)); err != nil {
			return nil, err
		}
	}
	if span.Has(0, "proctime", "(", ")") && span.Len() == 3 {
		return p.Expr(span)
	}
	return p.column(span)
}

// unwrap removes the parentheses around a whole span.
func unwrap(span lexer.Span) (lexer.Span, error) {
	inside, next, err := span.Inside(0)
	if err == nil && next < span.Len() {
		err = span.At(next).Unexpected()
	}
	return inside, err
}

func parseEach[T any](spans []lexer.Span, parse func(lexer.Span) (T, error)) ([]T, error) {
	var results []T
	for _, span := range spans {
		result, err := parse(span)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}
