package bind

import (
	"reflect"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// An item is an expression of the select list, ORDER BY, DISTINCT ON or a window that has a subquery or window function.
// Each binding of those gives new columns, so a clause that repeats the item must be matched by its syntax.
type item struct {
	written ast.Expr
	value   *expr.Expr
	inOver  bool
}

func (b *block) newItem(e ast.Expr) *expr.Expr {
	known := len(b.deferred)
	value := b.expr(e)
	if len(b.deferred) > known {
		b.items = append(b.items, item{e, value, b.inOver})
	}
	return value
}

// repeatedItem returns nil unless e is written as an item is.
func (b *block) repeatedItem(e ast.Expr) *expr.Expr {
	for _, earlier := range b.items {
		if earlier.inOver == b.inOver && sameSyntax(reflect.ValueOf(earlier.written), reflect.ValueOf(e)) {
			return earlier.value
		}
	}
	return nil
}

func (b *block) item(e ast.Expr) *expr.Expr {
	if value := b.repeatedItem(e); value != nil {
		return value
	}
	return b.newItem(e)
}

// sameSyntax compares two trees, apart from their positions.
func sameSyntax(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	parts, part := 0, reflect.Value.Index
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return sameSyntax(a.Elem(), b.Elem())
	case reflect.Struct:
		parts, part = a.NumField(), reflect.Value.Field
	case reflect.Slice:
		if parts = a.Len(); parts != b.Len() {
			return false
		}
	default:
		return a.Type() == reflect.TypeFor[sqlerr.Pos]() || a.Equal(b)
	}
	for i := range parts {
		if !sameSyntax(part(a, i), part(b, i)) {
			return false
		}
	}
	return true
}
