// Package ddl writes the SQL that defines an object.
//
// Queries and expressions are given as their author wrote them, but for the names that have changed since.
package ddl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/mysql"
)

// A Writer spells the objects of a catalog, as its search path finds them.
type Writer struct {
	Catalog *catalog.Catalog
	MySQL   bool
}

// Create returns the statement that makes an object. In PostgreSQL's dialect, those for its indexes and comments follow.
func (w Writer) Create(o *catalog.Object) string {
	statements := []string{w.create(o)}
	if !w.MySQL {
		for _, index := range w.Catalog.Indexes(o.ID) {
			if !index.Index.Constraint {
				statements = append(statements, w.create(index))
			}
		}
		statements = append(statements, w.comments(o)...)
	}
	return strings.Join(statements, ";\n")
}

func (w Writer) create(o *catalog.Object) string {
	start := fmt.Sprintf("CREATE %s %s", o.Kind, w.Name(o))
	switch o.Kind {
	case ast.Schema:
		return start
	case ast.Index:
		return w.Index(o, w.Name(w.Catalog.ByID(o.Owner)))
	case ast.Function:
		return "CREATE FUNCTION " + w.Function(o, w.Name(o))
	case ast.Table, ast.Stream:
		return start + " (\n  " + strings.Join(w.tableElements(o), ",\n  ") + "\n)" + w.with(o)
	}
	return strings.TrimSpace(start + " " + w.list(o.ColumnNames()) + w.with(o) + " AS " + w.Query(o))
}

// Function returns what follows CREATE FUNCTION.
func (w Writer) Function(f *catalog.Object, name string) string {
	strict := ""
	if f.Function.Strict {
		strict = " STRICT\n"
	}
	return fmt.Sprintf("%s(%s)\n RETURNS %s\n LANGUAGE sql\n%sRETURN %s", name, parameters(f.Function), f.Function.Returns, strict, w.Query(f))
}

// parameters lists a function's, with their names.
func parameters(f *catalog.Function) string {
	params := make([]string, len(f.Params))
	for i, kind := range f.Params {
		if params[i] = kind.String(); i < len(f.ParamNames) && f.ParamNames[i] != "" {
			params[i] = parser.QuoteIdent(f.ParamNames[i]) + " " + params[i]
		}
	}
	return strings.Join(params, ", ")
}

// Name returns the shortest that finds an object.
func (w Writer) Name(o *catalog.Object) string {
	if o.Kind == ast.Schema || w.Catalog.IsVisible(o) {
		return w.quote(o.Name)
	}
	return w.Qualified(o)
}

// Qualified returns an object's name with its schema.
func (w Writer) Qualified(o *catalog.Object) string { return w.quote(o.Schema) + "." + w.quote(o.Name) }

func (w Writer) comments(o *catalog.Object) (statements []string) {
	add := func(kind, name, text string) {
		if text != "" {
			statements = append(statements, fmt.Sprintf("COMMENT ON %s %s IS %s", kind, name, w.literal(text)))
		}
	}
	name := w.Name(o)
	if o.Function != nil {
		name = catalog.Signature(name, o.Function.Params)
	}
	add(string(o.Kind), name, o.Comment)
	for _, column := range o.Columns {
		add("COLUMN", name+"."+w.quote(column.Name), column.Comment)
	}
	for _, check := range o.Checks {
		add("CONSTRAINT", w.quote(check.Name)+" ON "+name, check.Comment)
	}
	for _, index := range w.Catalog.Indexes(o.ID) {
		add("CONSTRAINT", w.quote(index.Name)+" ON "+name, index.Index.Comment)
		add("INDEX", w.Name(index), index.Comment)
	}
	return statements
}

func (w Writer) quote(name string) string {
	if w.MySQL {
		return mysql.QuoteName(name)
	}
	return parser.QuoteIdent(name)
}

func (w Writer) literal(text string) string {
	if w.MySQL {
		return mysql.QuoteString(text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// list puts names in parentheses.
func (w Writer) list(names []string) string {
	quoted := slices.Clone(names)
	for i, name := range names {
		quoted[i] = w.quote(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}
