package pgcatalog

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
)

// The relations here tie something to objects of any class: rules, dependencies and comments.
func init() {
	define(pgRewrite, "pg_catalog.pg_rewrite", `oid oid, rulename name, ev_class oid, ev_type char, ev_enabled char =O, is_instead bool,
		ev_qual pg_node_tree =<>, ev_action pg_node_tree`, func(s *Scope, r *Rows) {
		for _, o := range s.readable() {
			if o.Watermark != nil {
				r.Add(o.OID(), ruleName(o), o.OID(), "3", false, s.writer().Watermark(o))
			} else if o.Query != "" {
				r.Add(o.OID(), ruleName(o), o.OID(), "1", true, s.viewDefinition(o))
			}
		}
	})
	define(2608, "pg_catalog.pg_depend", `classid oid, objid oid, objsubid int4 =0, refclassid oid, refobjid oid, refobjsubid int4,
		deptype char`, listDependencies)
	define(2609, "pg_catalog.pg_description", "objoid oid, classoid oid, objsubid int4, description text", listComments)
}

// ruleName is that of a relation's one rule, if it has any. A stream's watermark is one, since psql prints rules as they are.
func ruleName(o *catalog.Object) string {
	switch {
	case o.Watermark != nil:
		return "watermark"
	case o.Kind == ast.View || o.Kind == ast.MaterializedView:
		return "_RETURN"
	}
	return ""
}

func (s *Scope) ruleDefinition(o *catalog.Object) string {
	if o.Watermark != nil {
		return "CREATE RULE " + s.writer().Watermark(o) + ";"
	}
	return `CREATE RULE "_RETURN" AS ON SELECT TO ` + s.writer().Qualified(o) + " DO INSTEAD" + s.viewDefinition(o)
}

func (s *Scope) viewDefinition(o *catalog.Object) string {
	if o.Query == "" {
		return ""
	}
	return " " + s.writer().Query(o) + ";"
}

// classOf returns the OID of the relation that lists an object.
func classOf(o *catalog.Object) uint32 {
	return either[uint32](o.Kind == ast.Schema, pgNamespace, either[uint32](o.Function != nil, pgProc, pgClass))
}

func listDependencies(s *Scope, r *Rows) {
	for _, o := range append(s.readable(), s.objects(ast.Function)...) {
		if o.IsBuiltIn() {
			continue
		}
		dependent := classOf(o)
		r.Add(dependent, o.OID(), pgNamespace, s.namespace(o), 0, "n")
		if ruleName(o) != "" {
			dependent = pgRewrite
			r.Add(dependent, o.OID(), pgClass, o.OID(), 0, "i")
		}
		for _, id := range o.Needs {
			r.Add(dependent, o.OID(), classOf(s.ByID(id)), id, 0, "n")
		}
	}
	for _, o := range s.objects(ast.Index) {
		dependent := classOf(o)
		if o.Index.Constraint {
			r.Add(dependent, o.OID(), pgConstraint, o.OID(), 0, "i")
			dependent = pgConstraint
		}
		for _, number := range numbered(o.Index.Columns) {
			r.Add(dependent, o.OID(), pgClass, o.Owner, number, "a")
		}
	}
}

func listComments(s *Scope, r *Rows) {
	add := func(oid, class uint32, column int, comment string) {
		if comment != "" {
			r.Add(oid, class, column, comment)
		}
	}
	for _, o := range append(s.classes(), s.objects(ast.Schema)...) {
		add(o.OID(), classOf(o), 0, o.Comment)
		for i, column := range o.Columns {
			add(o.OID(), pgClass, i+1, column.Comment)
		}
	}
	for _, p := range s.routines() {
		add(p.OID(), pgProc, 0, p.Comment)
	}
	for _, c := range s.constraints().all {
		add(c.oid, pgConstraint, 0, c.comment)
	}
}

// comment returns that on an object which the named relation lists or, if there is no name, any does.
func (s *Scope) comment(oid uint32, class string) string {
	switch o := s.ByOID(oid); {
	case class == "pg_proc" && s.routine(oid) != nil:
		return s.routine(oid).Comment
	case class == "pg_constraint" && s.constraints().byOID[oid] != nil:
		return s.constraints().byOID[oid].comment
	case o != nil && (class == "" || class == s.ByOID(classOf(o)).Name):
		return o.Comment
	}
	return ""
}
