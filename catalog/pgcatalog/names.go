package pgcatalog

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// NameOf implements kernel.Catalog.
func (s *Scope) NameOf(class vector.Kind, oid uint32) (name string, found bool) {
	switch o := s.ByOID(oid); class {
	case vector.RegClass:
		if o != nil && o.Schema != "" && o.Function == nil {
			return s.writer().Name(o), true
		}
	case vector.RegNamespace, vector.RegRole:
		if o != nil && (class == vector.RegNamespace && o.Kind == ast.Schema || class == vector.RegRole && o.Kind == ast.Role) {
			return parser.QuoteIdent(o.Name), true
		}
	case vector.RegType:
		if k, ok := kindWithOID(oid); ok {
			return typeOf(k).spelling, true
		}
	case vector.RegProc, vector.RegProcedure:
		if p := s.routine(oid); p != nil {
			return s.routineName(p, class == vector.RegProcedure), true
		}
	case vector.RegCollation:
		if name, ok := collations[oid]; ok {
			return parser.QuoteIdent(name), true
		}
	}
	return "", false
}

func (s *Scope) routineName(p *routine, withParams bool) string {
	name := parser.QuoteIdent(p.Name)
	hidden := !p.IsBuiltIn() && !s.IsVisible(p.Object)
	if hidden || !withParams && len(s.routinesNamed(ast.Name{Name: p.Name})) > 1 {
		name = s.writer().Qualified(p.Object)
	}
	if withParams {
		name += "(" + strings.Join(spellings(p.Function.Params), ",") + ")"
	}
	return name
}

// OIDOf implements kernel.Catalog.
func (s *Scope) OIDOf(class vector.Kind, written string) (uint32, error) {
	switch class {
	case vector.RegType:
		k, err := parseType(written)
		return typeOf(k).oid, err
	case vector.RegProc, vector.RegProcedure:
		return s.routineOID(written, class == vector.RegProcedure)
	}
	name, err := s.parseName(written)
	if err != nil {
		return 0, err
	}
	var o *catalog.Object
	switch class {
	case vector.RegClass:
		o, err = s.Relation(name)
	case vector.RegNamespace:
		o, err = s.Schema(name.Name), sqlerr.New(pgerrcode.InvalidSchemaName, "schema %q does not exist", name.Name)
	case vector.RegRole:
		o, err = s.Role(name.Name), sqlerr.New(pgerrcode.UndefinedObject, "role %q does not exist", name.Name)
	case vector.RegCollation:
		return collationOID(name.Name)
	default:
		err = sqlerr.Unsupported("a name as %s", class)
	}
	switch {
	case o == nil:
		return 0, err
	case name.Schema != "" && class != vector.RegClass:
		return 0, errNameSyntax
	}
	return o.OID(), nil
}

var errNameSyntax = sqlerr.New(pgerrcode.InvalidName, "invalid name syntax")

// parseName reads [[database.]schema.]name. A key word needs no quotes here.
func (s *Scope) parseName(written string) (ast.Name, error) {
	var parts []string
	for scanner, after := lexer.NewScanner(written, 1), (lexer.Token{Text: "."}); after.Kind != lexer.EOF || after.Text != ""; after = scanner.Next() {
		t := scanner.Next()
		if !after.Is(".") || t.Kind != lexer.Word && t.Kind != lexer.QuotedName {
			return ast.Name{}, errNameSyntax
		}
		parts = append(parts, t.Name())
	}
	switch {
	case len(parts) == 1:
		return ast.Name{Name: parts[0]}, nil
	case len(parts) == 2, len(parts) == 3 && parts[0] == s.Database:
		return ast.Name{Schema: parts[len(parts)-2], Name: parts[len(parts)-1]}, nil
	}
	return ast.Name{}, sqlerr.Unsupported("a cross-database reference")
}

func parseType(written string) (vector.Kind, error) {
	e, err := parser.ParseExpr("NULL::" + written)
	cast, ok := e.(*ast.Cast)
	if ok {
		_, ok = cast.Arg.(*ast.Literal)
	}
	if err != nil || !ok {
		return 0, sqlerr.New(pgerrcode.SyntaxError, "invalid type name %q", written)
	}
	for _, k := range allKinds() {
		switch {
		case typeOf(k).name != cast.Type.Name:
		case cast.Type.Array && typeOf(k).array != 0:
			return k.Array(), nil
		default:
			return k, nil
		}
	}
	return 0, sqlerr.New(pgerrcode.UndefinedObject, "type %q does not exist", cast.Type.Name)
}

func (s *Scope) routineOID(written string, withParams bool) (uint32, error) {
	bare, list, hasList := written, "", false
	if withParams {
		if bare, list, hasList = strings.Cut(written, "("); !hasList {
			return 0, sqlerr.New(pgerrcode.InvalidTextRepresentation, "expected a left parenthesis")
		}
	}
	name, err := s.parseName(bare)
	if err != nil {
		return 0, err
	}
	found := s.routinesNamed(name)
	if withParams {
		params, err := parseTypes("(" + list)
		if err != nil {
			return 0, err
		}
		found = slices.DeleteFunc(found, func(f *catalog.Object) bool { return !slices.Equal(f.Function.Params, params) })
	}
	switch {
	case len(found) == 0:
		return 0, sqlerr.New(pgerrcode.UndefinedFunction, "function %q does not exist", written)
	case len(found) > 1 && !withParams:
		return 0, sqlerr.New(pgerrcode.AmbiguousFunction, "more than one function named %q", written)
	}
	return found[0].OID(), nil
}

// parseTypes reads a list in parentheses.
func parseTypes(written string) (kinds []vector.Kind, err error) {
	scanner := lexer.NewScanner(written, 1)
	span, err := scanner.Statement()
	if err != nil {
		return nil, err
	}
	list, next, err := span.Inside(0)
	if err != nil || next < span.Len() {
		return nil, sqlerr.New(pgerrcode.InvalidTextRepresentation, "expected a right parenthesis")
	}
	for i, items := 0, list.Items(); list.Len() > 0 && i < len(items) && err == nil; i++ {
		kinds = append(kinds, 0)
		kinds[i], err = parseType(items[i].Text)
	}
	return kinds, err
}
