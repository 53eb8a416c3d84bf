package pgcatalog

import (
	"fmt"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func init() {
	expr.Extend(func(set *kernel.Set) {
		functions{set}.defineInquiries()
		functions{set}.defineACLs()
	})
}

// An inquiry is a call that asks what a role may do. Its subject is argument at, and the words asked about come last.
type inquiry struct {
	call
	rights catalog.Rights
	at     int
}

// inquire defines a function under each list of parameters, with and without a role before that.
func (f functions) inquire(name, doc string, subjects []string, answer func(inquiry) any) {
	for _, subject := range subjects {
		for _, role := range []string{"", "name, ", "oid, "} {
			f.Define(fmt.Sprintf("%s(%s%s, text) bool", name, role, subject), doc, kernel.ReadsCatalog, rule(func(c call) any {
				if role == "" {
					return answer(inquiry{c, c.rights(), 0})
				}
				id, err := c.roleAt(0)
				if err != nil {
					return err
				}
				return answer(inquiry{c, c.RightsOf(id), 1})
			}))
		}
	}
}

func (c call) roleAt(i int) (catalog.ID, error) {
	if c.Args[i].Kind == vector.OID {
		return catalog.ID(c.oid(i)), nil
	}
	switch name := c.text(i); {
	case c.Role(name) != nil:
		return c.Scope.Role(name).ID, nil
	case name == string(ast.Public):
		return catalog.PublicID, nil
	case name == c.User:
		return catalog.GuestID, nil
	}
	return 0, sqlerr.New(pgerrcode.UndefinedObject, "role %q does not exist", c.text(i))
}

// anyOf reports whether any word of the last argument holds. option says that it was followed by WITH GRANT OPTION.
func (q inquiry) anyOf(holds func(word string, option bool) (answer, known bool)) any {
	found := false
	for written := range strings.SplitSeq(q.text(len(q.Args)-1), ",") {
		written = strings.TrimSpace(written)
		word, option := strings.CutSuffix(strings.Replace(strings.ToUpper(written), " ADMIN ", " GRANT ", 1), " WITH GRANT OPTION")
		answer, known := holds(word, option)
		if !known {
			return sqlerr.New(pgerrcode.InvalidParameterValue, "unrecognized privilege type: %q", written)
		}
		found = found || answer
	}
	return found
}

// on answers for an object, which has some privileges.
func (q inquiry) on(o *catalog.Object, possible catalog.Privileges) any {
	return q.anyOf(func(word string, option bool) (bool, bool) {
		privilege := catalog.PrivilegeNamed(word)
		return either(option, q.rights.Grantable(o), q.rights.Holds(o))&privilege != 0, privilege&possible != 0
	})
}

// about finds the subject, by its name or OID, as an object of a class. With an OID of no such object, the answer is NULL.
func about(class vector.Kind, answer func(inquiry, *catalog.Object) any) func(inquiry) any {
	return func(q inquiry) any {
		var oid uint32
		var err error
		switch {
		case q.Args[q.at].Kind == vector.OID:
			oid = q.oid(q.at)
		case class == vector.RegNamespace: // it is not read as SQL
			oid, err = q.OIDOf(class, `"`+strings.ReplaceAll(q.text(q.at), `"`, `""`)+`"`)
		default:
			oid, err = q.OIDOf(class, q.text(q.at))
		}
		switch o := q.ByOID(oid); {
		case err != nil:
			return err
		case class == vector.RegProcedure && q.routine(oid) != nil:
			return answer(q, q.routine(oid).Object)
		case class == vector.RegClass && q.class(oid) != nil, class == vector.RegNamespace && o != nil && o.Kind == ast.Schema:
			return answer(q, o)
		}
		return nil
	}
}

// columnPrivileges are those that PostgreSQL can grant on a column. Here they are always the whole relation's.
const columnPrivileges = catalog.Select | catalog.Insert | catalog.Update | catalog.References

func (f functions) defineInquiries() {
	named := []string{"text", "oid"}
	whole := func(name string, class vector.Kind, kind ast.ObjectKind) {
		doc := fmt.Sprintf("Whether a role, or the user, has any of some privileges on a %s.", strings.ToLower(string(kind)))
		f.inquire(name, doc, named, about(class, func(q inquiry, o *catalog.Object) any { return q.on(o, catalog.AllPrivileges(kind)) }))
	}
	whole("has_table_privilege", vector.RegClass, ast.Table)
	whole("has_schema_privilege", vector.RegNamespace, ast.Schema)
	whole("has_function_privilege", vector.RegProcedure, ast.Function)
	f.inquire("has_database_privilege", "Whether a role, or the user, has any of some privileges on the database.", named, func(q inquiry) any {
		return q.on(q.ByID(catalog.DatabaseID), catalog.AllPrivileges(ast.Database))
	})
	const columnDoc = "As has_table_privilege: a column has no privileges of its own."
	f.inquire("has_any_column_privilege", columnDoc, named, about(vector.RegClass, func(q inquiry, o *catalog.Object) any { return q.on(o, columnPrivileges) }))
	f.inquire("has_column_privilege", columnDoc, []string{"text, text", "text, int2", "oid, text", "oid, int2"}, about(vector.RegClass, onColumn))
	f.inquire("pg_has_role", "Whether a role, or the user, is a MEMBER of another, has its privileges (USAGE), or may SET it.", []string{"name", "oid"}, hasRole)
}

func onColumn(q inquiry, o *catalog.Object) any {
	switch at := q.at + 1; {
	case q.Args[at].Kind != vector.Int2 && o.ColumnNamed(q.text(at)) < 0:
		return sqlerr.New(pgerrcode.UndefinedColumn, "column %q of relation %q does not exist", q.text(at), o.Name)
	case q.Args[at].Kind == vector.Int2 && (q.Int(at) < 1 || int(q.Int(at)) > len(q.columnsOf(o))):
		return nil
	}
	return q.on(o, columnPrivileges)
}

func hasRole(q inquiry) any {
	role, err := q.roleAt(q.at)
	if err != nil {
		return err
	}
	return q.anyOf(func(word string, option bool) (bool, bool) {
		test, known := map[string]func(catalog.ID) bool{"MEMBER": q.rights.IsMember, "USAGE": q.rights.Inherits, "SET": q.rights.CanBecome}[word]
		return known && either(option, q.rights.Administers, test)(role), known
	})
}
