package postgres

import (
	"cmp"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) typeName(n *node) ast.TypeName {
	t := ast.TypeName{At: l.at(n), Modifiers: each(n.get("typmods"), l.modifier)}
	t.Schema, t.Name = l.baseType(n)
	if bounds := n.get("arrayBounds"); bounds != nil {
		bounds.accept() // PostgreSQL enforces neither sizes nor dimensions
		t.Array = true
	}
	if t.Name == "interval" && t.Modifiers != nil {
		qualifyInterval(&t)
	}
	return t
}

// domains are the types of information_schema, by those that they are made from.
var domains = map[string]string{
	"cardinal_number": "int4", "character_data": "varchar", "sql_identifier": "name", "time_stamp": "timestamptz", "yes_or_no": "varchar",
}

func (l *lowerer) baseType(n *node) (schema, name string) {
	schema, name = l.qualified(n, n.get("names"))
	switch {
	case schema == catalogSchema:
		return "", name
	case schema == "information_schema" && domains[name] != "":
		return "", domains[name]
	}
	return schema, name
}

func (l *lowerer) modifier(n *node) int {
	if literal, ok := l.expr(n).(*ast.Literal); ok {
		if modifier, err := strconv.Atoi(literal.Text); err == nil {
			return modifier
		}
	}
	l.fail(n, pgerrcode.SyntaxError, "type modifiers must be integers")
	return 0
}

// An interval's first modifier is a set of these fields, or allIntervalFields if it has no qualifier.
var intervalFields = []struct {
	name string
	bit  int
}{{"year", 1 << 2}, {"month", 1 << 1}, {"day", 1 << 3}, {"hour", 1 << 10}, {"minute", 1 << 11}, {"second", 1 << 12}}

const allIntervalFields = 0x7FFF

func qualifyInterval(t *ast.TypeName) {
	fields := t.Modifiers[0]
	if t.Modifiers = t.Modifiers[1:]; len(t.Modifiers) == 0 {
		t.Modifiers = nil
	}
	if fields == allIntervalFields {
		return
	}
	for _, field := range intervalFields {
		if fields&field.bit != 0 {
			t.FirstField, t.LastField = cmp.Or(t.FirstField, field.name), field.name
		}
	}
}
