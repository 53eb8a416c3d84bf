package postgres

import (
	"fmt"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/streaming"
	"github.com/streamsql/streamsql/sqlerr"
)

// A lowerer turns one statement's nodes into the AST. It keeps the first error and carries on,
// so its methods return only their result, which is worthless once there is an error.
type lowerer struct {
	source  *streaming.Source
	origin  sqlerr.Pos             // of location 0
	windows map[string]namedWindow // the WINDOW clause of the query being lowered
	err     *sqlerr.Error
}

// at returns a node's own place, if the grammar recorded one.
func (l *lowerer) at(n *node) ast.At {
	if n.peek("location") == nil {
		return ast.At{}
	}
	location := n.integer("location")
	if location < 0 {
		return ast.At{}
	}
	return ast.At{Pos: l.origin + sqlerr.Pos(location)}
}

// within returns a node's place or, failing that, the first one under it.
func (l *lowerer) within(n *node) sqlerr.Pos {
	if pos := l.at(n).Pos; pos != 0 || n == nil {
		return pos
	}
	for c := n.child; c != nil; c = c.next {
		if pos := l.within(c); pos != 0 {
			return pos
		}
	}
	return 0
}

// report keeps the first error.
func (l *lowerer) report(err error) {
	if l.err == nil && err != nil {
		l.err = sqlerr.From(err)
	}
}

// fail reports an error at n, or else at the start of the statement.
func (l *lowerer) fail(n *node, code, format string, args ...any) {
	if l.err == nil {
		l.err = sqlerr.New(code, format, args...).At(l.within(n)).At(l.source.Pos())
	}
}

// refuse reports a construct that the AST cannot hold.
func (l *lowerer) refuse(n *node, format string, args ...any) {
	if l.err == nil {
		construct := fmt.Sprintf(format, args...)
		l.err = sqlerr.Unsupported("%s", construct).At(l.within(n)).At(l.spelled(construct))
	}
}

// spelled places a construct for which the grammar keeps no location: where its first two words
// are written, or else at the start of the statement.
func (l *lowerer) spelled(construct string) sqlerr.Pos {
	words := strings.Fields(strings.ToLower(construct))
	for i, t := range l.source.Tokens {
		if l.source.Has(i, words[:min(len(words), 2)]...) {
			return t.Pos
		}
	}
	return l.source.Pos()
}

func name(n *node) string { return n.str("sval") }

func (l *lowerer) ident(n *node) ast.Ident { return ast.Ident{Name: name(n)} }

// qualified splits [schema.]name, a list of strings in the node owner.
func (l *lowerer) qualified(owner, parts *node) (schema, last string) {
	first := parts.first()
	switch parts.count() {
	case 1:
		return "", name(first)
	case 2:
		return name(first), name(first.next.mark())
	}
	l.refuse(owner, "a cross-database reference")
	return "", ""
}

// builtIn returns the name of an operator or collation, all of which are in pg_catalog.
func (l *lowerer) builtIn(owner, parts *node) string {
	schema, last := l.qualified(owner, parts)
	if schema != "" && schema != catalogSchema {
		l.refuse(owner, "an operator or collation in schema %q", schema)
	}
	return last
}

const catalogSchema = "pg_catalog"

// relation lowers the name in a RangeVar.
func (l *lowerer) relation(n *node) ast.Name {
	n.get("inh") // with no inheritance, ONLY changes nothing
	name := ast.Name{At: l.at(n), Schema: n.str("schemaname"), Name: n.str("relname")}
	switch persistence := n.str("relpersistence"); {
	case persistence == "u":
		l.refuse(n, "UNLOGGED")
	case persistence == "t" && name.Schema == "":
		name.Schema = ast.TemporarySchema
	case persistence == "t" && !strings.HasPrefix(name.Schema, ast.TemporarySchema):
		l.fail(n, pgerrcode.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	}
	return name
}

// words turns a name of the C parser's, such as DropColumn, into DROP COLUMN.
func words(camel string) string {
	var spaced strings.Builder
	for i, r := range camel {
		if i > 0 && 'A' <= r && r <= 'Z' && camel[i-1] >= 'a' {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.ToUpper(strings.ReplaceAll(spaced.String(), "_", " "))
}
