package postgres

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/streaming"
)

var serialTypes = map[string]string{
	"smallserial": "int2", "serial2": "int2", "serial": "int4", "serial4": "int4", "bigserial": "int8", "serial8": "int8",
}

// column lowers a ColumnDef, and adds its keys and checks to the table's.
func (l *lowerer) column(n *node, table ast.Name, constraints *ast.Constraints) ast.ColumnDef {
	c := ast.ColumnDef{Name: ast.Ident{At: l.at(n), Name: n.str("colname")}}
	if n.peek("typeName") == nil {
		l.refuse(n, "a column with no type")
		return c
	}
	c.Type = l.typeName(n.get("typeName"))
	if integer, ok := serialTypes[c.Type.Name]; ok {
		if c.Type.Array {
			l.refuse(n.get("typeName"), "an array of serial")
		}
		c.Type.Name, c.NotNull, c.Identity = integer, true, ast.IdentityByDefault
	}
	if collation := n.get("collClause"); collation != nil {
		l.collation(collation)
	}
	nullable := false
	for constraint := range n.get("constraints").items() {
		hadValue := c.Default != nil || c.Generated != nil || c.Identity != ""
		givesValue := l.columnConstraint(constraint, n, &c, constraints)
		nullable = nullable || constraint.str("contype") == "CONSTR_NULL"
		switch {
		case hadValue && givesValue:
			l.fail(constraint, pgerrcode.SyntaxError, "multiple default values specified for column %q of table %q", c.Name.Name, table.Name)
		case nullable && c.NotNull:
			l.fail(constraint, pgerrcode.SyntaxError, "conflicting NULL/NOT NULL declarations for column %q of table %q", c.Name.Name, table.Name)
		}
	}
	return c
}

// columnConstraint applies one clause of the definition def, and reports whether it gives the column a value.
func (l *lowerer) columnConstraint(n, def *node, c *ast.ColumnDef, constraints *ast.Constraints) (givesValue bool) {
	n.get("conname") // only keys and checks are ever referred to by name
	always := n.str("generated_when") == "a"
	switch kind := n.str("contype"); {
	case kind == "CONSTR_NULL", kind == "CONSTR_ATTR_NOT_DEFERRABLE", kind == "CONSTR_ATTR_IMMEDIATE":
		return false
	case kind == "CONSTR_NOTNULL":
		c.NotNull = true
		return false
	case kind == "CONSTR_DEFAULT":
		c.Default = l.columnDefault(n, def)
	case kind == "CONSTR_IDENTITY" && always:
		c.NotNull, c.Identity = true, ast.IdentityAlways
	case kind == "CONSTR_IDENTITY":
		c.NotNull, c.Identity = true, ast.IdentityByDefault
	case l.source.Has(l.keywordIndex(n), "generated"):
		c.Generated = new(l.parenthesized(n))
	default:
		l.constraint(n, []ast.Ident{c.Name}, constraints)
		return false
	}
	return true
}

// constraint adds a key or a check. A key that names no columns is on the given ones.
func (l *lowerer) constraint(n *node, columns []ast.Ident, constraints *ast.Constraints) {
	switch kind := n.str("contype"); kind {
	case "CONSTR_PRIMARY", "CONSTR_UNIQUE":
		key := ast.Key{At: l.at(n), Name: n.str("conname"), Columns: columns, Primary: kind == "CONSTR_PRIMARY"}
		for column := range n.get("keys").items() {
			key.Columns = append(key.Columns, ast.Ident{At: key.At, Name: name(column)})
		}
		constraints.Keys = append(constraints.Keys, key)
	case "CONSTR_CHECK":
		if keyword := l.source.At(l.keywordIndex(n)); !keyword.Is("check") { // disguised, but on no column
			l.report(keyword.Unexpected())
		}
		constraints.Checks = append(constraints.Checks, ast.Check{Name: n.str("conname"), Condition: l.parenthesized(n)})
	case "CONSTR_FOREIGN":
		l.refuse(n, "a foreign key")
	case "CONSTR_EXCLUSION":
		l.refuse(n, "an exclusion constraint")
	default:
		l.refuse(n, "DEFERRABLE")
	}
}

// keywordIndex returns the index of a constraint's first token after any CONSTRAINT name.
func (l *lowerer) keywordIndex(n *node) int {
	i := l.source.IndexAt(l.at(n).Pos)
	if l.source.Has(i, "constraint") {
		return l.source.Find(i, "check", "default", "not", "null", "primary", "unique", "references", "generated")
	}
	return i
}

// parenthesized returns the expression of CHECK (...) or GENERATED ALWAYS AS (...).
func (l *lowerer) parenthesized(n *node) ast.Stored {
	inside, _, err := l.source.Inside(l.source.Find(l.keywordIndex(n), "("))
	l.report(err)
	return ast.Stored{Expr: l.expr(n.get("raw_expr")), Text: inside.Text}
}

// columnDefault returns the expression of DEFAULT, which ends where the next clause or column starts.
func (l *lowerer) columnDefault(n, def *node) *ast.Stored {
	start := l.keywordIndex(n) + 1
	end := l.source.Find(start, ",")
	for _, clause := range []*node{n.next, def.peek("collClause")} {
		if i := l.source.IndexAt(l.at(clause).Pos); i > start {
			end = min(end, i)
		}
	}
	return &ast.Stored{Expr: l.expr(n.get("raw_expr")), Text: l.source.Slice(start, end).Text}
}

// disguiseVirtualColumns lets the grammar, which is PostgreSQL 17's, read GENERATED ALWAYS AS (...) [VIRTUAL].
// With no room to add STORED, it becomes CHECK (...), and lowering looks at the word that was written.
func disguiseVirtualColumns(s *streaming.Source) {
	if !s.At(0).IsAny("create", "alter") {
		return
	}
	for i := range s.Tokens {
		if !s.Has(i, "generated", "always", "as", "(") {
			continue
		}
		if after := s.Find(i+4) + 1; !s.Has(after, "stored") {
			s.Overwrite(i, i+3, "CHECK")
			if s.Has(after, "virtual") {
				s.Overwrite(after, after+1, "")
			}
		}
	}
}
